"""LISTEN and NOTIFY. A notification is only ever a hint to look at the database again."""

from collections.abc import Callable, Iterator

import psycopg

from overtrick.postgres.connecting import connect, is_pooled
from overtrick.postgres.database import Session
from overtrick.problems import Unavailable

_CHANNEL = "overtrick"
_WAKE_SECONDS = 5


class CannotListen(Exception):
    """The address leads to a pooler, where LISTEN would be accepted and then hear nothing."""


def notify(db: Session, payload: str) -> None:
    db.rows(f"SELECT pg_notify('{_CHANNEL}', %(payload)s)", {"payload": payload})


def listen(url: str, closed: Callable[[], bool]) -> Iterator[str]:
    """An empty payload once it is listening, then each that arrives."""
    try:
        with connect(url) as connection:
            if is_pooled(connection):
                raise CannotListen
            connection.execute(f"LISTEN {_CHANNEL}")
            yield ""
            while not closed():
                for notification in connection.notifies(timeout=_WAKE_SECONDS):
                    yield notification.payload
    except psycopg.Error as error:
        raise Unavailable(type(error).__name__) from error
