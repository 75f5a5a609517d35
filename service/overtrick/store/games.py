"""Reading games: a game's row, with the events that bring a replay up to date."""

from typing import NamedTuple

from overtrick.record.codec import Json
from overtrick.store.database import NOW_MS, Database, Row, Session
from overtrick.store.duties import OPEN_GAP_MS
from overtrick.store.events import AS_JSON, stored_form

PLAYERS = "(SELECT json_object_agg(seat, player) FROM players WHERE game_id = g.id)"


class Head(NamedTuple):
    """Enough of a game to judge who may read it."""

    id: str
    tenant_id: int
    status: str
    seq: int
    scripted: bool


class Earlier(NamedTuple):
    """What an idempotency key was first used for."""

    request: bytes
    first_seq: int
    last_seq: int


class Loaded(NamedTuple):
    head: Head
    number: int
    secret: bytes
    external_ref: str | None
    players: dict[str, str]
    edition: int
    excused_ms: int
    events: list[Json]
    """The first event if none was known, then all that a replay needs."""


class Lookup(NamedTuple):
    game: Loaded
    now: int
    open_gap_ms: int
    known_hash: bytes | None
    credential_is_live: bool
    earlier: Earlier | None


_HEAD = "g.id, g.tenant_id, g.status, g.seq, g.scripted"


def _columns(known: str, at: str) -> str:
    last_deal = f"""
        SELECT seq FROM events WHERE game_id = g.id AND seq > {known} AND seq <= {at}
        AND type = 'hand_dealt' ORDER BY seq DESC LIMIT 1"""
    return f"""
        {_HEAD}, g.number, g.secret, g.external_ref, {PLAYERS}, g.edition, g.excused_ms,
        (SELECT {AS_JSON} FROM events e WHERE game_id = g.id AND seq = 1 AND {known} = 0),
        (SELECT {AS_JSON} FROM events e WHERE game_id = g.id
         AND seq >= greatest(({last_deal}), {known} + 1, 2) AND seq <= {at})"""


def _loaded(row: Row) -> Loaded:
    number, secret, external_ref, players, edition, excused, first, rest = row[5:]
    events = stored_form(row[0], (first or []) + (rest or []))
    return Loaded(
        Head(*row[:5]), number, secret, external_ref, players or {}, edition, excused, events
    )


_LOOK_UP = f"""
    SELECT {NOW_MS}, {OPEN_GAP_MS},
        (SELECT hash FROM events WHERE game_id = g.id AND seq = %(known)s::int),
        %(credential)s::uuid IS NULL
            OR EXISTS (SELECT FROM live_credentials WHERE id = %(credential)s),
        k.request, k.first_seq, k.last_seq,
        {_columns("%(known)s::int", "coalesce(%(at)s::int, g.seq)")}
    FROM games g LEFT JOIN idempotency_keys k ON k.game_id = g.id AND k.key = %(key)s
    WHERE g.id = %(game)s"""


def look_up(
    db: Database,
    game_id: str,
    known: int,
    at: int | None,
    credential_id: str | None,
    key: bytes | None,
) -> Lookup | None:
    """All that a command needs, from one snapshot. `known` is the last event already replayed."""
    params = {"game": game_id, "known": known, "at": at, "credential": credential_id, "key": key}
    row = db.timed_row(_LOOK_UP, params)
    if row is None:
        return None
    return Lookup(_loaded(row[7:]), *row[:4], Earlier(*row[4:7]) if row[4] else None)  # type: ignore[call-arg]


def head(db: Session, game_id: str) -> Head | None:
    row = db.row(f"SELECT {_HEAD} FROM games g WHERE id = %(game)s", {"game": game_id})
    return Head(*row) if row else None


def secret(db: Session, game_id: str) -> bytes:
    return bytes(db.value("SELECT secret FROM games WHERE id = %(game)s", {"game": game_id}))


def listed(
    db: Session,
    tenant_id: int,
    filters: dict[str, str],
    after: int | None,
    limit: int,
    newest_first: bool,
) -> list[Loaded]:
    """`filters` may have player, status and external_ref."""
    beyond, order = ("<", "DESC") if newest_first else (">", "ASC")
    source, number = "games g", "g.number"
    conditions = ["g.tenant_id = %(tenant)s"]
    conditions += [f"g.{c} = %({c})s" for c in ("status", "external_ref") if c in filters]
    if "player" in filters:
        number = "p.game_number"
        source = f"""(SELECT DISTINCT ON (game_number) game_number, game_id FROM players
                      WHERE tenant_id = %(tenant)s AND player = %(player)s
                      ORDER BY game_number {order}) p JOIN games g ON g.id = p.game_id"""
    if after is not None:
        conditions.append(f"{number} {beyond} %(after)s")
    rows = db.rows(
        f"""SELECT {_columns("0", "g.seq")} FROM (
                SELECT g.* FROM {source} WHERE {" AND ".join(conditions)}
                ORDER BY {number} {order} LIMIT %(limit)s) g
            ORDER BY g.number {order}""",
        {**filters, "tenant": tenant_id, "after": after, "limit": limit},
    )
    return [_loaded(row) for row in rows]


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
           UPDATE games SET edition = edition + 1 WHERE id IN (SELECT game_id FROM erased)""",
        {"tenant": tenant_id, "player": player},
    )
