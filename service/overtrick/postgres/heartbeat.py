"""The heartbeat, which shows until when moves could be taken, and the time given back after that.

Its `at` moves on only while a process of each role beats and none reports a failure. No timeout
is run that fell after `at`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import orjson

from overtrick.aliases import Json, Millis
from overtrick.postgres.database import Database, Session, millis

SERVICE_NOW = "(now() + coalesce((SELECT clock_offset FROM heartbeat), '0'))"
"""For what need not be exact. Anything that decides a turn is given the process's `now`."""
_NOW = "to_timestamp(%(now)s::bigint / 1000.0)"
_SILENCE = "interval '3 seconds'"
_SETTLING = "interval '1.5 seconds'"
"""Since the last failure. It lets a player who was told to retry in a second do so."""
_GAMES_EXTENDED_A_MILLISECOND = 10

_IS_OPEN = f"(h.at < {_NOW} - {_SILENCE} OR coalesce(h.failed_at > h.at, false))"
_IS_OVER = f"""(least(h.api_at, h.worker_at) > {_NOW} - {_SETTLING}
                AND coalesce(h.failed_at < {_NOW} - {_SETTLING}, true))"""
_WAITED_MS = f"greatest(0, {millis(f'{_NOW} - greatest(h.at, g.last_event_at)')})"

OWED_MS = f"""(coalesce((SELECT {_WAITED_MS} FROM heartbeat h WHERE g.timed AND {_IS_OPEN}), 0)
    + coalesce((SELECT ms FROM failed_moves WHERE game_id = g.id AND seq = g.seq), 0))"""
"""Time that the seat to act at game `g` is owed, and that its row does not have yet."""
FAILED_MOVES_UPSERT = """ON CONFLICT (game_id) DO UPDATE
    SET (seq, until, ms) = (excluded.seq, excluded.until, excluded.ms)"""
LAST_BEAT_MS = f"(SELECT {millis('at')} FROM heartbeat)"

# Empty writes, which need every lock and right that a move does.
_PROBES = ", ".join(
    f"probe_{number} AS ({statement} WHERE false)"
    for number, statement in enumerate(
        [
            *(
                f"INSERT INTO {table} (game_id) SELECT NULL"
                for table in ("events", "summaries", "idempotency_keys", "deliveries", "results")
            ),
            "UPDATE games SET seq = seq",
            "UPDATE tenants SET results = results",
            "SELECT FROM live_credentials, players, webhooks, failed_moves",
        ]
    )
)
_BEAT = f"""
    WITH {_PROBES},
    h AS (
        SELECT at, greatest(api_at, worker_at) AS last_beat,
            CASE WHEN %(api)s THEN greatest(api_at, {_NOW}) ELSE api_at END AS api_at,
            CASE WHEN %(worker)s THEN greatest(worker_at, {_NOW}) ELSE worker_at END AS worker_at,
            CASE WHEN %(failed)s THEN greatest(at + '1 ms', {_NOW}) ELSE failed_at END AS failed_at
        FROM heartbeat FOR UPDATE SKIP LOCKED)
    UPDATE heartbeat SET (api_at, worker_at, failed_at) = (h.api_at, h.worker_at, h.failed_at),
        at = CASE WHEN {_IS_OPEN} THEN h.at ELSE greatest(h.at, least(h.api_at, h.worker_at)) END,
        clock_offset = clock_offset - least(
            greatest(clock_offset, '0'), %(slew)s::float * greatest({_NOW} - last_beat, '0'))
    FROM h
    RETURNING {millis("clock_timestamp()")}, {millis("clock_offset")}, {millis("heartbeat.at")},
        {_IS_OPEN}, coalesce({_IS_OVER}, false), coalesce(h.failed_at > h.at, false)"""


class ClockReading(NamedTuple):
    database: Millis
    offset: Millis
    """How far the service's clock is ahead of the database's."""
    last_beat: Millis


class Beat(NamedTuple):
    clock: ClockReading
    is_outage: bool
    is_over: bool
    any_failed: bool


def read_clock(db: Session) -> ClockReading:
    (row,) = db.rows(
        f"""SELECT {millis("clock_timestamp()")},
                coalesce((SELECT {millis("clock_offset")} FROM heartbeat), 0),
                coalesce({LAST_BEAT_MS}, 0)"""
    )
    return ClockReading(*row)


def set_clock_offset(db: Session, was: Millis, offset: Millis) -> None:
    db.rows(
        f"""UPDATE heartbeat SET clock_offset = %(offset)s::bigint * interval '1 ms'
            WHERE {millis("clock_offset")} = %(was)s""",
        {"was": was, "offset": offset},
    )


def begin(db: Session, now: Millis) -> None:
    db.rows(f"INSERT INTO heartbeat (at) VALUES ({_NOW}) ON CONFLICT DO NOTHING", {"now": now})


def beat(
    db: Session, now: Millis, api: bool, worker: bool, failed: bool, slew: float
) -> Beat | None:
    """None if another process has the row. It fails if a move would."""
    row = db.row(_BEAT, {"now": now, "api": api, "worker": worker, "failed": failed, "slew": slew})
    return Beat(ClockReading(*row[:3]), *row[3:]) if row else None


def report_failure(db: Session, now: Millis) -> None:
    db.rows(
        f"""UPDATE heartbeat SET failed_at = greatest(at + '1 ms', {_NOW})
            WHERE EXISTS (SELECT FROM heartbeat FOR UPDATE SKIP LOCKED)""",
        {"now": now},
    )


def try_growing_the_log(db: Database) -> None:
    """Fails on a full disk, which an empty write would not notice. It leaves only dead rows."""
    with db.transaction(keep=False) as transaction:
        transaction.rows(
            """INSERT INTO events (game_id, at, seq, version, type, actor, data, hash)
               SELECT gen_random_uuid(), now(), 2, 1, '', '', to_json(repeat('-', 1500)), ''
               FROM generate_series(1, 40)"""
        )


def excuse_outage(db: Database, now: Millis) -> tuple[Millis, int] | None:
    """Extends the open deadlines. The outage's length and their number, unless another did it."""
    # With very many games this is slow, and no clock runs again until it has succeeded.
    with db.transaction(extra_seconds=120) as transaction:
        params: Json = {"now": now}
        length = transaction.value(
            f"""SELECT {millis(f"{_NOW} - at")} FROM heartbeat h
                WHERE {_IS_OPEN} AND {_IS_OVER} FOR UPDATE SKIP LOCKED""",
            params,
        )
        if length is None:
            return None
        # The games are locked while this runs, so that time is given back too.
        timed = transaction.value("SELECT count(*) FROM games WHERE timed AND due_for IS NOT NULL")
        params |= {"locked": timed // _GAMES_EXTENDED_A_MILLISECOND, "length": length}
        gap = f"({_WAITED_MS} + %(locked)s)"
        transaction.rows(
            f"""UPDATE games g SET excused_ms = g.excused_ms + {gap}, row_version = row_version + 1,
                    due_at = due_at + CASE WHEN due_for = 'timeout'
                                           THEN {gap} * interval '1 ms' ELSE '0' END
                FROM heartbeat h WHERE timed AND due_for IS NOT NULL""",
            params,
        )
        transaction.rows(
            f"""UPDATE heartbeat SET outage_ms = outage_ms + %(length)s, at = done,
                    excused_until = done
                FROM (SELECT {_NOW} + %(locked)s * interval '1 ms' AS done) moment""",
            params,
        )
    return length, timed


class FailedMove(NamedTuple):
    game_id: str
    digest: str
    """Of the credential, in hex, since looking it up may be what failed."""
    since: Millis
    until: Millis


def excuse_failed_moves(db: Session, failed: Sequence[FailedMove]) -> None:
    """Only for those who may make the next move, and only for time that is not already excused."""
    since = "greatest(f.since, h.excused_until, g.last_event_at, old.until)"
    db.rows(
        f"""INSERT INTO failed_moves (game_id, seq, until, ms)
            SELECT DISTINCT ON (g.id) g.id, g.seq, greatest(f.until, old.until),
                coalesce(old.ms, 0) + greatest(0, {millis(f"f.until - {since}")})
            FROM (SELECT game_id, digest, to_timestamp(since / 1000.0) AS since,
                         to_timestamp(until / 1000.0) AS until
                  FROM json_to_recordset(%(failed)s)
                      AS given(game_id uuid, digest text, since bigint, until bigint)) f
            JOIN games g ON g.id = f.game_id AND g.timed
            JOIN summaries s ON s.game_id = g.id
            JOIN credentials c ON c.digest = decode(f.digest, 'hex') AND c.revoked_at IS NULL
                AND c.tenant_id = g.tenant_id AND ('play' = ANY(c.scopes)
                    OR (c.game_id, c.seat) = (g.id, (s.summary ->> 'to_act')::int))
            LEFT JOIN failed_moves old ON (old.game_id, old.seq) = (g.id, g.seq), heartbeat h
            {FAILED_MOVES_UPSERT}""",
        {"failed": orjson.dumps([each._asdict() for each in failed]).decode()},
    )


def prune(db: Session) -> None:
    db.rows("DELETE FROM failed_moves f WHERE seq <> (SELECT seq FROM games WHERE id = f.game_id)")


def figures(db: Session, now: Millis) -> dict[str, float]:
    found = db.value(
        f"""SELECT json_strip_nulls(json_build_object(
                'worker_heartbeat_age_seconds', extract(epoch FROM {_NOW} - worker_at),
                'outage_seconds',
                    CASE WHEN {_IS_OPEN} THEN extract(epoch FROM {_NOW} - at) ELSE 0 END,
                'excused_outage_seconds', outage_ms / 1000.0,
                'clock_offset_seconds', extract(epoch FROM clock_offset)))
            FROM heartbeat h""",
        {"now": now},
    )
    return dict(found or {})
