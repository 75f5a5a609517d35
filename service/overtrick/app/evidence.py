"""What settles a game or a dispute: results, bundles, histories and refusals."""

from collections.abc import Iterator
from itertools import chain

import orjson

from overtrick.aliases import Json
from overtrick.app import access
from overtrick.app.access import Caller
from overtrick.app.errors import Problem
from overtrick.app.queries import Reading
from overtrick.app.service import Service
from overtrick.eventlog import result as signed
from overtrick.eventlog.signing import unverified_claims
from overtrick.notation.export import history_of
from overtrick.notation.history import History
from overtrick.postgres import events, games, refusals, results
from overtrick.postgres.results import StoredResult
from overtrick.rules.game import Status

_EVENTS_A_READ = 500


def result_document(stored: StoredResult) -> Json:
    players = [(stored.players or {}).get(str(seat)) for seat in range(stored.seats)]
    unsigned = {"jws": stored.jws, "external_ref": stored.external_ref, "players": players}
    return unverified_claims(stored.jws) | unsigned


def _not_ended() -> Problem:
    return Problem(
        "game-not-ended",
        "This is available once the game has ended, and not as of an earlier event.",
    )


def _stored_result(service: Service, reading: Reading) -> StoredResult:
    ended = reading.row.status == Status.ENDED and reading.last == reading.row.seq
    stored = results.of_game(service.db, reading.row.id) if ended else None
    if stored is None:
        raise _not_ended()
    return stored


def result(service: Service, reading: Reading) -> Json:
    return result_document(_stored_result(service, reading))


def feed(service: Service, caller: Caller, after: int, limit: int) -> Json:
    found = results.feed(service.db, caller.tenant_id, after, limit)
    return {
        "results": [result_document(stored) for stored in found],
        "next": str(found[-1].position if found else after),
    }


def require_disclosed(reading: Reading) -> None:
    if reading.row.status != Status.ENDED:
        raise _not_ended()
    if not access.disclosed(reading.caller, reading.row):
        raise Problem(
            "forbidden",
            "This needs the scope audit, or a seat's token if the game is not scripted.",
        )


def _spans(last: int) -> Iterator[tuple[int, int]]:
    """A log is read in parts, so that other requests get their turn."""
    for first in range(1, last + 1, _EVENTS_A_READ):
        yield first, min(first + _EVENTS_A_READ - 1, last)


def _disclosed_log(service: Service, reading: Reading) -> Iterator[Json]:
    require_disclosed(reading)
    for span in _spans(reading.last):
        yield from events.between(service.db, reading.row.id, *span)


def bundle(service: Service, reading: Reading) -> Iterator[bytes]:
    require_disclosed(reading)
    game_id, jws = reading.row.id, _stored_result(service, reading).jws
    around = signed.bundle(game_id, games.secret(service.db, game_id), [], jws)
    head, _, tail = orjson.dumps(around).partition(b"[]")
    log = (
        (b"," if first > 1 else head + b"[") + events.as_json_text(service.db, game_id, first, last)
        for first, last in _spans(reading.last)
    )
    return chain(log, [b"]" + tail])


def history(service: Service, reading: Reading) -> History:
    return history_of(_disclosed_log(service, reading))


def refused_commands(service: Service, reading: Reading) -> Json:
    if not access.disclosed(reading.caller, reading.row):
        access.require(reading.caller, "play")
    found = refusals.of_game(service.db, reading.row.id, reading.last)
    return {"refusals": found}


def erase_player(service: Service, caller: Caller, player: str) -> None:
    games.erase_player(service.db, caller.tenant_id, player)
