"""Writing to the log: a new game, or more events, with all that must commit along with them."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson

from overtrick.record.codec import Json
from overtrick.store.database import NOW_MS, Database, Session
from overtrick.store.games import PLAYERS


class Standing(NamedTuple):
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
    notices: list[Json]
    """The `seq` and `type` of each webhook that the events cause."""
    standing: Standing


class Guard(NamedTuple):
    """What the events were judged on. If any of it no longer holds, nothing is written."""

    hash: bytes
    edition: int
    credential_id: str | None = None
    key: bytes | None = None
    request: bytes | None = None


SET_STANDING = ", ".join(f"{column} = %({column})s" for column in Standing._fields)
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
        JOIN json_to_recordset(%(notices)s) AS n(seq int, type text) ON n.type = ANY(w.events)
        RETURNING 1)"""

# One statement, so one round trip and one commit. The game's row lock puts racing commands in
# order, and the loser finds that the hash has moved.
_APPEND = f"""
    WITH game AS (
        UPDATE games SET {SET_STANDING}, excused_ms = 0, claimed_until = NULL
        WHERE id = %(game)s AND hash = %(was)s AND edition = %(edition)s::int
          AND (%(credential)s::uuid IS NULL
               OR EXISTS (SELECT FROM live_credentials WHERE id = %(credential)s))
          AND NOT EXISTS (SELECT FROM idempotency_keys WHERE game_id = %(game)s AND key = %(key)s)
        RETURNING id, tenant_id, seq),
    keyed AS (
        INSERT INTO idempotency_keys (game_id, first_seq, last_seq, key, request)
        SELECT id, %(first)s::int, seq, %(key)s, %(request)s FROM game WHERE %(key)s IS NOT NULL),
    {_WRITE_EVENTS}
    SELECT {NOW_MS}, EXISTS (SELECT FROM owed) FROM game"""


def _params(batch: Batch) -> Json:
    return {
        **batch.standing._asdict(),
        "game": batch.game_id,
        "events": orjson.dumps(batch.events).decode(),
        "notices": orjson.dumps(batch.notices).decode(),
    }


def append(db: Database, batch: Batch, guard: Guard, jws: str | None) -> bool | None:
    """None if the guard failed; otherwise, whether any webhook is now owed.

    `jws` is the signed result, if the events end the game.
    """
    params = _params(batch)
    params |= {"was": guard.hash, "edition": guard.edition, "credential": guard.credential_id}
    params |= {"key": guard.key, "request": guard.request, "first": batch.events[0]["seq"]}
    if jws is None:
        row = db.timed_row(_APPEND, params)
    else:
        with db.transaction() as transaction:
            if row := transaction.row(_APPEND, params):
                _add_result(transaction, batch.game_id, jws)
    return bool(row[1]) if row else None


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


class NewGame(NamedTuple):
    tenant_id: int
    secret: bytes
    external_ref: str | None
    request: bytes
    scripted: bool
    players: Sequence[str | None]


def create(db: Session, batch: Batch, game: NewGame) -> bool | None:
    """None if the external reference is taken; otherwise, whether any webhook is now owed."""
    row = db.row(
        f"""WITH game AS (
                INSERT INTO games (id, tenant_id, secret, external_ref, request, scripted,
                                   {", ".join(Standing._fields)})
                VALUES (%(game)s, %(tenant_id)s, %(secret)s, %(external_ref)s, %(request)s,
                        %(scripted)s, {", ".join(f"%({name})s" for name in Standing._fields)})
                ON CONFLICT (tenant_id, external_ref) DO NOTHING
                RETURNING id, tenant_id, number),
            seated AS (
                INSERT INTO players (game_id, seat, tenant_id, game_number, player)
                SELECT game.id, p.place - 1, game.tenant_id, game.number, p.player
                FROM game, unnest(%(players)s::text[]) WITH ORDINALITY AS p(player, place)
                WHERE p.player IS NOT NULL),
            {_WRITE_EVENTS}
            SELECT EXISTS (SELECT FROM owed) FROM game""",
        {**_params(batch), **game._asdict(), "players": list(game.players)},
    )
    return bool(row[0]) if row else None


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


def read_clock(db: Database) -> int:
    row = db.timed_row(f"SELECT {NOW_MS}", None)
    return int(row[0]) if row else db.now()
