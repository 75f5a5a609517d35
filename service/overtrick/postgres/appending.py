"""Writing to the log: a new game, or more events, with all that must commit along with them."""

from enum import Enum, auto
from typing import NamedTuple

import orjson

from overtrick.aliases import Json
from overtrick.postgres.database import NOW_MS, Database, Row, Session
from overtrick.postgres.games import CREDENTIAL_IS_LIVE, PLAYERS, GameRow, Requester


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


class Appended(Enum):
    CONFLICT = auto()
    """What the events were judged on no longer holds, so nothing was written."""
    DONE = auto()
    WITH_WEBHOOKS = auto()


def _outcome(row: Row | None) -> Appended:
    """The last column says whether a webhook was queued."""
    if row is None:
        return Appended.CONFLICT
    return Appended.WITH_WEBHOOKS if row[-1] else Appended.DONE


SET_DERIVED = ", ".join(f"{column} = %({column})s" for column in DerivedColumns._fields)
_WRITE_EVENTS = """
    written AS (
        INSERT INTO events (game_id, at, seq, version, type, actor, data, hash, excused_ms)
        SELECT game.id, e.at, e.seq, e.version, e.type, e.actor, e.data, decode(e.hash, 'hex'),
               e.excused_ms
        FROM game, json_to_recordset(%(events)s) AS e(at timestamptz, seq int, version smallint,
             type text, actor text, data json, hash text, excused_ms bigint)),
    owed AS (
        INSERT INTO deliveries (webhook_id, game_id, seq, type)
        SELECT w.id, game.id, n.seq, n.type
        FROM game JOIN webhooks w ON w.tenant_id = game.tenant_id AND NOT w.deleted
        JOIN json_to_recordset(%(webhooks)s) AS n(seq int, type text) ON n.type = ANY(w.events)
        RETURNING 1)"""

# One statement, so one round trip and one commit. The game's row lock puts racing commands in
# order, and the loser finds that the hash has moved.
_APPEND = f"""
    WITH game AS (
        UPDATE games SET {SET_DERIVED}, excused_ms = 0, claimed_until = NULL
        WHERE id = %(game)s AND hash = %(was)s AND row_version = %(row_version)s::int
          AND {CREDENTIAL_IS_LIVE}
          AND NOT EXISTS (SELECT FROM idempotency_keys WHERE game_id = %(game)s AND key = %(key)s)
        RETURNING id, tenant_id, seq),
    keyed AS (
        INSERT INTO idempotency_keys (game_id, first_seq, last_seq, key, request)
        SELECT id, %(first)s::int, seq, %(key)s, %(request)s FROM game WHERE %(key)s IS NOT NULL),
    {_WRITE_EVENTS}
    SELECT {NOW_MS}, EXISTS (SELECT FROM owed) FROM game"""


def _params(batch: Batch) -> Json:
    return {
        **batch.columns._asdict(),
        "game": batch.game_id,
        "events": orjson.dumps(batch.events).decode(),
        "webhooks": orjson.dumps(batch.webhooks).decode(),
    }


def append(
    db: Database, batch: Batch, was: bytes, row_version: int, by: Requester, jws: str | None
) -> Appended:
    """`was` is the hash that the events follow, and `jws` the result, if they end the game."""
    params = _params(batch) | by._asdict()
    params |= {"was": was, "row_version": row_version, "first": batch.events[0]["seq"]}
    if jws is None:
        row = db.timed_row(_APPEND, params)
    else:
        with db.transaction() as transaction:
            if row := transaction.row(_APPEND, params):
                _add_result(transaction, batch.game_id, jws)
    return _outcome(row)


def _add_result(transaction: Session, game_id: str, jws: str) -> None:
    # A sequence would let a later position commit first, and a reader of the feed skip this one.
    transaction.rows(
        """WITH taken AS (
               UPDATE tenants SET results = results + 1
               WHERE id = (SELECT tenant_id FROM games WHERE id = %(game)s) RETURNING id, results)
           INSERT INTO results (game_id, tenant_id, position, jws)
           SELECT %(game)s, id, results, %(jws)s FROM taken""",
        {"game": game_id, "jws": jws},
    )


def create(db: Session, batch: Batch, game: GameRow, secret: bytes, request: bytes) -> Appended:
    """A conflict means that the external reference is taken."""
    given = {"secret": secret, "request": request, "players": orjson.dumps(game.players).decode()}
    row = db.row(
        f"""WITH game AS (
                INSERT INTO games (id, tenant_id, secret, external_ref, request, scripted,
                                   {", ".join(DerivedColumns._fields)})
                VALUES (%(game)s, %(tenant_id)s, %(secret)s, %(external_ref)s, %(request)s,
                        %(scripted)s, {", ".join(f"%({name})s" for name in DerivedColumns._fields)})
                ON CONFLICT (tenant_id, external_ref) DO NOTHING
                RETURNING id, tenant_id, number),
            seated AS (
                INSERT INTO players (game_id, seat, tenant_id, game_number, player)
                SELECT game.id, p.key::smallint, game.tenant_id, game.number, p.value
                FROM game, json_each_text(%(players)s) p),
            {_WRITE_EVENTS}
            SELECT EXISTS (SELECT FROM owed) FROM game""",
        game._asdict() | _params(batch) | given,
    )
    return _outcome(row)


class Creation(NamedTuple):
    """An earlier answer to a request for a game."""

    game_id: str
    request: bytes
    players: dict[str, str] | None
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
