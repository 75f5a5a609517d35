"""Locks that let one run of a long command, such as a migration, go on at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from overtrick.postgres.connecting import connect

MIGRATING = int.from_bytes(b"overtrk")
ARCHIVING = int.from_bytes(b"archive")


@contextmanager
def holding(url: str, lock: int) -> Iterator[None]:
    """Waits for the lock. It is held by a transaction, which works behind a pooler too.

    It is polled for, because a concurrent index build would wait for a statement that waits.
    """
    with connect(url) as connection:
        while True:
            with connection.transaction():
                # The transaction is idle for as long as the work takes.
                connection.execute(
                    """SELECT set_config(name, '0', true) FROM pg_settings WHERE name IN
                       ('idle_in_transaction_session_timeout', 'transaction_timeout')"""
                )
                taken = connection.execute(f"SELECT pg_try_advisory_xact_lock({lock:d})")
                if taken.fetchone() == (True,):
                    yield
                    return
            time.sleep(0.1)
