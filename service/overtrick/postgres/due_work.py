"""Finding the games that need a worker, and the heartbeat that shows an outage."""

from collections.abc import Mapping
from typing import Any

from overtrick.postgres.database import Database, Session

_OUTAGE = "interval '3 seconds'"
_GAMES_EXTENDED_A_MILLISECOND = 10


def _gap_ms(beat: str, now: str = "clock_timestamp()") -> str:
    """How long the seat to act at game `g` has waited since the workers' last beat."""
    waited = f"{now} - greatest({beat}, g.last_event_at)"
    return f"greatest(0, extract(epoch FROM {waited}) * 1000)::bigint"


OPEN_GAP_MS = f"""coalesce((SELECT {_gap_ms("h.at")} FROM heartbeat h
                            WHERE g.timed AND h.at < clock_timestamp() - {_OUTAGE}), 0)"""
"""An outage that no worker has yet come back to account for."""


def beat(db: Database) -> None:
    """Notes that a worker is running. After an outage, it first extends the open deadlines."""
    steady = f"""UPDATE heartbeat SET at = clock_timestamp()
                 WHERE at >= clock_timestamp() - {_OUTAGE} RETURNING 1"""
    if db.row(steady):
        return
    # With very many games this is slow, and no clock runs again until it has succeeded.
    with db.transaction(extra_seconds=120) as transaction:
        transaction.rows("INSERT INTO heartbeat (at) VALUES (now()) ON CONFLICT DO NOTHING")
        # The lock makes one worker account for the gap; the others then see a fresh beat.
        last = transaction.value(
            f"SELECT at FROM heartbeat WHERE at < clock_timestamp() - {_OUTAGE} FOR UPDATE"
        )
        if last is None:
            return
        # The games are locked while this runs, so that time is given back too.
        timed = transaction.value("SELECT count(*) FROM games WHERE timed AND due_for IS NOT NULL")
        gap = f"({_gap_ms('%(last)s', 'now()')} + {timed // _GAMES_EXTENDED_A_MILLISECOND:d})"
        transaction.rows(
            f"""UPDATE games g SET excused_ms = excused_ms + {gap}, row_version = row_version + 1,
                    due_at = due_at + CASE WHEN due_for = 'timeout'
                                           THEN {gap} * interval '1 ms' ELSE '0' END
                WHERE timed AND due_for IS NOT NULL""",
            {"last": last},
        )
        transaction.rows("UPDATE heartbeat SET at = clock_timestamp()")


def claim(db: Session, shares: Mapping[Any, int], but: list[str]) -> list[str]:
    """The longest-waiting games of each kind of work, up to its share.

    A claim only saves work: if two workers take one game, the log still lets one move in.
    """
    rows = db.rows(
        """WITH due AS (
               SELECT g.id, kind.place
               FROM unnest(%(kinds)s::text[], %(shares)s::int[])
                    WITH ORDINALITY AS kind(name, share, place),
               LATERAL (SELECT id FROM games WHERE due_for = kind.name AND due_at <= now()
                        AND (claimed_until IS NULL OR claimed_until < now())
                        AND id <> ALL(%(but)s::uuid[])
                        ORDER BY due_at LIMIT kind.share FOR NO KEY UPDATE SKIP LOCKED) g),
           claimed AS (
               UPDATE games SET claimed_until = now() + interval '750 ms'
               WHERE id = ANY(ARRAY(SELECT id FROM due)))
           SELECT id FROM due ORDER BY place""",
        {"kinds": list(map(str, shares)), "shares": list(shares.values()), "but": but},
    )
    return [game_id for (game_id,) in rows]


def idle_games(
    db: Session, start_seconds: int, idle_seconds: int, but: list[str]
) -> list[tuple[str, int]]:
    """Ids and last seqs. A game with a clock running or a bot to move is not idle."""
    rows = db.rows(
        """SELECT id, seq FROM games WHERE status IN ('waiting', 'active', 'paused')
           AND due_for IS NULL AND last_event_at < now() - interval '1 second'
               * CASE WHEN status = 'waiting' THEN %(start)s::int ELSE %(idle)s::int END
           AND id <> ALL(%(but)s::uuid[]) LIMIT 500""",
        {"start": start_seconds, "idle": idle_seconds, "but": but},
    )
    return [(game_id, seq) for game_id, seq in rows]


def backlog(db: Session) -> dict[str, float]:
    late = "SELECT count(*) FROM games WHERE due_at < now() - interval '1 second' AND due_for"
    figures = db.value(
        f"""SELECT json_strip_nulls(json_build_object(
                'late_clocks', ({late} = 'timeout'),
                'late_bots', ({late} = 'bot'),
                'webhook_backlog', (SELECT count(*) FROM deliveries WHERE status = 'pending'),
                'worker_heartbeat_age_seconds',
                    (SELECT extract(epoch FROM clock_timestamp() - at) FROM heartbeat)))"""
    )
    return dict(figures)
