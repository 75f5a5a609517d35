"""The processes that the API's audits run in, so that a long one delays no move.

Not a `ProcessPoolExecutor`: its pipes block under gevent, and it outlives a killed server.
These end when their input closes.
"""

import pickle
import queue
import subprocess
import sys
import threading
from collections import defaultdict

from overtrick.aliases import Json
from overtrick.app.errors import Problem
from overtrick.notation.history import Supplied, Unreadable

_PROCESSES = 4
_QUEUE_SECONDS = 10


class AuditPool:
    def __init__(self) -> None:
        # Last in, first out, so a second process is started only when two audits overlap.
        self._idle: queue.LifoQueue[subprocess.Popen[bytes] | None] = queue.LifoQueue()
        self._turns: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
        for _ in range(_PROCESSES):
            self._idle.put(None)

    def audit(
        self, tenant_id: int, body: bytes, jwks: Json, supplied: Supplied
    ) -> bytes | Unreadable:
        """The verdict as JSON, or why there is none. A tenant's audits run one at a time."""
        own = self._turns[tenant_id]
        if not own.acquire(timeout=_QUEUE_SECONDS):
            raise Problem("rate-limited", "Too many of your audits are under way; try again.")
        try:
            return self._run(body, jwks, supplied)
        finally:
            own.release()

    def _run(self, *request: object) -> bytes | Unreadable:
        try:
            process = self._idle.get(timeout=_QUEUE_SECONDS)
        except queue.Empty:
            raise Problem("rate-limited", "Too many audits are under way; try again.") from None
        try:
            if process is None or process.poll() is not None:
                command = [sys.executable, "-P", "-m", "overtrick.audit.process"]
                process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            assert process.stdin and process.stdout
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            verdict: bytes | Unreadable = pickle.load(process.stdout)
        except BaseException:
            if process:
                process.kill()
                process.wait()
            raise
        finally:
            self._idle.put(process)
        return verdict
