"""Keeps long computations from stalling the other requests in a process, which share one thread."""

import time

_SLICE_SECONDS = 0.002
_last_breath = 0.0


def breathe() -> None:
    """Call it often. Every few milliseconds, it lets all that is ready run."""
    global _last_breath
    if time.monotonic() - _last_breath > _SLICE_SECONDS:
        # With gevent, a sleep of zero would not look at the sockets.
        time.sleep(0.0001)
        _last_breath = time.monotonic()
