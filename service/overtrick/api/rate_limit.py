"""How much of a process one credential may take."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from gevent.lock import Semaphore

from overtrick.tables.access import Caller
from overtrick.tables.problems import Problem

_MOST_BUCKETS = 100_000
_AT_ONCE_A_KEY, _AT_ONCE_A_TOKEN = 16, 4
_QUEUE_SECONDS = 10


class RateLimit:
    def __init__(self, per_second: int) -> None:
        self._rate = per_second
        self._full_at: dict[str, float] = {}

    def spend(self, credential_id: str) -> None:
        """A bucket holds one second's worth, and is known by when it will be full again."""
        now = time.monotonic()
        full_at = max(now, self._full_at.get(credential_id, now))
        if (full_at - now) * self._rate > self._rate - 1:
            detail = f"A credential may make {self._rate} requests a second; slow down."
            raise Problem("rate-limited", detail)
        if len(self._full_at) >= _MOST_BUCKETS:
            self._full_at = {id_: at for id_, at in self._full_at.items() if at > now}
        self._full_at[credential_id] = full_at + 1 / self._rate


class Lanes:
    """A credential's requests queue behind its own, and not in front of everyone else's."""

    def __init__(self) -> None:
        self._lanes: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()

    @contextmanager
    def entered(self, caller: Caller) -> Iterator[None]:
        lane = self._lanes.get(caller.id)
        if lane is None:
            width = _AT_ONCE_A_TOKEN if caller.game_id else _AT_ONCE_A_KEY
            lane = self._lanes[caller.id] = Semaphore(width)
        if not lane.acquire(timeout=_QUEUE_SECONDS):
            raise Problem("rate-limited", "This credential has too many requests under way.")
        try:
            yield
        finally:
            lane.release()
