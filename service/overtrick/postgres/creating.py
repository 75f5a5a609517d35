"""Writing a new game, and finding the one that an earlier copy of a request made."""

from collections.abc import Sequence

from msgspec import Struct

from overtrick.aliases import Millis
from overtrick.eventlog.players import Seating
from overtrick.postgres.appending import (
    BATCHES,
    DERIVED,
    WRITE_EVENTS,
    Append,
    Appended,
    Batch,
    batches,
)
from overtrick.postgres.database import Session
from overtrick.postgres.games import NOBODY, PLAYERS, GameRow
from overtrick.postgres.sql import as_json, millis


def create(db: Session, batch: Batch, game: GameRow, secret: bytes, request: bytes) -> Appended:
    """A conflict means that the external reference is taken."""
    given = {
        "tenant_id": game.tenant_id,
        "external_ref": game.external_ref,
        "scripted": game.scripted,
        "secret": secret,
        "request": request,
        "players": as_json(game.seatings),
    }
    has_webhooks = db.value(
        f"""WITH b AS (SELECT * FROM {BATCHES}),
            made AS (
                INSERT INTO games (id, tenant_id, secret, external_ref, request, scripted,
                                   created_at, {DERIVED})
                SELECT id, %(tenant_id)s, %(secret)s, %(external_ref)s, %(request)s, %(scripted)s,
                       last_event_at, {DERIVED} FROM b
                ON CONFLICT (tenant_id, external_ref) DO NOTHING RETURNING tenant_id, number),
            game AS (SELECT * FROM b, made),
            seated AS (
                INSERT INTO players (game_id, seat, tenant_id, game_number, player)
                SELECT game.id, (p ->> 0)::smallint, game.tenant_id, game.number, p ->> 2
                FROM game, json_array_elements(%(players)s) p),
            {WRITE_EVENTS}
            SELECT EXISTS (SELECT FROM queued) FROM game""",
        given | batches([Append(batch, b"", 0, NOBODY)]),
    )
    if has_webhooks is None:
        return Appended.CONFLICT
    return Appended.WITH_WEBHOOKS if has_webhooks else Appended.DONE


class EarlierGame(Struct):
    """The game that an earlier request was answered with."""

    game_id: str
    request: bytes
    secret: bytes
    created_at: Millis
    seatings: Sequence[Seating]
    seq: int
    """The event as of which it was answered."""
    created: bool
    """Whether that request made it."""


_EARLIER = f"""g.id AS game_id, g.request, g.secret, {millis("g.created_at")} AS created_at,
               {PLAYERS} AS seatings"""


def by_external_ref(db: Session, tenant_id: int, external_ref: str | None) -> EarlierGame | None:
    return db.record(
        EarlierGame,
        f"""SELECT {_EARLIER}, seq, false AS created FROM games g
            WHERE tenant_id = %(tenant)s AND external_ref = %(ref)s""",
        {"tenant": tenant_id, "ref": external_ref},
    )


def by_key(transaction: Session, tenant_id: int, key: bytes) -> EarlierGame | None:
    """Also holds off other requests with this key until the transaction ends."""
    params = {"tenant": tenant_id, "key": key, "lock": int.from_bytes(key[:4], signed=True)}
    transaction.rows("SELECT pg_advisory_xact_lock(%(tenant)s::int, %(lock)s::int)", params)
    return transaction.record(
        EarlierGame,
        f"""SELECT {_EARLIER}, k.seq, k.created FROM creation_keys k
            JOIN games g ON g.id = k.game_id WHERE k.tenant_id = %(tenant)s AND k.key = %(key)s""",
        params,
    )


def remember_key(
    transaction: Session, tenant_id: int, key: bytes, game_id: str, seq: int, created: bool
) -> None:
    transaction.rows(
        """INSERT INTO creation_keys (tenant_id, key, game_id, seq, created)
           VALUES (%(tenant)s, %(key)s, %(game)s, %(seq)s, %(created)s)""",
        {"tenant": tenant_id, "key": key, "game": game_id, "seq": seq, "created": created},
    )
