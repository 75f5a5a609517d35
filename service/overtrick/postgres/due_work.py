"""Finding the games that need a worker."""

from collections.abc import Mapping
from typing import Any

from overtrick.aliases import Millis
from overtrick.eventlog.times import format_time
from overtrick.postgres.database import Session

_NOW = "%(now)s::timestamptz"


def claim(db: Session, now: Millis, shares: Mapping[Any, int], but: list[str]) -> list[str]:
    """The longest-waiting games of each kind of work, up to its share.

    A claim only saves work: if two workers take one game, the log still lets one move in.
    """
    rows = db.rows(
        f"""WITH due AS (
               SELECT g.id, kind.place
               FROM unnest(%(kinds)s::text[], %(shares)s::int[])
                    WITH ORDINALITY AS kind(name, share, place),
               LATERAL (SELECT id FROM games WHERE due_for = kind.name
                        AND due_at <= CASE WHEN kind.name = 'timeout'
                                           THEN (SELECT at FROM heartbeat) ELSE {_NOW} END
                        AND (claimed_until IS NULL OR claimed_until < {_NOW})
                        AND id <> ALL(%(but)s::uuid[])
                        ORDER BY due_at LIMIT kind.share FOR NO KEY UPDATE SKIP LOCKED) g),
           claimed AS (
               UPDATE games SET claimed_until = {_NOW} + interval '750 ms'
               WHERE id = ANY(ARRAY(SELECT id FROM due)))
           SELECT id FROM due ORDER BY place""",
        {"kinds": list(map(str, shares)), "shares": list(shares.values()), "but": but}
        | {"now": format_time(now)},
    )
    return [game_id for (game_id,) in rows]


def idle_games(
    db: Session, now: Millis, start_seconds: int, idle_seconds: int, but: list[str]
) -> list[tuple[str, int]]:
    """Ids and last seqs. A game with a clock running or a bot to move is not idle."""
    rows = db.rows(
        f"""SELECT id, seq FROM games WHERE status IN ('waiting', 'active', 'paused')
           AND due_for IS NULL AND last_event_at < {_NOW} - interval '1 second'
               * CASE WHEN status = 'waiting' THEN %(start)s::int ELSE %(idle)s::int END
           AND id <> ALL(%(but)s::uuid[]) LIMIT 500""",
        {"start": start_seconds, "idle": idle_seconds, "but": but, "now": format_time(now)},
    )
    return [(game_id, seq) for game_id, seq in rows]


def backlog(db: Session, now: Millis) -> dict[str, float]:
    late = f"SELECT count(*) FROM games WHERE due_at < {_NOW} - interval '1 second' AND due_for"
    figures = db.value(
        f"""SELECT json_build_object(
                'late_clocks', ({late} = 'timeout'),
                'late_bots', ({late} IN ('bot', 'expert')),
                'webhook_backlog', (SELECT count(*) FROM deliveries WHERE status = 'pending'))""",
        {"now": format_time(now)},
    )
    return dict(figures)
