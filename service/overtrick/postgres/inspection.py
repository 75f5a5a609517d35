"""What `overtrick check` reads and repairs."""

from collections.abc import Iterator
from typing import NamedTuple

from overtrick.aliases import Json
from overtrick.postgres import summaries
from overtrick.postgres.appending import DerivedColumns
from overtrick.postgres.database import Session, rfc3339
from overtrick.postgres.games import IS_ARCHIVED

_DERIVED = (*DerivedColumns._fields, "scripted", "created_at")


class StoredGame(NamedTuple):
    tenant: str
    secret: bytes
    is_archived: bool
    excused_ms: int
    row_version: int
    summary: Json | None
    derived: Json
    """The row's columns that follow from the log."""


def count_games(db: Session) -> int:
    return int(db.value("SELECT count(*) FROM games"))


def game_ids(db: Session) -> Iterator[str]:
    last = "00000000-0000-0000-0000-000000000000"
    while page := db.rows(
        "SELECT id FROM games WHERE id > %(id)s ORDER BY id LIMIT 500", {"id": last}
    ):
        last = page[-1][0]
        yield from (game_id for (game_id,) in page)


def lock_game(transaction: Session, game_id: str) -> StoredGame:
    """Holds off moves until the transaction ends, so that the row and the log agree."""
    params = {"game": game_id}
    transaction.rows("SELECT FROM games WHERE id = %(game)s FOR NO KEY UPDATE", params)
    derived = [rfc3339(f"g.{name}") if name.endswith("_at") else f"g.{name}" for name in _DERIVED]
    (row,) = transaction.rows(
        f"""SELECT t.name, g.secret, {IS_ARCHIVED}, g.excused_ms, g.row_version,
                {summaries.CURRENT}, {", ".join(derived)}
            FROM games g JOIN tenants t ON t.id = g.tenant_id WHERE g.id = %(game)s""",
        params,
    )
    return StoredGame._make((*row[:6], dict(zip(_DERIVED, row[6:], strict=True))))


def rewrite(db: Session, game_id: str, was: StoredGame, derived: Json) -> None:
    """Does nothing if the game has moved on since it was read."""
    db.rows(
        f"""UPDATE games SET {", ".join(f"{name} = %({name})s" for name in _DERIVED)},
                row_version = row_version + 1
            WHERE id = %(game)s AND hash = %(was)s AND row_version = %(row_version)s""",
        derived | {"game": game_id, "was": was.derived["hash"], "row_version": was.row_version},
    )


def logs_without_games(db: Session) -> list[str]:
    rows = db.rows(
        """SELECT game_id FROM events e
           WHERE seq = 1 AND NOT EXISTS (SELECT FROM games WHERE id = e.game_id)"""
    )
    return [game_id for (game_id,) in rows]


def results_without_games(db: Session) -> list[str]:
    rows = db.rows(
        "SELECT game_id FROM results r WHERE NOT EXISTS (SELECT FROM games WHERE id = r.game_id)"
    )
    return [game_id for (game_id,) in rows]
