"""HTTP, with retries wherever a second copy of the request can do no harm."""

import json
import random
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any

import urllib3

_TRY_AGAIN = (429, 502, 503, 504)
_SILENCE_SECONDS = 35
"""Two heartbeats. A stream that is silent for longer is opened again."""


class Problem(Exception):
    """The server's problem document. `code` is stable, and `detail` can be shown to a player."""

    def __init__(self, status: int, document: Mapping[str, Any]) -> None:
        self.status = status
        self.document = document
        self.code: str = document.get("code", "unknown")
        self.detail: str = document.get("detail", f"The server answered {status}.")
        self.errors: dict[str, list[str]] = document.get("errors", {})
        super().__init__(f"{self.code}: {self.detail}")


class Unreachable(Exception):
    """No answer came, so a command may or may not have been made. Send it again with its key."""

    def __init__(self, cause: str, idempotency_key: str | None) -> None:
        super().__init__(cause)
        self.idempotency_key = idempotency_key


class Transport:
    def __init__(self, url: str, credential: str, retry_seconds: float, timeout: float) -> None:
        self._url = url.rstrip("/")
        self._retry_seconds = retry_seconds
        self._timeout = timeout
        self._authorization = f"Bearer {credential}"
        self._pool = urllib3.PoolManager(retries=False, maxsize=8)

    def close(self) -> None:
        self._pool.clear()

    def send(
        self, method: str, path: str, body: Any, key: str | None, repeatable: bool, wait: float = 0
    ) -> Any:
        headers = {"Accept-Encoding": "gzip"} | ({} if key is None else {"Idempotency-Key": key})
        if body is not None and not isinstance(body, bytes):
            headers["Content-Type"] = "application/json"
            body = json.dumps(body).encode()
        timeout = self._timeout + wait
        response = self._open(method, path, headers, repeatable, body=body, timeout=timeout)
        if re.search("[/+]json", response.headers.get("Content-Type", "")) and response.data:
            return response.json()
        return response.data.decode(errors="replace") or None

    def stream(self, path: str) -> Iterator[tuple[str, Any]]:
        """The type and data of each Server-Sent Event, until the stream closes or breaks."""
        timeout = urllib3.Timeout(self._timeout, read=self._timeout + _SILENCE_SECONDS)
        response = self._open("GET", path, {}, True, preload_content=False, timeout=timeout)
        unread = b""
        try:
            while more := response.read1(2**16):
                *messages, unread = (unread + more).split(b"\n\n")
                for message in messages:
                    fields = dict(line.partition(b": ")[::2] for line in message.split(b"\n"))
                    if b"data" in fields:
                        yield fields[b"event"].decode(), json.loads(fields[b"data"])
        except urllib3.exceptions.HTTPError:
            return
        finally:
            response.close()

    def _open(
        self, method: str, path: str, headers: dict[str, str], repeatable: bool, **options: Any
    ) -> urllib3.BaseHTTPResponse:
        headers["Authorization"] = self._authorization
        give_up = None
        pause = 0.05
        while True:
            failure: Exception
            try:
                response = self._pool.request(method, self._url + path, headers=headers, **options)
                if response.status < 300:
                    return response
                failure = Problem(response.status, _problem_document(response.data))
            except urllib3.exceptions.HTTPError as error:
                failure = Unreachable(str(error), headers.get("Idempotency-Key"))
                asked = 0.0
                may_retry = repeatable
            else:
                retry_after = response.headers.get("Retry-After", "")
                asked = float(retry_after) if retry_after.isdigit() else 0.0
                # A 429 was turned away before anything was done.
                may_retry = response.status == 429 or (repeatable and response.status in _TRY_AGAIN)
            give_up = give_up or time.monotonic() + self._retry_seconds
            delay = max(asked, pause * random.uniform(0.5, 1.5))
            pause = min(2 * pause, 2)
            if not may_retry or time.monotonic() + delay > give_up:
                raise failure
            time.sleep(delay)


def _problem_document(body: bytes) -> Mapping[str, Any]:
    """A proxy's error may be anything, whatever type it claims."""
    try:
        document = json.loads(body)
    except ValueError:
        return {}
    return document if isinstance(document, dict) else {}
