"""Webhook endpoints, and the outbox of their deliveries."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import orjson

from overtrick.aliases import Json
from overtrick.postgres.database import Session, rfc3339
from overtrick.postgres.heartbeat import SERVICE_NOW

_ENDPOINT = f"""json_build_object(
    'id', id, 'url', url, 'events', events, 'created_at', {rfc3339("created_at")},
    'old_secret_expires_at',
        CASE WHEN old_secret_until > {SERVICE_NOW} THEN {rfc3339("old_secret_until")} END,
    'disabled', disabled,
    'paused_until', CASE WHEN paused_until > {SERVICE_NOW} THEN {rfc3339("paused_until")} END)"""
_DELIVERY = f"""json_build_object(
    'id', id, 'type', type, 'game', game_id, 'seq', seq, 'status', status, 'attempts', attempts,
    'created_at', {rfc3339("created_at")}, 'next_attempt_at', {rfc3339("next_attempt_at")},
    'last_attempt_at', {rfc3339("last_attempt_at")},
    'last_status', last_status, 'last_error', last_error)"""


def lock_tenant(transaction: Session, tenant_id: int) -> None:
    transaction.rows("SELECT FROM tenants WHERE id = %(id)s FOR NO KEY UPDATE", {"id": tenant_id})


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


def enable(db: Session, webhook_id: str) -> Json:
    endpoint = db.value(
        f"""UPDATE webhooks SET disabled = false, failures = 0, paused_until = NULL
            WHERE id = %(id)s RETURNING {_ENDPOINT}""",
        {"id": webhook_id},
    )
    return dict(endpoint)


def rotate(db: Session, webhook_id: str, secret: str, overlap_seconds: int) -> Json:
    endpoint = db.value(
        f"""UPDATE webhooks SET old_secret = secret, secret = %(secret)s,
                old_secret_until = {SERVICE_NOW} + %(overlap)s::int * interval '1 second'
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
        f"""WITH resumed AS (UPDATE webhooks SET paused_until = NULL WHERE id = %(id)s)
            UPDATE deliveries SET status = 'pending', next_attempt_at = {SERVICE_NOW}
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
    tenant_id: int


_NOW = "%(now)s::timestamptz"
_FAILING = 5
"""Failures in a row, after which an endpoint gets one attempt at a time, ever more rarely."""
_LONGEST_PAUSE_SECONDS = 60


def claim(
    db: Session, now: str, each: int, in_flight: Mapping[str, int], lease: float
) -> list[Delivery]:
    """Up to `each` for every endpoint, less those in flight, so a slow one holds only its own.

    A claim puts the next attempt off by `lease` seconds, in case this process dies.
    """
    flying = orjson.dumps(dict(in_flight)).decode()
    rows = db.rows(
        f"""WITH due AS (
               SELECT d.id FROM webhooks w, LATERAL (
                   SELECT id FROM deliveries
                   WHERE webhook_id = w.id AND status = 'pending' AND next_attempt_at <= {_NOW}
                   ORDER BY next_attempt_at
                   LIMIT greatest(0, CASE WHEN w.failures < {_FAILING} THEN %(each)s ELSE 1 END
                                     - coalesce((%(flying)s::json ->> w.id::text)::int, 0))
                   FOR NO KEY UPDATE SKIP LOCKED) d
               WHERE NOT w.deleted AND NOT w.disabled AND coalesce(w.paused_until <= {_NOW}, true))
           UPDATE deliveries d SET next_attempt_at = {_NOW} + %(lease)s * interval '1 second'
           FROM webhooks w WHERE d.id = ANY(ARRAY(SELECT id FROM due)) AND w.id = d.webhook_id
           RETURNING d.id, w.id, d.game_id, d.seq, d.type, d.attempts, w.url, array_remove(
               ARRAY[w.secret, CASE WHEN w.old_secret_until > {_NOW} THEN w.old_secret END],
               NULL), w.tenant_id""",
        {"now": now, "each": each, "flying": flying, "lease": lease},
    )
    return [Delivery(*row) for row in rows]


class Attempt(NamedTuple):
    http_status: int | None
    error: str | None
    wait: float | None = None
    """Seconds until another attempt, or None if there will be none."""
    pause: float | None = None
    """Seconds for which the receiver wants nothing at all."""
    disables: bool = False


def record_attempt(db: Session, now: str, delivery: Delivery, attempt: Attempt) -> None:
    status = "failed" if attempt.wait is None else "pending"
    db.rows(
        f"""WITH endpoint AS (
               UPDATE webhooks SET disabled = disabled OR %(disables)s,
                   failures = CASE WHEN %(error)s::text IS NULL THEN 0 ELSE failures + 1 END,
                   paused_until = greatest(paused_until, {_NOW} + interval '1 second' * greatest(
                       %(pause)s::float,
                       CASE WHEN %(error)s::text IS NOT NULL AND failures >= {_FAILING} THEN
                           least({_LONGEST_PAUSE_SECONDS}, (failures - {_FAILING}) / 2.0) END))
               WHERE id = %(webhook)s AND (failures > 0 OR %(error)s::text IS NOT NULL))
           UPDATE deliveries SET status = %(status)s, attempts = attempts + 1,
               last_attempt_at = {_NOW}, last_status = %(http_status)s, last_error = %(error)s,
               next_attempt_at = {_NOW} + %(wait)s::float * interval '1 second'
           WHERE id = %(id)s""",
        attempt._asdict()
        | {"now": now, "id": delivery.id, "webhook": delivery.webhook_id}
        | {"status": status if attempt.error else "delivered"},
    )


def prune(db: Session) -> None:
    db.rows(
        """UPDATE deliveries SET status = 'failed', next_attempt_at = NULL,
               last_error = 'the endpoint took nothing for three days'
           WHERE id = ANY(ARRAY(
               SELECT d.id FROM webhooks w JOIN deliveries d ON d.webhook_id = w.id
               WHERE (w.failures > 0 OR w.disabled) AND status = 'pending'
                 AND next_attempt_at < now() - interval '3 days' LIMIT 20000))"""
    )
    db.rows(
        """DELETE FROM deliveries WHERE id = ANY(
               ARRAY(SELECT id FROM deliveries WHERE status <> 'pending'
                     AND last_attempt_at < now() - interval '30 days' LIMIT 20000)
               || ARRAY(SELECT id FROM deliveries WHERE status <> 'pending'
                        AND last_attempt_at IS NULL AND created_at < now() - interval '30 days'
                        LIMIT 20000)
               || ARRAY(SELECT d.id FROM webhooks w JOIN deliveries d ON d.webhook_id = w.id
                        WHERE w.deleted LIMIT 20000))"""
    )
