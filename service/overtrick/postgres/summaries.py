"""Each game as a spectator sees it, stored with every append, for lists."""

import orjson

from overtrick.aliases import Json
from overtrick.postgres.database import Session
from overtrick.postgres.games import IS_ARCHIVED, ROW, GameRow

VERSION = 1
"""Raise it when the view gains a field. Others are made again, unless archived."""
UPSERT = """ON CONFLICT (game_id) DO UPDATE
    SET (hash, version, summary) = (excluded.hash, excluded.version, excluded.summary)"""
CURRENT = f"""(SELECT summary FROM summaries
               WHERE game_id = g.id AND hash = g.hash
                 AND (version = {VERSION} OR {IS_ARCHIVED}))"""
_FILTERS = {
    "status": "g.status = %(status)s",
    "external_ref": "g.external_ref = %(external_ref)s",
    "since": "g.created_at >= %(since)s",
    "until": "g.created_at < %(until)s",
}


def save(db: Session, game_id: str, hash_: bytes, summary: Json) -> None:
    """Does nothing if the game has moved on, or is moving: that append writes its own."""
    db.rows(
        f"""INSERT INTO summaries (game_id, hash, version, summary)
            SELECT id, hash, {VERSION}, %(summary)s FROM games
            WHERE id = %(game)s AND hash = %(hash)s FOR NO KEY UPDATE SKIP LOCKED {UPSERT}""",
        {"game": game_id, "hash": hash_, "summary": orjson.dumps(summary).decode()},
    )


def listed(db: Session, tenant_id: int, query: Json) -> list[tuple[int, GameRow, Json | None]]:
    """One more game than `limit`, each with its number. `query` is that of `GET /v1/games`."""
    beyond, order = ("<", "DESC") if query.get("order") == "newest" else (">", "ASC")
    source, number = "games g", "g.number"
    conditions = ["g.tenant_id = %(tenant)s", *(_FILTERS[n] for n in _FILTERS if n in query)]
    if "player" in query:
        number = "p.game_number"
        source = f"""(SELECT DISTINCT ON (game_number) game_number, game_id FROM players
                      WHERE tenant_id = %(tenant)s AND player = %(player)s
                      ORDER BY game_number {order}) p JOIN games g ON g.id = p.game_id"""
    if query.get("after") is not None:
        conditions.append(f"{number} {beyond} %(after)s")
    rows = db.value(
        f"""SELECT json_agg(json_build_array(g.number, {CURRENT}, {ROW}) ORDER BY g.number {order})
            FROM (SELECT g.* FROM {source} WHERE {" AND ".join(conditions)}
                  ORDER BY {number} {order} LIMIT {query["limit"] + 1:d}) g""",
        {**query, "tenant": tenant_id},
    )
    return [(number, GameRow(*row), summary) for number, summary, *row in rows or ()]
