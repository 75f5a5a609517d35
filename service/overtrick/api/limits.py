"""How much of a process a caller may take: requests, turns at the processor, and memory.

Tokens are counted by their seat, and everything by its tenant too, which no number of tokens lifts.
"""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

import gevent
from gevent.lock import Semaphore

from overtrick.app.access import Caller
from overtrick.app.errors import Problem

_MOST_BUCKETS = 100_000
_AT_ONCE_A_TENANT, _AT_ONCE_A_KEY, _AT_ONCE_A_SEAT = 32, 16, 4
_QUEUE_SECONDS = 10
_COMPANY_SECONDS = 2
"""For this long after a request, other tenants take turns with its tenant."""
_SECONDS_A_BYTE = 1 / 10e6
_MIB = 2**20
_BYTES_A_TENANT, _BYTES_A_KEY, _BYTES_A_SEAT = 96 * _MIB, 64 * _MIB, 4 * _MIB
LARGE = 2**16
"""Bytes. A smaller body or answer costs no more than its connection does."""


def _holder(caller: Caller) -> Hashable:
    """A game's spectators count as one more seat."""
    return (caller.game_id, caller.seat) if caller.game_id else caller.id


class Limits:
    def __init__(self, per_second: int) -> None:
        self._rate = per_second
        self._full_at: dict[str, float] = {}
        self._queues: dict[Hashable, Semaphore] = {}
        self._latest, self._another_at = (0, 0.0), float("-inf")
        self._next_turn_at: dict[int, float] = {}
        self._bytes: Counter[Hashable] = Counter()

    @contextmanager
    def under_way(self, caller: Caller) -> Iterator[None]:
        """A caller's requests queue behind its own, and not in front of everyone else's."""
        own = self._enter(_holder(caller), _AT_ONCE_A_SEAT if caller.game_id else _AT_ONCE_A_KEY)
        try:
            self._take_turn(caller)
            self._spend(caller)
            tenants = self._enter(caller.tenant_id, _AT_ONCE_A_TENANT)
            try:
                yield
            finally:
                tenants.release()
        finally:
            own.release()

    def _take_turn(self, caller: Caller) -> None:
        """In company, a tenant starts one piece of work in each pass of the event loop."""
        tenant, now = caller.tenant_id, time.monotonic()
        if self._latest[0] not in (0, tenant):
            self._another_at = self._latest[1]
        self._latest = tenant, now
        if now - self._another_at < _COMPANY_SECONDS:
            turns = self._enter(("turns", tenant), 1)
            try:
                gevent.sleep(max(1e-6, self._next_turn_at.pop(tenant, 0) - time.monotonic()))
            finally:
                turns.release()

    def charge(self, caller: Caller, size: int) -> None:
        """A large answer took long to make, so its tenant's next turn comes later."""
        now = time.monotonic()
        since = max(now, min(now + 1, self._next_turn_at.get(caller.tenant_id, now)))
        self._next_turn_at[caller.tenant_id] = since + size * _SECONDS_A_BYTE

    def give_way(self, caller: Caller, size: int, began: float) -> None:
        """Between the parts of a download, while other requests are coming in."""
        if began < self._latest[1] > time.monotonic() - _COMPANY_SECONDS:
            turns = self._enter(("downloads", caller.tenant_id), 1)
            try:
                gevent.sleep(size * _SECONDS_A_BYTE)
            finally:
                turns.release()
        gevent.sleep(0)

    def hold(self, caller: Caller, size: int) -> Callable[[], None]:
        """Memory for a body or an answer that is on its way. Call what it returns to free it."""
        own = _BYTES_A_SEAT if caller.game_id else _BYTES_A_KEY
        budgets = {_holder(caller): own, caller.tenant_id: _BYTES_A_TENANT}
        if any(0 < self._bytes[who] > most - size for who, most in budgets.items()):
            raise Problem("rate-limited", "Too many large bodies and answers are on their way.")
        held = Counter(dict.fromkeys(budgets, size))
        self._bytes.update(held)

        def free() -> None:
            self._bytes -= held

        return free

    def _enter(self, queue: Hashable, width: int) -> Semaphore:
        places = self._queues.get(queue)
        if places is None:
            if len(self._queues) >= _MOST_BUCKETS:
                # Those in use are simply started afresh.
                self._queues.clear()
            places = self._queues[queue] = Semaphore(width)
        if not places.acquire(timeout=_QUEUE_SECONDS):
            raise Problem("rate-limited", "Too many of your requests are under way.")
        return places

    def _spend(self, caller: Caller) -> None:
        """A bucket holds one second's worth, and is known by when it will be full again."""
        now = time.monotonic()
        full_at = max(now, self._full_at.get(caller.id, now))
        if (full_at - now) * self._rate > self._rate - 1:
            detail = f"A credential may make {self._rate} requests a second; slow down."
            raise Problem("rate-limited", detail)
        if len(self._full_at) >= _MOST_BUCKETS:
            self._full_at = {id_: at for id_, at in self._full_at.items() if at > now}
        self._full_at[caller.id] = full_at + 1 / self._rate
