"""HTTP, with retries wherever a second copy of the request can do no harm."""

import json
import random
import time
from collections.abc import Mapping
from typing import Any

import urllib3

_TRY_AGAIN = (429, 502, 503, 504)


class Problem(Exception):
    """The server's problem document. `code` is stable, and `detail` can be shown to a player."""

    def __init__(self, status: int, document: Mapping[str, Any]) -> None:
        self.status, self.document = status, document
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
        self._url, self._retry_seconds, self._timeout = url.rstrip("/"), retry_seconds, timeout
        self._authorization = f"Bearer {credential}"
        self._pool = urllib3.PoolManager(retries=False, maxsize=8)

    def close(self) -> None:
        self._pool.clear()

    def send(
        self, method: str, path: str, body: Any, key: str | None, repeatable: bool, wait: float = 0
    ) -> Any:
        headers = {"Authorization": self._authorization}
        if key is not None:
            headers["Idempotency-Key"] = key
        if body is not None and not isinstance(body, bytes):
            headers["Content-Type"], body = "application/json", json.dumps(body).encode()
        give_up, pause = None, 0.05
        while True:
            failure: Exception
            try:
                response = self._pool.request(
                    method, self._url + path, body, headers=headers, timeout=self._timeout + wait
                )
            except urllib3.exceptions.HTTPError as error:
                failure, asked, may_retry = Unreachable(str(error), key), 0.0, repeatable
            else:
                if response.status < 300:
                    return _content(response)
                document = _content(response)
                failure = Problem(response.status, document if isinstance(document, dict) else {})
                retry_after = response.headers.get("Retry-After", "")
                asked = float(retry_after) if retry_after.isdigit() else 0.0
                # A 429 was turned away before anything was done.
                may_retry = response.status == 429 or (repeatable and response.status in _TRY_AGAIN)
            give_up = give_up or time.monotonic() + self._retry_seconds
            delay, pause = max(asked, pause * random.uniform(0.5, 1.5)), min(2 * pause, 2)
            if not may_retry or time.monotonic() + delay > give_up:
                raise failure
            time.sleep(delay)


def _content(response: urllib3.BaseHTTPResponse) -> Any:
    if "json" in response.headers.get("Content-Type", ""):
        return response.json()
    return response.data.decode(errors="replace") or None
