"""Reading signed results."""

from typing import NamedTuple

from overtrick.postgres.database import Session
from overtrick.postgres.games import PLAYERS


class StoredResult(NamedTuple):
    position: int
    jws: str
    external_ref: str | None
    seats: int
    players: dict[str, str] | None


_RESULTS = f"""
    SELECT r.position, r.jws, g.external_ref,
        (SELECT json_array_length(data -> 'bots') FROM events WHERE game_id = g.id AND seq = 1),
        {PLAYERS}
    FROM results r JOIN games g ON g.id = r.game_id"""


def of_game(db: Session, game_id: str) -> StoredResult | None:
    row = db.row(f"{_RESULTS} WHERE r.game_id = %(game)s", {"game": game_id})
    return StoredResult(*row) if row else None


def feed(db: Session, tenant_id: int, after: int, limit: int) -> list[StoredResult]:
    rows = db.rows(
        f"""{_RESULTS} WHERE r.tenant_id = %(tenant)s AND r.position > %(after)s::bigint
            ORDER BY r.position LIMIT %(limit)s""",
        {"tenant": tenant_id, "after": after, "limit": limit},
    )
    return [StoredResult(*row) for row in rows]
