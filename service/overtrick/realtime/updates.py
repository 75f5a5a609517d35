"""What a game's followers are sent. Each message is built and encoded once for each viewer."""

from collections.abc import Iterable

import orjson

from overtrick.aliases import Json
from overtrick.app.loaded_game import LoadedGame
from overtrick.projections.events import event_view
from overtrick.projections.viewer import Viewer


def event_messages(stored: Iterable[Json], viewer: Viewer) -> bytes:
    form, views = b"id: %d\nevent: %b\ndata: %b\n\n", (event_view(e, viewer) for e in stored)
    return b"".join([form % (e["seq"], e["type"].encode(), orjson.dumps(e)) for e in views])


class Update:
    """Some events, and the game after them.

    Updates are linked oldest to newest, and a follower holds only the last that it was sent. So
    one is freed as soon as every follower has passed it.
    """

    def __init__(self, game: LoadedGame, events: list[Json]) -> None:
        self.game, self.events = game, events
        self.next: Update | None = None
        self._event_messages: dict[Viewer, bytes] = {}
        self._game_messages: dict[Viewer, bytes] = {}

    def event_messages(self, viewer: Viewer) -> bytes:
        if viewer not in self._event_messages:
            self._event_messages[viewer] = event_messages(self.events, viewer)
        return self._event_messages[viewer]

    def game_message(self, viewer: Viewer) -> bytes:
        if viewer not in self._game_messages:
            view = orjson.dumps(self.game.view(viewer))
            self._game_messages[viewer] = b"event: game\ndata: %b\n\n" % view
        return self._game_messages[viewer]
