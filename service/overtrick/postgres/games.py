"""Reading games: a game's row, with the events that bring a replay up to date."""

from typing import NamedTuple

from overtrick.aliases import Json, Millis
from overtrick.postgres.database import NOW_MS, Database, Row, Session
from overtrick.postgres.due_work import OPEN_GAP_MS
from overtrick.postgres.events import AS_JSON, stored_form

PLAYERS = "(SELECT json_object_agg(seat, player) FROM players WHERE game_id = g.id)"


class GameRow(NamedTuple):
    """What is kept beside a game's log. `status` and `seq` are as of its last event."""

    id: str
    tenant_id: int
    status: str
    seq: int
    scripted: bool
    external_ref: str | None
    players: dict[str, str] | None
    row_version: int = 0
    """Counts the changes that are not events."""
    excused_ms: Millis = 0
    """Outage time that the next event will record."""


class Requester(NamedTuple):
    """Who asks for a change, and the digests of its idempotency key and request, if it has one."""

    credential_id: str | None = None
    key: bytes | None = None
    request: bytes | None = None


NOBODY = Requester()


class IdempotencyRecord(NamedTuple):
    """What an idempotency key was first used for."""

    request: bytes
    first_seq: int
    last_seq: int


class Stored(NamedTuple):
    row: GameRow
    secret: bytes
    events: list[Json]
    """The first event if none was known, then all that a replay needs."""


class Lookup(NamedTuple):
    game: Stored
    open_gap_ms: Millis
    known_hash: bytes | None
    credential_is_live: bool
    first_use: IdempotencyRecord | None


_ROW = f"""g.id, g.tenant_id, g.status, g.seq, g.scripted, g.external_ref, {PLAYERS},
           g.row_version, g.excused_ms"""


def _columns(known: str, at: str) -> str:
    last_deal = f"""
        SELECT seq FROM events WHERE game_id = g.id AND seq > {known} AND seq <= {at}
        AND type = 'hand_dealt' ORDER BY seq DESC LIMIT 1"""
    return f"""
        {_ROW}, g.secret,
        (SELECT {AS_JSON} FROM events e WHERE game_id = g.id AND seq = 1 AND {known} = 0),
        (SELECT {AS_JSON} FROM events e WHERE game_id = g.id
         AND seq >= greatest(({last_deal}), {known} + 1, 2) AND seq <= {at})"""


def _stored(columns: Row) -> Stored:
    *row, secret, first, rest = columns
    return Stored(GameRow(*row), secret, stored_form(row[0], (first or []) + (rest or [])))


_LOOK_UP = f"""
    SELECT {NOW_MS}, {OPEN_GAP_MS},
        (SELECT hash FROM events WHERE game_id = g.id AND seq = %(known)s::int),
        %(credential_id)s::uuid IS NULL
            OR EXISTS (SELECT FROM live_credentials WHERE id = %(credential_id)s),
        k.request, k.first_seq, k.last_seq,
        {_columns("%(known)s::int", "coalesce(%(at)s::int, g.seq)")}
    FROM games g LEFT JOIN idempotency_keys k ON k.game_id = g.id AND k.key = %(key)s
    WHERE g.id = %(game)s"""


def look_up(db: Database, game_id: str, known: int, at: int | None, by: Requester) -> Lookup | None:
    """All that a command needs, from one snapshot. `known` is the last event already replayed."""
    row = db.timed_row(_LOOK_UP, {"game": game_id, "known": known, "at": at, **by._asdict()})
    if row is None:
        return None
    first_use = IdempotencyRecord(*row[4:7]) if row[4] else None
    return Lookup(_stored(row[7:]), row[1], row[2], row[3], first_use)


def row_of(db: Session, game_id: str) -> GameRow | None:
    row = db.row(f"SELECT {_ROW} FROM games g WHERE id = %(game)s", {"game": game_id})
    return GameRow(*row) if row else None


def secret(db: Session, game_id: str) -> bytes:
    return bytes(db.value("SELECT secret FROM games WHERE id = %(game)s", {"game": game_id}))


def listed(db: Session, tenant_id: int, filters: Json) -> list[tuple[int, Stored]]:
    """One more than `limit`, each with its number. `filters` is as in `GET /v1/games`."""
    beyond, order = ("<", "DESC") if filters.get("order") == "newest" else (">", "ASC")
    source, number = "games g", "g.number"
    conditions = ["g.tenant_id = %(tenant)s"]
    conditions += [f"g.{c} = %({c})s" for c in ("status", "external_ref") if c in filters]
    if "player" in filters:
        number = "p.game_number"
        source = f"""(SELECT DISTINCT ON (game_number) game_number, game_id FROM players
                      WHERE tenant_id = %(tenant)s AND player = %(player)s
                      ORDER BY game_number {order}) p JOIN games g ON g.id = p.game_id"""
    if filters.get("after") is not None:
        conditions.append(f"{number} {beyond} %(after)s")
    rows = db.rows(
        f"""SELECT g.number, {_columns("0", "g.seq")} FROM (
                SELECT g.* FROM {source} WHERE {" AND ".join(conditions)}
                ORDER BY {number} {order} LIMIT %(limit)s + 1) g
            ORDER BY g.number {order}""",
        {**filters, "tenant": tenant_id},
    )
    return [(row[0], _stored(row[1:])) for row in rows]


def last_seqs(db: Session, game_ids: list[str]) -> dict[str, int]:
    found = db.value(
        """SELECT json_object_agg(id, seq) FROM games
           WHERE id = ANY(string_to_array(%(games)s, ' ')::uuid[])""",
        {"games": " ".join(game_ids)},
    )
    return dict(found or {})


def erase_player(db: Session, tenant_id: int, player: str) -> None:
    db.rows(
        """WITH erased AS (
               DELETE FROM players WHERE tenant_id = %(tenant)s AND player = %(player)s
               RETURNING game_id)
           UPDATE games SET row_version = row_version + 1
           WHERE id IN (SELECT game_id FROM erased)""",
        {"tenant": tenant_id, "player": player},
    )
