"""A game and its projections, for one viewer and as of one event."""

from typing import NamedTuple

from overtrick.aliases import Json
from overtrick.app import access
from overtrick.app.access import Caller
from overtrick.app.errors import invalid, no_such
from overtrick.app.loaded_game import LoadedGame
from overtrick.app.service import Service
from overtrick.postgres import events
from overtrick.postgres.games import GameRow
from overtrick.projections.game import tricks_view
from overtrick.projections.hands import HAND_EVENTS, hands_view
from overtrick.projections.scores import SCORE_EVENTS, scores_view
from overtrick.projections.viewer import Viewer
from overtrick.rules.game import Status
from overtrick.rules.setup import check_seat


class Reading(NamedTuple):
    """A read that has been allowed. Access is judged on the game as it is now, whatever `at` is."""

    caller: Caller
    game: LoadedGame
    viewer: Viewer
    at: int | None

    @property
    def row(self) -> GameRow:
        return self.game.row

    @property
    def last(self) -> int:
        return self.at or self.row.seq

    def is_over_after(self, seq: int) -> bool:
        """Whether no event can follow this one."""
        return (self.at is not None or self.row.status == Status.ENDED) and seq >= self.last


def _allow(caller: Caller, game: LoadedGame, seen_as: int | str | None, at: int | None) -> Reading:
    row = access.admit(caller, game.row)
    viewer = access.viewer_for(caller, row, seen_as)
    if viewer.seat is not None:
        check_seat(game.log.game.rules, viewer.seat, "as")
    if at is not None and at > row.seq:
        raise invalid("at", f"at must be from 1 to the game's seq, {row.seq}.")
    return Reading(caller, game, viewer, at)


def begin(service: Service, caller: Caller, game_id: str, query: Json) -> Reading:
    return _allow(caller, service.games.load(game_id), query.get("seen_as"), query.get("at"))


def game(service: Service, caller: Caller, game_id: str, query: Json) -> Json:
    loaded = service.games.load(game_id, query.get("at"))
    return loaded.view(_allow(caller, loaded, query.get("seen_as"), query.get("at")).viewer)


def hands(service: Service, reading: Reading) -> Json:
    stored = events.between(service.db, reading.row.id, 1, reading.last, HAND_EVENTS)
    return {"hands": hands_view(stored, reading.viewer)}


def span(service: Service, reading: Reading, number: int) -> tuple[int, int]:
    seqs = events.span_of_hand(service.db, reading.row.id, number, reading.last) if number else None
    if seqs is None:
        raise no_such("hand")
    return seqs


def hand(service: Service, reading: Reading, number: int) -> Json:
    first, last = span(service, reading, number)
    stored = events.between(service.db, reading.row.id, first, last, HAND_EVENTS)
    return hands_view(stored, reading.viewer)[0]


def tricks(service: Service, reading: Reading, number: int) -> Json:
    played = service.games.load(reading.row.id, span(service, reading, number)[1]).log.game.hand
    return {"tricks": tricks_view(played) if played else []}


def scores(service: Service, reading: Reading) -> Json:
    stored = events.between(service.db, reading.row.id, 1, reading.last, SCORE_EVENTS)
    return scores_view(stored)
