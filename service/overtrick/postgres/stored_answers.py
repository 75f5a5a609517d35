"""The first answers to idempotent requests that cannot be made again from a log."""

from overtrick.postgres.database import Session


def reserve(
    transaction: Session, credential_id: str, key: bytes, request: bytes
) -> tuple[bytes, str | None]:
    """The key's first request, and its answer if it has one. Other uses wait for the commit."""
    (row,) = transaction.rows(
        """INSERT INTO stored_answers (credential_id, key, request)
           VALUES (%(by)s, %(key)s, %(request)s)
           ON CONFLICT (credential_id, key) DO UPDATE SET key = excluded.key
           RETURNING request, answer""",
        {"by": credential_id, "key": key, "request": request},
    )
    return row[0], row[1]


def save(transaction: Session, credential_id: str, key: bytes, answer: str) -> None:
    transaction.rows(
        """UPDATE stored_answers SET answer = %(answer)s
           WHERE (credential_id, key) = (%(by)s, %(key)s)""",
        {"by": credential_id, "key": key, "answer": answer},
    )


def prune(db: Session) -> None:
    db.rows(
        """DELETE FROM stored_answers WHERE (credential_id, key) IN (
               SELECT credential_id, key FROM stored_answers
               WHERE created_at < now() - interval '7 days' LIMIT 20000)"""
    )
