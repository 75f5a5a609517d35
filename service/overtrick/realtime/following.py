"""One caller's events: a page, a long poll, or a stream."""

import random
import time
from collections.abc import Iterator
from itertools import chain

from overtrick.aliases import Json
from overtrick.app.errors import Problem, unauthorized
from overtrick.app.queries import Reading
from overtrick.app.service import Service
from overtrick.postgres import events
from overtrick.projections.events import event_view
from overtrick.projections.viewer import Viewer
from overtrick.realtime.channel import Dismissal, Follower
from overtrick.realtime.updates import Update, event_messages

_EVENTS_A_READ = 200
_REWOUND = "The log no longer has that event: the database went back. Read the game from its start."


def check_not_rewound(service: Service, reading: Reading, seq: int, hash_: str | None) -> None:
    log = reading.game.log
    if hash_ and (seq, hash_.lower()) != (log.seq, log.hash.hex()):
        found = events.between(service.db, log.game_id, seq, seq)
        if [event["hash"] for event in found] != [hash_.lower()]:
            raise Problem("log-rewound", _REWOUND)


def page(service: Service, reading: Reading, after: int, limit: int, with_game: bool) -> Json:
    last = min(after + limit, reading.last)
    stored = events.between(service.db, reading.row.id, after + 1, last) if last > after else []
    return _page(service, reading, Update(reading.game, stored), last, with_game)


def _page(service: Service, reading: Reading, update: Update, last: int, with_game: bool) -> Json:
    """`last` is the seq that the page ends at."""
    game, viewer = update.game, reading.viewer
    shown = [event_view(event, viewer) for event in update.events]
    answer: Json = {"events": shown, "more": last < (reading.at or game.log.seq)}
    if with_game:
        then = game if last == game.log.seq else service.games.load(game.row.id, last)
        answer["game"] = then.view(viewer)
    return answer


def poll(service: Service, reading: Reading, follower: Follower, query: Json) -> Json:
    """Waits for an event after `after`, which the game had not got past when it was read."""
    after, give_up = query["after"], time.monotonic() + query["wait"]
    game = follower.sent.game if follower.sent else reading.game
    stored = (
        events.between(service.db, game.row.id, after + 1, game.log.seq)
        if game.log.seq > after
        else []
    )
    while not (stored or follower.dismissal) and (left := give_up - time.monotonic()) > 0:
        for update in follower.take(left):
            game = update.game
            stored += [event for event in update.events if event["seq"] > after]
    if follower.dismissal is Dismissal.CREDENTIAL_LAPSED or _has_expired(service, follower):
        raise unauthorized()
    if follower.dismissal is Dismissal.LOG_REWOUND:
        raise Problem("log-rewound", _REWOUND)
    last = min(after + query["limit"], reading.at or game.log.seq)
    return _page(service, reading, Update(game, stored[: query["limit"]]), last, query["view"])


def stream(
    service: Service, reading: Reading, follower: Follower, after: int, with_game: bool
) -> Iterator[bytes]:
    """Server-Sent Events, up to the game's end or the event `at`."""
    catching_up = _catch_up(service, reading, follower, after, with_game)
    # Apart, so that an idle stream keeps nothing of the past in memory.
    return chain(
        catching_up, () if reading.at else _live(service, follower, reading.viewer, with_game)
    )


def _catch_up(
    service: Service, reading: Reading, follower: Follower, after: int, with_game: bool
) -> Iterator[bytes]:
    update, follower.is_sending = follower.sent, True
    if update is None:
        return
    if reading.at:
        update = Update(service.games.load(reading.row.id, reading.at), [])
    log = update.game.log
    while after < log.seq:
        last = min(after + _EVENTS_A_READ, log.seq)
        stored = events.between(service.db, log.game_id, after + 1, last)
        if len(stored) < last - after or (last == log.seq and stored[-1]["hash"] != log.hash.hex()):
            follower.dismiss(Dismissal.LOG_REWOUND)
        if follower.dismissal:
            return
        yield event_messages(stored, reading.viewer)
        after = last
    if with_game:
        yield update.game_message(reading.viewer)


def _live(service: Service, follower: Follower, viewer: Viewer, with_game: bool) -> Iterator[bytes]:
    while follower.sent and not follower.sent.game.log.game.result:
        # Spread out, so that a crowd's heartbeats do not all fall at once.
        updates = follower.take(service.settings.heartbeat_seconds * random.uniform(0.8, 1))
        if follower.dismissal or _has_expired(service, follower):
            return
        message = b"".join([update.event_messages(viewer) for update in updates])
        if with_game and updates:
            message += updates[-1].game_message(viewer)
        del updates
        yield message or b": heartbeat\n\n"


def _has_expired(service: Service, follower: Follower) -> bool:
    expires_at = follower.caller.expires_at
    return expires_at is not None and expires_at <= service.clock.now()
