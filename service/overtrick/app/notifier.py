"""Wakes whoever waits on a topic (a game, a credential, or work), in this process and the others.

A notification may be lost. The sweep reads the database for what waiters have missed, so that only
delays them.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable

from overtrick.postgres import credentials, games, notifications
from overtrick.postgres.database import Database, Unavailable
from overtrick.telemetry import logs

DUE_WORK, WEBHOOKS = "due-work", "webhooks"
_SWEEP_SECONDS = 2.0
_POLL_SECONDS = 0.25
_TOPICS_A_NOTIFICATION = 200


class Waiter:
    """Holds no connection. `seq` is the last event that it has read."""

    __slots__ = ("credential_id", "seq", "topic", "woken")

    def __init__(self, topic: str, credential_id: str | None = None, seq: int = 0) -> None:
        self.topic, self.credential_id, self.seq = topic, credential_id, seq
        self.woken = threading.Event()

    def wait(self, seconds: float) -> bool:
        """Whether it was woken. Look at the database after this returns, never before."""
        woken = self.woken.wait(seconds)
        if woken:
            self.woken.clear()
        return woken


class Notifier:
    def __init__(self, db: Database, listen_url: str) -> None:
        self.closed = threading.Event()
        self._db, self._listen_url = db, listen_url
        self._origin = secrets.token_hex(8)
        self._waiters: dict[str, set[Waiter]] = {}
        self._readers: set[Waiter] = set()
        self._lock = threading.Lock()
        self._outgoing: set[str] = set()
        self._to_send = threading.Event()
        self._listening = False
        for loop in (self._send, self._listen, self._sweep):
            self.repeat(loop, 0)

    def add(self, waiter: Waiter) -> None:
        with self._lock:
            if waiter.credential_id:
                self._readers.add(waiter)
            for topic in filter(None, (waiter.topic, waiter.credential_id)):
                self._waiters.setdefault(topic, set()).add(waiter)

    def remove(self, waiter: Waiter) -> None:
        with self._lock:
            self._readers.discard(waiter)
            for topic in filter(None, (waiter.topic, waiter.credential_id)):
                self._waiters[topic].discard(waiter)
                if not self._waiters[topic]:
                    del self._waiters[topic]

    def waiting(self, topic: str) -> int:
        return len(self._waiters.get(topic, ()))

    @property
    def readers(self) -> int:
        return len(self._readers)

    def publish(self, topic: str) -> None:
        """Call it after the commit: NOTIFY inside a transaction would serialise all commits."""
        self.wake(topic)
        self._outgoing.add(topic)
        if not self._to_send.is_set():
            self._to_send.set()

    def close(self) -> None:
        self.closed.set()
        self._to_send.set()
        for topic in list(self._waiters):
            self.wake(topic)

    def wake(self, topic: str) -> None:
        """In this process only."""
        for waiter in list(self._waiters.get(topic, ())):
            waiter.woken.set()

    def repeat(
        self, step: Callable[[], bool | None], seconds: float, topic: str = ""
    ) -> threading.Thread:
        """Runs `step` in a thread until closing: every `seconds`, and when the topic is woken.

        It runs again at once if it returns true.
        """

        def loop() -> None:
            self.add(waiter := Waiter(topic or "closing"))
            while not self.closed.is_set():
                try:
                    if not step() and seconds:
                        waiter.wait(seconds)
                except Exception as error:
                    if not isinstance(error, Unavailable):
                        logs.failure("background work failed", error)
                    self.closed.wait(0.5)

        thread = threading.Thread(target=loop, daemon=True)
        thread.start()
        return thread

    def _send(self) -> None:
        self._to_send.wait()
        self._to_send.clear()
        topics = [self._outgoing.pop() for _ in range(len(self._outgoing))]
        for start in range(0, len(topics), _TOPICS_A_NOTIFICATION):
            some = topics[start : start + _TOPICS_A_NOTIFICATION]
            notifications.notify(self._db, " ".join([self._origin, *some]))
        # A quiet server sends each at once. A busy one gathers them, to send fewer.
        if len(topics) > 1:
            time.sleep(min(0.05, 0.005 * (len(topics) - 1)))

    def _listen(self) -> None:
        try:
            for payload in notifications.listen(self._listen_url, self.closed.is_set):
                origin, *topics = payload.split(" ")
                if not origin:
                    self._catch_up()
                    self._listening = True
                elif origin != self._origin:
                    for topic in topics:
                        self.wake(topic)
        except notifications.CannotListen:
            logs.emit(logging.WARNING, "polling: behind a pooler, set OVERTRICK_LISTEN_URL")
            self.closed.wait()
        finally:
            if self._listening and not self.closed.is_set():
                # This connection is the first to learn of a restart; the pool's are dead too.
                self._db.drop_connections()
            self._listening = False

    def _sweep(self) -> None:
        if not self.closed.wait(_SWEEP_SECONDS if self._listening else _POLL_SECONDS):
            self._catch_up()

    def _catch_up(self) -> None:
        readers = list(self._readers)
        if not readers:
            return
        seqs = games.last_seqs(self._db, list({waiter.topic for waiter in readers}))
        for waiter in readers:
            if seqs.get(waiter.topic, 0) > waiter.seq:
                waiter.woken.set()
        held = list({waiter.credential_id for waiter in readers if waiter.credential_id})
        for credential_id in credentials.lapsed(self._db, held):
            self.wake(credential_id)
