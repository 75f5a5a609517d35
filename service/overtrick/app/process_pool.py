"""Low-priority processes for audits and searches, so that a long one delays no move.

Not a `ProcessPoolExecutor`: its pipes block under gevent, and it outlives a killed server.
These end when their input closes.
"""

import pickle
import queue
import subprocess
import sys
import threading
from collections import defaultdict
from typing import Any

from overtrick.app.errors import Problem

_QUEUE_SECONDS = 10


class ProcessPool:
    def __init__(self, size: int) -> None:
        # Last in, first out, so a second process is started only when two calls overlap.
        self._idle: queue.LifoQueue[subprocess.Popen[bytes] | None] = queue.LifoQueue()
        self._turns: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
        for _ in range(size):
            self._idle.put(None)

    def call_for(self, tenant_id: int, function: str, *arguments: object) -> Any:
        """A tenant's calls run one at a time, which leaves room for other tenants."""
        own = self._turns[tenant_id]
        if not own.acquire(timeout=_QUEUE_SECONDS):
            raise Problem("rate-limited", "Too many of your audits and analyses are under way.")
        try:
            return self.call(function, *arguments)
        finally:
            own.release()

    def call(self, function: str, *arguments: object) -> Any:
        """`function` is named as `module:name`, so that this process need not import it."""
        try:
            process = self._idle.get(timeout=_QUEUE_SECONDS)
        except queue.Empty:
            raise Problem("rate-limited", "Too many audits and analyses are under way.") from None
        try:
            if process is None or process.poll() is not None:
                command = [sys.executable, "-P", "-m", "overtrick.app.child"]
                process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            assert process.stdin and process.stdout
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except BaseException:
            if process:
                process.kill()
                process.wait()
            raise
        finally:
            self._idle.put(process)
