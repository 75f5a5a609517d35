"""How much of a process one credential may take."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from gevent.lock import Semaphore

from overtrick.app.access import Caller
from overtrick.app.errors import Problem

_MOST_BUCKETS = 100_000
_AT_ONCE_A_KEY, _AT_ONCE_A_TOKEN = 16, 4
_QUEUE_SECONDS = 10


class Limits:
    def __init__(self, per_second: int) -> None:
        self._rate = per_second
        self._full_at: dict[str, float] = {}
        self._under_way: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()

    def spend(self, caller: Caller) -> None:
        """A bucket holds one second's worth, and is known by when it will be full again."""
        now = time.monotonic()
        full_at = max(now, self._full_at.get(caller.id, now))
        if (full_at - now) * self._rate > self._rate - 1:
            detail = f"A credential may make {self._rate} requests a second; slow down."
            raise Problem("rate-limited", detail)
        if len(self._full_at) >= _MOST_BUCKETS:
            self._full_at = {id_: at for id_, at in self._full_at.items() if at > now}
        self._full_at[caller.id] = full_at + 1 / self._rate

    @contextmanager
    def under_way(self, caller: Caller) -> Iterator[None]:
        """A credential's requests queue behind its own, and not in front of everyone else's."""
        width = _AT_ONCE_A_TOKEN if caller.game_id else _AT_ONCE_A_KEY
        places = self._under_way.setdefault(caller.id, Semaphore(width))
        if not places.acquire(timeout=_QUEUE_SECONDS):
            raise Problem("rate-limited", "This credential has too many requests under way.")
        try:
            yield
        finally:
            places.release()
