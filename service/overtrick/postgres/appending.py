"""Writing to the log: a new game, or more events, with all that must commit along with them."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import orjson

from overtrick.aliases import Json
from overtrick.eventlog.players import Seating
from overtrick.postgres import summaries
from overtrick.postgres.database import Database, Row, Session, millis
from overtrick.postgres.games import NOBODY, PLAYERS, GameRow, Requester
from overtrick.postgres.heartbeat import FAILED_MOVES_UPSERT, SERVICE_NOW


class DerivedColumns(NamedTuple):
    """The columns of a game's row that follow from its log. Times are in RFC 3339."""

    status: str
    seq: int
    hash: bytes
    last_event_at: str
    timed: bool
    due_for: str | None
    due_at: str | None


class Batch(NamedTuple):
    game_id: str
    events: list[Json]
    webhooks: list[Json]
    """The `seq` and `type` of each webhook that the events cause."""
    columns: DerivedColumns
    summary: Json


class Appended(Enum):
    CONFLICT = auto()
    """What the events were judged on no longer holds, so nothing was written."""
    DONE = auto()
    WITH_WEBHOOKS = auto()


class Append(NamedTuple):
    """Nothing is written unless the game, the credential and the key are as they were judged."""

    batch: Batch
    was: bytes
    row_version: int
    by: Requester


_DERIVED = ", ".join(DerivedColumns._fields)
_BATCHES = """json_to_recordset(%(batches)s) AS b(
    place int, id uuid, status text, seq int, hash bytea, last_event_at timestamptz, timed boolean,
    due_for text, due_at timestamptz, events json, webhooks json, was bytea, row_version int,
    credential_id uuid, key bytea, request bytea, first_seq int, summary json)"""
_WRITE_EVENTS = f"""
    summarised AS (
        INSERT INTO summaries (game_id, hash, version, summary)
        SELECT id, hash, {summaries.VERSION}, summary FROM game {summaries.UPSERT}),
    written AS (
        INSERT INTO events (game_id, at, seq, version, type, actor, data, hash, excused_ms)
        SELECT game.id, e.at, e.seq, e.version, e.type, e.actor, e.data, decode(e.hash, 'hex'),
               e.excused_ms
        FROM game, json_to_recordset(game.events) AS e(at timestamptz, seq int, version smallint,
             type text, actor text, data json, hash text, excused_ms bigint)),
    owed AS (
        INSERT INTO deliveries (webhook_id, game_id, seq, type, created_at, next_attempt_at)
        SELECT w.id, game.id, n.seq, n.type, game.last_event_at, game.last_event_at
        FROM game, LATERAL (SELECT id, events FROM webhooks
                            WHERE tenant_id = game.tenant_id AND NOT deleted AND NOT disabled
                            OFFSET 0) w,
             json_to_recordset(game.webhooks) AS n(seq int, type text)
        WHERE n.type = ANY(w.events)
        RETURNING 1)"""

# The next turn is timed from the event, which nobody could see while it waited to be written.
_LATE = f"least('10 s', {SERVICE_NOW} + (clock_timestamp() - now()) - last_event_at)"
# One statement, so one round trip and one commit. The game's row lock puts racing commands in
# order, and the loser finds that the hash has moved. OFFSET 0 keeps each lookup on its index.
_APPEND = f"""
    WITH allowed AS (
        SELECT b.* FROM {_BATCHES}, LATERAL (
            SELECT FROM games WHERE id = b.id AND hash = b.was AND row_version = b.row_version
            FOR NO KEY UPDATE {{when_locked}}) locked
        WHERE (b.credential_id IS NULL
               OR EXISTS (SELECT FROM live_credentials WHERE id = b.credential_id OFFSET 0))
          AND NOT EXISTS (
              SELECT FROM idempotency_keys WHERE game_id = b.id AND key = b.key OFFSET 0)),
    game AS (
        UPDATE games g SET ({_DERIVED}) = ({", ".join(f"b.{c}" for c in DerivedColumns._fields)}),
            excused_ms = 0, claimed_until = NULL
        FROM allowed b WHERE g.id = b.id RETURNING b.*, g.tenant_id),
    delayed AS (
        INSERT INTO failed_moves (game_id, seq, until, ms)
        SELECT id, seq, last_event_at + late, {millis("late")}
        FROM (SELECT id, seq, last_event_at, {_LATE} AS late FROM game WHERE timed) g
        WHERE late > '0.5 s' {FAILED_MOVES_UPSERT}),
    keyed AS (
        INSERT INTO idempotency_keys (game_id, first_seq, last_seq, key, request)
        SELECT id, first_seq, seq, key, request FROM game WHERE key IS NOT NULL),
    {_WRITE_EVENTS}
    SELECT (SELECT json_agg(place) FROM game), EXISTS (SELECT FROM owed)"""
_WAITING, _SKIPPING = (_APPEND.format(when_locked=each) for each in ("", "SKIP LOCKED"))


def _as_json(appends: Sequence[Append]) -> Json:
    records = [
        {
            **batch.columns._asdict(),
            **by._asdict(),
            "place": place,
            "id": batch.game_id,
            "was": was,
            "row_version": row_version,
            "events": batch.events,
            "webhooks": batch.webhooks,
            "summary": batch.summary,
            "first_seq": batch.events[0]["seq"],
        }
        for place, (batch, was, row_version, by) in enumerate(appends)
    ]
    return {"batches": orjson.dumps(records, default=lambda raw: f"\\x{raw.hex()}").decode()}


def _outcomes(row: Row | None, count: int) -> list[Appended]:
    written, webhooks_owed = row or (None, None)
    done = Appended.WITH_WEBHOOKS if webhooks_owed else Appended.DONE
    return [done if place in (written or ()) else Appended.CONFLICT for place in range(count)]


def append_together(db: Database, appends: Sequence[Append]) -> list[Appended]:
    """In one commit. A game that is locked counts as a conflict, so it holds up no other."""
    return _outcomes(db.row(_SKIPPING, _as_json(appends)), len(appends))


def append(
    db: Database, one: Append, along_with: Callable[[Session], None] | None = None
) -> Appended:
    """Waits for the game's lock. `along_with` runs in the same transaction, if the append does."""
    if along_with is None:
        return _outcomes(db.row(_WAITING, _as_json([one])), 1)[0]
    with db.transaction() as transaction:
        (outcome,) = _outcomes(transaction.row(_WAITING, _as_json([one])), 1)
        if outcome is not Appended.CONFLICT:
            along_with(transaction)
    return outcome


def seat_player(transaction: Session, game_id: str, seating: Seating) -> None:
    transaction.rows(
        """INSERT INTO players (game_id, seat, from_seq, tenant_id, game_number, player)
           SELECT id, %(seat)s, %(from_seq)s, tenant_id, number, %(player)s
           FROM games WHERE id = %(game)s""",
        {"game": game_id, **seating._asdict()},
    )


def create(db: Session, batch: Batch, game: GameRow, secret: bytes, request: bytes) -> Appended:
    """A conflict means that the external reference is taken."""
    given = {
        "secret": secret,
        "request": request,
        "players": orjson.dumps(game.players or []).decode(),
    }
    row = db.row(
        f"""WITH b AS (SELECT * FROM {_BATCHES}),
            made AS (
                INSERT INTO games (id, tenant_id, secret, external_ref, request, scripted,
                                   created_at, {_DERIVED})
                SELECT id, %(tenant_id)s, %(secret)s, %(external_ref)s, %(request)s, %(scripted)s,
                       last_event_at, {_DERIVED} FROM b
                ON CONFLICT (tenant_id, external_ref) DO NOTHING RETURNING tenant_id, number),
            game AS (SELECT * FROM b, made),
            seated AS (
                INSERT INTO players (game_id, seat, tenant_id, game_number, player)
                SELECT game.id, (p ->> 0)::smallint, game.tenant_id, game.number, p ->> 2
                FROM game, json_array_elements(%(players)s) p),
            {_WRITE_EVENTS}
            SELECT ARRAY[0], EXISTS (SELECT FROM owed) FROM game""",
        game._asdict() | given | _as_json([Append(batch, b"", 0, NOBODY)]),
    )
    return _outcomes(row, 1)[0]


class Creation(NamedTuple):
    """An earlier answer to a request for a game."""

    game_id: str
    request: bytes
    players: Sequence[Sequence[Any]] | None
    seq: int
    created: bool


def creation_by_ref(db: Session, tenant_id: int, external_ref: str | None) -> Creation:
    (row,) = db.rows(
        f"""SELECT id, request, {PLAYERS}, seq, false FROM games g
           WHERE tenant_id = %(tenant)s AND external_ref = %(ref)s""",
        {"tenant": tenant_id, "ref": external_ref},
    )
    return Creation(*row)


def creation_by_key(transaction: Session, tenant_id: int, key: bytes) -> Creation | None:
    """Also holds off other requests with this key until the transaction ends."""
    params = {"tenant": tenant_id, "key": key, "lock": int.from_bytes(key[:4], signed=True)}
    transaction.rows("SELECT pg_advisory_xact_lock(%(tenant)s::int, %(lock)s::int)", params)
    row = transaction.row(
        f"""SELECT g.id, g.request, {PLAYERS}, k.seq, k.created FROM creation_keys k
           JOIN games g ON g.id = k.game_id WHERE k.tenant_id = %(tenant)s AND k.key = %(key)s""",
        params,
    )
    return Creation(*row) if row else None


def remember_creation(transaction: Session, tenant_id: int, key: bytes, creation: Creation) -> None:
    transaction.rows(
        """INSERT INTO creation_keys (tenant_id, key, game_id, seq, created)
           VALUES (%(tenant)s, %(key)s, %(game_id)s, %(seq)s, %(created)s)""",
        {**creation._asdict(), "tenant": tenant_id, "key": key},
    )
