"""What settles a game or a dispute: results, bundles, histories and refusals."""

from overtrick.notation.export import history_of
from overtrick.notation.history import History
from overtrick.record import result as signed
from overtrick.record.codec import Json
from overtrick.record.signing import unverified_claims
from overtrick.store import events, games, refusals, results
from overtrick.store.results import StoredResult
from overtrick.tables import access
from overtrick.tables.access import Caller
from overtrick.tables.fairness import breathe
from overtrick.tables.problems import Problem
from overtrick.tables.reading import Reading
from overtrick.tables.service import Service

_EVENTS_A_READ = 2000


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
    ended = reading.head.status == "ended" and reading.last == reading.head.seq
    stored = results.of_game(service.db, reading.head.id) if ended else None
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


def _disclosed_log(service: Service, caller: Caller, reading: Reading) -> list[Json]:
    if reading.head.status != "ended":
        raise _not_ended()
    if not access.disclosed(caller, reading.head):
        raise Problem(
            "forbidden",
            "This needs the scope audit, or a seat's token if the game is not scripted.",
        )
    log: list[Json] = []
    for first in range(1, reading.last + 1, _EVENTS_A_READ):
        last = min(first + _EVENTS_A_READ - 1, reading.last)
        log += events.between(service.db, reading.head.id, first, last)
    return log


def bundle(service: Service, caller: Caller, reading: Reading) -> Json:
    log = _disclosed_log(service, caller, reading)
    secret = games.secret(service.db, reading.head.id)
    return signed.bundle(secret, log, _stored_result(service, reading).jws)


def history(service: Service, caller: Caller, reading: Reading) -> History:
    return history_of(_disclosed_log(service, caller, reading), breathe)


def refused_commands(service: Service, caller: Caller, reading: Reading) -> Json:
    if not access.disclosed(caller, reading.head):
        access.require(caller, "play")
    found = refusals.of_game(service.db, reading.head.id, reading.last)
    return {"refusals": found}


def erase_player(service: Service, caller: Caller, player: str) -> None:
    games.erase_player(service.db, caller.tenant_id, player)
