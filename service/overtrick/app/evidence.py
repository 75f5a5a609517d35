"""What settles a game or a dispute: its result, bundle, history and refusals."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from overtrick.aliases import Json
from overtrick.app import access, ledger, queries
from overtrick.app.access import Caller
from overtrick.app.errors import Problem
from overtrick.app.queries import Reading
from overtrick.app.repository import ArchivedGame
from overtrick.app.service import Service
from overtrick.notation.export import history_of
from overtrick.notation.history import History
from overtrick.postgres import events, games, refusals, results
from overtrick.postgres.games import GameRow
from overtrick.postgres.results import StoredResult
from overtrick.rules.game import Status


def _not_ended() -> Problem:
    return Problem(
        "game-not-ended",
        "This is available once the game has ended, and not as of an earlier event.",
    )


def _stored_result(service: Service, row: GameRow, at: int | None) -> StoredResult:
    ended = row.status == Status.ENDED and at in (None, row.seq)
    stored = results.of_game(service.db, row.id) if ended else None
    if stored is None:
        raise _not_ended()
    return stored


def result(service: Service, caller: Caller, game_id: str, query: Json) -> Json:
    try:
        row = queries.begin(service, caller, game_id, query).row
    except ArchivedGame as archived:
        row = access.admit(caller, archived.row)
    return ledger.result_document(_stored_result(service, row, query.get("at")))


def require_disclosed(reading: Reading) -> None:
    if reading.row.status != Status.ENDED:
        raise _not_ended()
    if not access.disclosed(reading.caller, reading.row):
        raise Problem(
            "forbidden",
            "This needs the scope audit, or a seat's token if the game is not scripted.",
        )


def bundle(service: Service, reading: Reading) -> Iterator[bytes]:
    require_disclosed(reading)
    return ledger.bundle_text(service.db, _stored_result(service, reading.row, reading.at))


def history(service: Service, reading: Reading) -> History:
    require_disclosed(reading)
    parts = (
        events.between(service.db, reading.row.id, *span) for span in ledger.spans(reading.last)
    )
    seatings = [each for each in reading.row.seatings if each.from_seq <= reading.last]
    return history_of(chain.from_iterable(parts), seatings)


def refused_commands(service: Service, reading: Reading) -> Json:
    if not access.disclosed(reading.caller, reading.row):
        access.require(reading.caller, "play")
    found = refusals.of_game(service.db, reading.row.id, reading.last)
    return {"refusals": found}


def erase_player(service: Service, caller: Caller, player: str) -> None:
    games.erase_player(service.db, caller.tenant_id, player)


def analysis(service: Service, reading: Reading, number: int) -> Json:
    require_disclosed(reading)
    game_id, (first, last) = reading.row.id, queries.span(service, reading, number)
    stored = events.between(service.db, game_id, 1, 1) + events.between(
        service.db, game_id, first, last
    )
    dealt = stored[1]["data"]
    standing = {name: tuple(dealt.get(name, ())) for name in ("scores", "bags", "sets")}
    history = replace(history_of(stored), first_hand=number, result=None, **standing)  # type: ignore[arg-type]
    found: Json = service.audits.call_for(
        reading.row.tenant_id, "overtrick.analysis.moves:analyse_one", history
    )
    return found
