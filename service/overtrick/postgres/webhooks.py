"""Webhook endpoints, and the outbox of their deliveries."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import orjson

from overtrick.aliases import Json
from overtrick.postgres.database import Session, rfc3339

_ENDPOINT = f"""json_build_object(
    'id', id, 'url', url, 'events', events, 'created_at', {rfc3339("created_at")},
    'old_secret_expires_at',
        CASE WHEN old_secret_until > now() THEN {rfc3339("old_secret_until")} END)"""
_DELIVERY = f"""json_build_object(
    'id', id, 'type', type, 'game', game_id, 'seq', seq, 'status', status, 'attempts', attempts,
    'created_at', {rfc3339("created_at")}, 'next_attempt_at', {rfc3339("next_attempt_at")},
    'last_attempt_at', {rfc3339("last_attempt_at")},
    'last_status', last_status, 'last_error', last_error)"""


def add(db: Session, tenant_id: int, url: str, events: Sequence[str], secret: str) -> Json:
    endpoint = db.value(
        f"""INSERT INTO webhooks (tenant_id, url, events, secret)
            VALUES (%(tenant)s, %(url)s, %(events)s, %(secret)s) RETURNING {_ENDPOINT}""",
        {"tenant": tenant_id, "url": url, "events": list(events), "secret": secret},
    )
    return dict(endpoint)


def of_tenant(db: Session, tenant_id: int) -> list[Json]:
    rows = db.rows(
        f"""SELECT {_ENDPOINT} FROM webhooks WHERE tenant_id = %(tenant)s AND NOT deleted
            ORDER BY created_at""",
        {"tenant": tenant_id},
    )
    return [endpoint for (endpoint,) in rows]


def remove(db: Session, webhook_id: str) -> None:
    db.rows(
        """UPDATE webhooks SET deleted = true, url = '', secret = '', old_secret = NULL
           WHERE id = %(id)s""",
        {"id": webhook_id},
    )


def rotate(db: Session, webhook_id: str, secret: str, overlap_seconds: int) -> Json:
    endpoint = db.value(
        f"""UPDATE webhooks SET old_secret = secret, secret = %(secret)s,
                old_secret_until = now() + %(overlap)s::int * interval '1 second'
            WHERE id = %(id)s RETURNING {_ENDPOINT}""",
        {"id": webhook_id, "secret": secret, "overlap": overlap_seconds},
    )
    return dict(endpoint)


def deliveries(db: Session, webhook_id: str, query: Json) -> list[tuple[int, Json]]:
    """One more than `limit`, newest first, each with its number."""
    rows = db.rows(
        f"""SELECT number, {_DELIVERY} FROM deliveries WHERE webhook_id = %(id)s
            AND number < coalesce(%(after)s::bigint, 9e18::bigint)
            AND status = coalesce(%(status)s, status) ORDER BY number DESC LIMIT %(limit)s + 1""",
        {"id": webhook_id, "status": None, "after": None} | query,
    )
    return [(number, delivery) for number, delivery in rows]


def retry(db: Session, webhook_id: str, delivery_id: str) -> Json | None:
    delivery: Json | None = db.value(
        f"""UPDATE deliveries SET status = 'pending', next_attempt_at = now()
            WHERE id = %(delivery)s AND webhook_id = %(id)s RETURNING {_DELIVERY}""",
        {"id": webhook_id, "delivery": delivery_id},
    )
    return delivery


class Delivery(NamedTuple):
    id: str
    webhook_id: str
    game_id: str
    seq: int
    type: str
    attempts: int
    url: str
    secrets: list[str]


def claim(db: Session, each: int, in_flight: Mapping[str, int], lease: float) -> list[Delivery]:
    """Up to `each` for every endpoint, less those in flight, so a slow one holds only its own.

    A claim puts the next attempt off by `lease` seconds, in case this process dies.
    """
    rows = db.rows(
        """WITH due AS (
               SELECT d.id FROM webhooks w, LATERAL (
                   SELECT id FROM deliveries
                   WHERE webhook_id = w.id AND status = 'pending' AND next_attempt_at <= now()
                   ORDER BY next_attempt_at
                   LIMIT %(each)s - coalesce((%(in_flight)s::json ->> w.id::text)::int, 0)
                   FOR NO KEY UPDATE SKIP LOCKED) d
               WHERE NOT w.deleted)
           UPDATE deliveries d SET next_attempt_at = now() + %(lease)s * interval '1 second'
           FROM webhooks w WHERE d.id = ANY(ARRAY(SELECT id FROM due)) AND w.id = d.webhook_id
           RETURNING d.id, w.id, d.game_id, d.seq, d.type, d.attempts, w.url, array_remove(
               ARRAY[w.secret, CASE WHEN w.old_secret_until > now() THEN w.old_secret END],
               NULL)""",
        {"each": each, "in_flight": orjson.dumps(dict(in_flight)).decode(), "lease": lease},
    )
    return [Delivery(*row) for row in rows]


def record_attempt(
    db: Session, delivery_id: str, http_status: int | None, error: str | None, wait: float | None
) -> None:
    """`wait` is the seconds until another attempt, or None if there will be none."""
    status = "delivered" if error is None else "failed" if wait is None else "pending"
    db.rows(
        """UPDATE deliveries SET status = %(status)s, attempts = attempts + 1,
               last_attempt_at = now(), last_status = %(http)s, last_error = %(error)s,
               next_attempt_at = now() + %(wait)s::float * interval '1 second'
           WHERE id = %(id)s""",
        {"id": delivery_id, "status": status, "http": http_status, "error": error, "wait": wait},
    )


def prune(db: Session) -> None:
    db.rows(
        """DELETE FROM deliveries WHERE id = ANY(
               ARRAY(SELECT id FROM deliveries WHERE status <> 'pending'
                     AND last_attempt_at < now() - interval '30 days' LIMIT 20000)
               || ARRAY(SELECT d.id FROM webhooks w JOIN deliveries d ON d.webhook_id = w.id
                        WHERE w.deleted LIMIT 20000))"""
    )
