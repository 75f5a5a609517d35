"""Around every request: its id, CORS, the common headers, a log line and a metric."""

import logging
import os
import re
import time
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from overtrick.tables.fairness import breathe
from overtrick.telemetry import logs, metrics

Headers = list[tuple[str, str]]

_REQUEST_ID = re.compile(r"(?!ot[kt]_)[A-Za-z0-9._:-]{1,64}")
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS")
_ALWAYS = [("Cache-Control", "no-store"), ("X-Content-Type-Options", "nosniff")]
_PREFLIGHT = [
    ("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE"),
    (
        "Access-Control-Allow-Headers",
        "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, X-Request-Id",
    ),
    ("Access-Control-Max-Age", "7200"),
]


class Middleware:
    def __init__(self, app: WSGIApplication, cors_origins: tuple[str, ...]) -> None:
        self._app, self._origins = app, cors_origins

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began = time.perf_counter()
        request_id = environ.get("HTTP_X_REQUEST_ID")
        if not request_id or not _REQUEST_ID.fullmatch(request_id):
            request_id = os.urandom(8).hex()
        environ["overtrick.request_id"] = request_id

        def start(status: str, headers: Headers, exc_info: Any = None) -> Any:
            headers += _ALWAYS
            headers.append(("X-Request-Id", request_id))
            if self._origins:
                headers += self._cors(environ)
            _observe(environ, int(status[:3]), time.perf_counter() - began)
            return start_response(status, headers, exc_info)

        return self._app(environ, start)

    def _cors(self, environ: WSGIEnvironment) -> Headers:
        origin, headers = environ.get("HTTP_ORIGIN"), [("Vary", "Origin")]
        if origin and (origin in self._origins or "*" in self._origins):
            headers.append(("Access-Control-Allow-Origin", "*" if "*" in self._origins else origin))
            headers.append(("Access-Control-Expose-Headers", "Retry-After, X-Request-Id"))
            if environ["REQUEST_METHOD"] == "OPTIONS":
                headers += _PREFLIGHT
        return headers


def _observe(environ: WSGIEnvironment, status: int, seconds: float) -> None:
    """Names the operation, never the path or the refusal: they can show a player's id or cards."""
    operation, method = environ.get("overtrick.operation", "none"), environ["REQUEST_METHOD"]
    if "overtrick.waited" not in environ:
        metrics.latency(operation, status).observe(seconds)
    logs.emit(
        logging.INFO,
        "request",
        request_id=environ["overtrick.request_id"],
        method=method if method in _METHODS else "other",
        operation=operation,
        game=environ.get("overtrick.game"),
        status=status,
        ms=round(seconds * 1000, 2),
    )
    if status >= 400 or "HTTP_AUTHORIZATION" not in environ:
        # These can be answered without waiting for anything, so a flood of them would never yield.
        breathe()
