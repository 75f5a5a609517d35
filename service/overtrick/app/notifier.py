"""Tells this process and the others that something has changed, and runs background loops.

A notification only says where to look, and may be lost. Whoever waits for one also looks now and
then, so that only delays it.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable

from overtrick.postgres import notifications
from overtrick.postgres.database import Database, Unavailable
from overtrick.telemetry import logs

DUE_WORK, WEBHOOKS, CREDENTIALS = "due-work", "webhooks", "credentials"
LISTENING = "listening"
"""Woken when notifications begin to arrive again, since some may have been missed."""
_TOPICS_A_NOTIFICATION = 150
_GATHER_SECONDS_A_TOPIC, _MOST_GATHER_SECONDS = 0.005, 0.02


class Notifier:
    def __init__(self, db: Database, listen_url: str) -> None:
        self.closed, self.listening = threading.Event(), False
        self.on_game: Callable[[str, int], None] = lambda game_id, seq: None
        """Called when another process has appended to a game, with the game's last seq."""
        self._db, self._listen_url = db, listen_url
        self._origin = secrets.token_hex(8)
        self._loops: list[tuple[tuple[str, ...], threading.Event]] = []
        self._outgoing: dict[str, int] = {}
        self._to_send = threading.Event()
        self.repeat(self._send, 0)
        self.repeat(self._listen, 0)

    def publish(self, topic: str) -> None:
        self.wake(topic)
        self.publish_game(topic, 0)

    def publish_game(self, game_id: str, seq: int) -> None:
        """Call it after the commit: NOTIFY inside a transaction would serialise all commits."""
        self._outgoing[game_id] = seq
        if not self._to_send.is_set():
            self._to_send.set()

    def wake(self, topic: str) -> None:
        """In this process only."""
        for topics, woken in self._loops:
            if topic in topics:
                woken.set()

    def close(self) -> None:
        self.closed.set()
        self._to_send.set()
        for _, woken in self._loops:
            woken.set()

    def repeat(
        self,
        step: Callable[[], bool | None],
        seconds: float,
        *topics: str,
        last: Callable[[], None] = lambda: None,
    ) -> threading.Thread:
        """Runs `step` in a thread every `seconds`, and when a topic is woken; on closing, `last`.

        A step runs again at once if it returns true.
        """
        self._loops.append((topics, woken := threading.Event()))

        def loop() -> None:
            while not self.closed.is_set():
                try:
                    if not step() and seconds and woken.wait(seconds):
                        woken.clear()
                except Exception as error:
                    if not isinstance(error, Unavailable):
                        logs.failure("background work failed", error)
                    self.closed.wait(0.5)
            last()

        thread = threading.Thread(target=loop, daemon=True)
        thread.start()
        return thread

    def _send(self) -> None:
        self._to_send.wait()
        self._to_send.clear()
        popped = [self._outgoing.popitem() for _ in range(len(self._outgoing))]
        topics = [f"{topic}:{seq}" if seq else topic for topic, seq in popped]
        for start in range(0, len(topics), _TOPICS_A_NOTIFICATION):
            some = topics[start : start + _TOPICS_A_NOTIFICATION]
            notifications.notify(self._db, " ".join([self._origin, *some]))
        # A quiet server sends each at once. A busy one gathers them, to send fewer.
        time.sleep(min(_GATHER_SECONDS_A_TOPIC * len(topics), _MOST_GATHER_SECONDS))

    def _listen(self) -> None:
        try:
            for payload in notifications.listen(self._listen_url, self.closed.is_set):
                origin, *topics = payload.split(" ")
                if not origin:
                    self.listening = True
                    self.wake(LISTENING)
                for topic in topics if origin != self._origin else ():
                    game_id, _, seq = topic.partition(":")
                    if seq:
                        self.on_game(game_id, int(seq))
                    else:
                        self.wake(topic)
        except notifications.CannotListen:
            logs.emit(logging.WARNING, "polling: behind a pooler, set OVERTRICK_LISTEN_URL")
            self.closed.wait()
        finally:
            if self.listening and not self.closed.is_set():
                # This connection is the first to learn of a restart; the pool's are dead too.
                self._db.drop_connections()
            self.listening = False
