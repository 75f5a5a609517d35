"""A token bucket for each credential, in each process."""

import time

from overtrick.tables.problems import Problem

_MOST_BUCKETS = 100_000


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
