"""Each game as a spectator sees it, stored with every append, for lists."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from overtrick.aliases import Json
from overtrick.answers.games import GameView
from overtrick.postgres.database import Session
from overtrick.postgres.games import IS_ARCHIVED, ROW, GameRow
from overtrick.postgres.sql import as_json

VERSION = 2
"""Raise it when the view gains a field. Others are made again, unless archived."""
UPSERT = """ON CONFLICT (game_id) DO UPDATE
    SET (hash, version, summary) = (excluded.hash, excluded.version, excluded.summary)"""
CURRENT = f"""(SELECT summary FROM summaries
               WHERE game_id = g.id AND hash = g.hash
                 AND (version = {VERSION} OR {IS_ARCHIVED}))"""
_FILTERS = {
    "status": "g.status = %(status)s",
    "external_ref": "g.external_ref = %(external_ref)s",
    "deal_set": "g.id IN (SELECT game_id FROM deal_set_games WHERE deal_set_id = %(deal_set)s)",
    "since": "g.created_at >= %(since)s",
    "until": "g.created_at < %(until)s",
}


class GameSearch(Struct, kw_only=True):
    limit: int
    player: str | None = None
    status: str | None = None
    external_ref: str | None = None
    deal_set: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    order: str = "oldest"
    after: int | None = None


class ListedGame(Struct):
    number: int
    row: GameRow
    summary: Json | None


def save(db: Session, game_id: str, hash_: bytes, summary: GameView) -> None:
    """Does nothing if the game has moved on, or is moving: that append writes its own."""
    db.rows(
        f"""INSERT INTO summaries (game_id, hash, version, summary)
            SELECT id, hash, {VERSION}, %(summary)s FROM games
            WHERE id = %(game)s AND hash = %(hash)s FOR NO KEY UPDATE SKIP LOCKED {UPSERT}""",
        {"game": game_id, "hash": hash_, "summary": as_json(summary)},
    )


def of_game(db: Session, game_id: str) -> Json | None:
    summary: Json | None = db.value(
        f"SELECT {CURRENT} FROM games g WHERE id = %(game)s", {"game": game_id}
    )
    return summary


def listed(db: Session, tenant_id: int, search: GameSearch) -> list[ListedGame]:
    """One more game than the search's `limit`."""
    beyond, order = ("<", "DESC") if search.order == "newest" else (">", "ASC")
    given = asdict(search)
    source = "games g"
    number = "g.number"
    conditions = ["g.tenant_id = %(tenant)s"]
    conditions += [test for name, test in _FILTERS.items() if given[name] is not None]
    if search.player is not None:
        number = "p.game_number"
        source = f"""(SELECT DISTINCT ON (game_number) game_number, game_id FROM players
                      WHERE tenant_id = %(tenant)s AND player = %(player)s
                      ORDER BY game_number {order}) p JOIN games g ON g.id = p.game_id"""
    if search.after is not None:
        conditions.append(f"{number} {beyond} %(after)s")
    return db.records(
        ListedGame,
        f"""SELECT g.number, {CURRENT} AS summary, {ROW} AS row
            FROM (SELECT g.* FROM {source} WHERE {" AND ".join(conditions)}
                  ORDER BY {number} {order} LIMIT {search.limit + 1:d}) g
            ORDER BY g.number {order}""",
        given | {"tenant": tenant_id},
    )
