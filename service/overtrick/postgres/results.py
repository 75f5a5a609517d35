"""Each tenant's ledger of signed results."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from overtrick.aliases import Json
from overtrick.eventlog.players import Seating
from overtrick.eventlog.result import MOVE_TYPES, Moves, SignedGame
from overtrick.postgres.database import Row, Session
from overtrick.postgres.games import IS_ARCHIVED, SALTED_PLAYERS, seatings


class StoredResult(NamedTuple):
    signed: SignedGame
    position: int
    jws: str
    seats: int
    last_seq: int


_RESULTS = f"""
    SELECT g.id, g.secret, r.jws, r.position, g.external_ref, {SALTED_PLAYERS}, g.seq, coalesce(
        (SELECT json_array_length(data -> 'bots') FROM events WHERE game_id = g.id AND seq = 1),
        (SELECT seats FROM archived_games WHERE game_id = g.id), 0)
    FROM results r JOIN games g ON g.id = r.game_id"""
_FILTERS = {
    "since": "g.last_event_at >= %(since)s",
    "until": "g.last_event_at < %(until)s",
    "player": """g.id IN (SELECT game_id FROM players
                          WHERE tenant_id = %(tenant)s AND player = %(player)s)""",
    "unarchived": f"NOT {IS_ARCHIVED}",
}


def _stored(row: Row) -> StoredResult:
    game_id, secret, jws, position, reference, players, last_seq, seats = row
    signed = SignedGame(game_id, secret, jws, position, reference, seatings(players))
    return StoredResult(signed, position, jws, seats, last_seq)


def of_game(db: Session, game_id: str) -> StoredResult | None:
    row = db.row(f"{_RESULTS} WHERE r.game_id = %(game)s", {"game": game_id})
    return _stored(row) if row else None


def feed(db: Session, tenant_id: int, after: int, limit: int, only: Json) -> list[StoredResult]:
    conditions = "".join(f" AND {_FILTERS[name]}" for name in _FILTERS if name in only)
    rows = db.rows(
        f"""{_RESULTS} WHERE r.tenant_id = %(tenant)s AND r.position > %(after)s::bigint
            {conditions} ORDER BY r.position LIMIT %(limit)s""",
        {**only, "tenant": tenant_id, "after": after, "limit": limit},
    )
    return [_stored(row) for row in rows]


def at_position(db: Session, tenant_id: int, position: int) -> str | None:
    jws: str | None = db.value(
        "SELECT jws FROM results WHERE tenant_id = %(tenant)s AND position = %(position)s::bigint",
        {"tenant": tenant_id, "position": position},
    )
    return jws


class Ledger(NamedTuple):
    tenant_id: int
    tenant: str
    results: int
    hash: bytes


def ledgers(db: Session) -> list[Ledger]:
    return [Ledger(*row) for row in db.rows("SELECT id, name, results, ledger FROM tenants")]


def entries(db: Session, ledger: Ledger) -> Iterator[tuple[int, str]]:
    """Positions and JWSs, as far as the ledger had got."""
    params = {"tenant": ledger.tenant_id, "after": -(2**62), "last": ledger.results}
    while rows := db.rows(
        """SELECT position, jws FROM results WHERE tenant_id = %(tenant)s
           AND position > %(after)s::bigint AND position <= %(last)s
           ORDER BY position LIMIT 2000""",
        params,
    ):
        yield from ((position, jws) for position, jws in rows)
        params["after"] = rows[-1][0]


def who_played(transaction: Session, game_id: str) -> tuple[list[Seating], Moves]:
    players, moves = transaction.rows(
        f"""SELECT {SALTED_PLAYERS}, (
                SELECT json_agg(json_build_array(seat, actor, moves)) FROM (
                    SELECT (data ->> 'seat')::int AS seat, actor, count(*) AS moves FROM events
                    WHERE game_id = g.id AND type = ANY(%(types)s) GROUP BY 1, 2) counted)
            FROM games g WHERE id = %(game)s""",
        {"game": game_id, "types": list(MOVE_TYPES)},
    )[0]
    return seatings(players), Counter({(seat, actor): n for seat, actor, n in moves or ()})


def lock_ledger(transaction: Session, tenant_id: int) -> Ledger:
    """A sequence would let a later position commit first, and a reader of the feed skip one."""
    (row,) = transaction.rows(
        "SELECT id, name, results, ledger FROM tenants WHERE id = %(id)s FOR NO KEY UPDATE",
        {"id": tenant_id},
    )
    return Ledger(*row)


def add(transaction: Session, game_id: str, jws: str, after: Ledger) -> None:
    transaction.rows(
        """WITH moved AS (
               UPDATE tenants SET results = %(results)s, ledger = %(hash)s WHERE id = %(tenant_id)s)
           INSERT INTO results (game_id, tenant_id, position, jws)
           VALUES (%(game)s, %(tenant_id)s, %(results)s, %(jws)s)""",
        {"game": game_id, "jws": jws, **after._asdict()},
    )
