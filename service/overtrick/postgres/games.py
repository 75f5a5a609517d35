"""Reading games: a game's row, with the events that bring a replay up to date."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from overtrick.aliases import Json, Millis
from overtrick.eventlog.players import Seating
from overtrick.postgres.database import Row, Session
from overtrick.postgres.events import AS_JSON, stored_form
from overtrick.postgres.heartbeat import LAST_BEAT_MS, OWED_MS

PLAYERS = """(SELECT json_agg(json_build_array(seat, from_seq, player) ORDER BY from_seq)
              FROM players WHERE game_id = g.id)"""
SALTED_PLAYERS = PLAYERS.replace("player)", "player, encode(salt, 'hex'))")
IS_ARCHIVED = "(g.status = 'ended' AND EXISTS (SELECT FROM archived_games WHERE game_id = g.id))"


class GameRow(NamedTuple):
    """What is kept beside a game's log. `status` and `seq` are as of its last event."""

    id: str
    tenant_id: int
    status: str
    seq: int
    scripted: bool
    external_ref: str | None
    players: Sequence[Sequence[Any]] | None
    """The fields of each `Seating`, without its salt."""
    row_version: int = 0
    """Counts the changes that are not events."""
    excused_ms: Millis = 0
    """Outage time that the next event will record."""
    is_archived: bool = False

    @property
    def seatings(self) -> list[Seating]:
        return seatings(self.players)


def seatings(rows: Sequence[Sequence[Any]] | None) -> list[Seating]:
    return [Seating(*row) for row in rows or ()]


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
    last_beat: Millis
    owed_ms: Millis
    known_hash: bytes | None
    credential_is_live: bool
    first_use: IdempotencyRecord | None


ROW = f"""g.id, g.tenant_id, g.status, g.seq, g.scripted, g.external_ref, {PLAYERS},
           g.row_version, g.excused_ms, {IS_ARCHIVED}"""


def _stored(columns: Row) -> Stored:
    *row, secret, first, rest = columns
    return Stored(GameRow(*row), secret, stored_form(row[0], (first or []) + (rest or [])))


_AT = "coalesce(%(at)s::int, g.seq)"
_LAST_DEAL = f"""SELECT seq FROM events WHERE game_id = g.id AND seq > %(known)s::int
                 AND seq <= {_AT} AND type = 'hand_dealt' ORDER BY seq DESC LIMIT 1"""
_LOOK_UP = f"""
    SELECT coalesce({LAST_BEAT_MS}, 0), {OWED_MS},
        (SELECT hash FROM events WHERE game_id = g.id AND seq = %(known)s::int),
        %(credential_id)s::uuid IS NULL
            OR EXISTS (SELECT FROM live_credentials WHERE id = %(credential_id)s),
        k.request, k.first_seq, k.last_seq,
        {ROW}, g.secret,
        (SELECT {AS_JSON} FROM events e WHERE game_id = g.id AND seq = 1 AND %(known)s::int = 0),
        (SELECT {AS_JSON} FROM events e WHERE game_id = g.id
         AND seq >= greatest(({_LAST_DEAL}), %(known)s::int + 1, 2) AND seq <= {_AT})
    FROM games g LEFT JOIN idempotency_keys k ON k.game_id = g.id AND k.key = %(key)s
    WHERE g.id = %(game)s"""


def look_up(
    db: Session, game_id: str, known: int, at: int | None, by: Requester, now: Millis
) -> Lookup | None:
    """All that a command needs, from one snapshot. `known` is the last event already replayed."""
    row = db.row(_LOOK_UP, {"game": game_id, "known": known, "at": at, "now": now, **by._asdict()})
    if row is None:
        return None
    first_use = IdempotencyRecord(*row[4:7]) if row[4] else None
    return Lookup(_stored(row[7:]), row[0], row[1], row[2], row[3], first_use)


def row_of(db: Session, game_id: str) -> GameRow | None:
    row = db.row(f"SELECT {ROW} FROM games g WHERE id = %(game)s", {"game": game_id})
    return GameRow(*row) if row else None


def secret(db: Session, game_id: str) -> bytes:
    return bytes(db.value("SELECT secret FROM games WHERE id = %(game)s", {"game": game_id}))


def changed_since(db: Session, known: list[Json], most: int) -> list[tuple[Stored, bool]]:
    """The games that have changed, of some known by their `id`, `seq`, `hash` and `row_version`.

    Each comes with up to `most` later events, and whether its log still has the known one. A game
    that is gone comes with an empty row.
    """
    rows = db.rows(
        f"""SELECT coalesce(k.hash = (SELECT encode(hash, 'hex') FROM events
                                      WHERE game_id = k.id AND seq = k.seq), false),
                k.id, {ROW}, NULL, NULL,
                (SELECT {AS_JSON} FROM events e
                 WHERE game_id = k.id AND seq > k.seq AND seq <= k.seq + {most:d})
            FROM json_to_recordset(%(known)s) AS k(id uuid, seq int, hash text, row_version int)
            LEFT JOIN LATERAL (SELECT * FROM games WHERE id = k.id OFFSET 0) g ON true
            WHERE (encode(g.hash, 'hex'), g.row_version)
                IS DISTINCT FROM (k.hash, k.row_version)""",
        {"known": orjson.dumps(known).decode()},
    )
    return [(_stored((game_id, *columns)), follows) for follows, game_id, _, *columns in rows]


def erase_player(db: Session, tenant_id: int, player: str) -> None:
    db.rows(
        """WITH erased AS (
               UPDATE players SET player = NULL, salt = NULL
               WHERE tenant_id = %(tenant)s AND player = %(player)s RETURNING game_id)
           UPDATE games SET row_version = row_version + 1
           WHERE id IN (SELECT game_id FROM erased)""",
        {"tenant": tenant_id, "player": player},
    )
