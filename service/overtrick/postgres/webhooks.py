"""Webhook endpoints."""

from collections.abc import Sequence

from overtrick.answers.webhooks import Webhook, WebhookWithSecret
from overtrick.postgres.database import Session
from overtrick.postgres.sql import SERVICE_NOW, rfc3339

_ENDPOINT = f"""id, url, events, disabled, {rfc3339("created_at")} AS created_at,
    CASE WHEN old_secret_until > {SERVICE_NOW} THEN {rfc3339("old_secret_until")} END
        AS old_secret_expires_at,
    CASE WHEN paused_until > {SERVICE_NOW} THEN {rfc3339("paused_until")} END AS paused_until"""


def lock_tenant(transaction: Session, tenant_id: int) -> None:
    transaction.rows("SELECT FROM tenants WHERE id = %(id)s FOR NO KEY UPDATE", {"id": tenant_id})


def add(
    db: Session, tenant_id: int, url: str, events: Sequence[str], secret: str
) -> WebhookWithSecret:
    return db.records(
        WebhookWithSecret,
        f"""INSERT INTO webhooks (tenant_id, url, events, secret)
            VALUES (%(tenant)s, %(url)s, %(events)s, %(secret)s) RETURNING {_ENDPOINT}, secret""",
        {"tenant": tenant_id, "url": url, "events": list(events), "secret": secret},
    )[0]


def of_tenant(db: Session, tenant_id: int) -> list[Webhook]:
    return db.records(
        Webhook,
        f"""SELECT {_ENDPOINT} FROM webhooks w WHERE tenant_id = %(tenant)s AND NOT deleted
            ORDER BY w.created_at""",
        {"tenant": tenant_id},
    )


def remove(db: Session, webhook_id: str) -> None:
    db.rows(
        """UPDATE webhooks SET deleted = true, url = '', secret = '', old_secret = NULL
           WHERE id = %(id)s""",
        {"id": webhook_id},
    )


def enable(db: Session, webhook_id: str) -> Webhook:
    return db.records(
        Webhook,
        f"""UPDATE webhooks SET disabled = false, failures = 0, paused_until = NULL
            WHERE id = %(id)s RETURNING {_ENDPOINT}""",
        {"id": webhook_id},
    )[0]


def rotate(db: Session, webhook_id: str, secret: str, overlap_seconds: int) -> WebhookWithSecret:
    return db.records(
        WebhookWithSecret,
        f"""UPDATE webhooks SET old_secret = secret, secret = %(secret)s,
                old_secret_until = {SERVICE_NOW} + %(overlap)s::int * interval '1 second'
            WHERE id = %(id)s RETURNING {_ENDPOINT}, secret""",
        {"id": webhook_id, "secret": secret, "overlap": overlap_seconds},
    )[0]
