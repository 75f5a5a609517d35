"""The Flask app, and what is done around every request: its id, a log line and a metric."""

import logging
import random
import re
import time
from collections.abc import Callable
from typing import Any

from flask import Flask, Request, Response, g, request
from flask_cors import CORS
from werkzeug.routing import PathConverter

from overtrick.api.encoding import gzip_if_large
from overtrick.api.limits import Limits
from overtrick.api.responses import OrjsonProvider, answer_error
from overtrick.api.routes import BLUEPRINTS
from overtrick.app.health import Role
from overtrick.app.service import Service
from overtrick.realtime.fan_out import FanOut
from overtrick.telemetry import logs, metrics

_REQUEST_ID = re.compile(r"(?!ot[kt]_)[A-Za-z0-9._:-]{1,64}")
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS")


class _AnyText(PathConverter):
    """A player's id is the platform's own, and may hold slashes."""

    regex = r"[\s\S]+"
    part_isolating = False


class _App(Flask):
    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No view is async, and Flask would inspect each of them nine times a request."""
        return func


def without_routes() -> Flask:
    app = _App(__name__, static_folder=None)
    app.url_map.merge_slashes = False
    app.url_map.converters["text"] = _AnyText
    return app


def create_app(service: Service) -> Flask:
    app = without_routes()
    app.json = OrjsonProvider(app)
    app.extensions |= {"overtrick": service, "limits": Limits(service.settings.rate_limit)}
    app.extensions["fan_out"] = FanOut(service)
    service.health.vouch_for(Role.API)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    app.before_request(_begin)
    app.after_request(_finish)
    app.register_error_handler(Exception, answer_error)
    if origins := service.settings.cors_origins.replace(",", " ").split():
        CORS(
            app,
            origins="*" if "*" in origins else [re.compile(re.escape(o) + r"\Z") for o in origins],
            methods=["GET", "POST", "PUT", "DELETE"],
            expose_headers=["ETag", "Location", "Retry-After", "X-Request-Id"],
            max_age=7200,
            send_wildcard=True,
        )
    return app


def _begin() -> None:
    given = request.environ.get("HTTP_X_REQUEST_ID", "")
    request_id = given if _REQUEST_ID.fullmatch(given) else f"{random.getrandbits(64):016x}"
    vars(g).update(request_id=request_id, began=time.perf_counter())


def _finish(response: Response) -> Response:
    """Names the operation, never the path or the refusal: they can show a player's id or cards."""
    req: Request = request._get_current_object()  # type: ignore[attr-defined]
    noted, method, status = vars(g), req.method, response.status_code
    seconds = time.perf_counter() - noted["began"]
    operation = (req.endpoint or "none").rpartition(".")[2]
    gzip_if_large(response)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers.add("X-Content-Type-Options", "nosniff")
    response.headers.add("X-Request-Id", noted["request_id"])
    if "waited" not in noted:
        metrics.latency(operation, status).observe(seconds)
    logs.emit(
        logging.INFO,
        "request",
        request_id=noted["request_id"],
        method=method if method in _METHODS else "other",
        operation=operation,
        game=noted.get("game"),
        status=status,
        ms=round(seconds * 1000, 2),
    )
    return response
