"""The Flask app."""

import re
from collections.abc import Callable

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed
from werkzeug.routing import PathConverter

from overtrick.api.dispatch import Dispatcher
from overtrick.api.middleware import Middleware
from overtrick.api.operations import Operation
from overtrick.api.responses import problem_response
from overtrick.api.routes import OPERATIONS
from overtrick.tables.problems import Problem
from overtrick.tables.service import Service


class _AnyText(PathConverter):
    """A player's id is the platform's own, and may hold slashes."""

    regex = r"[\s\S]+"
    part_isolating = False


def create_app(service: Service) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.url_map.merge_slashes = False
    app.url_map.converters["text"] = _AnyText
    dispatch = Dispatcher(service)
    for operation in OPERATIONS:
        rule = re.sub(r"\{(\w+)\}", r"<\1>", operation.path).replace("<player>", "<text:player>")
        app.add_url_rule(rule, operation.id, _view(dispatch, operation), methods=[operation.method])
    app.register_error_handler(HTTPException, _not_routed)
    app.wsgi_app = Middleware(app.wsgi_app, service.settings.cors_origins)  # type: ignore[method-assign]
    return app


def _view(dispatch: Dispatcher, operation: Operation) -> Callable[..., Response]:
    return lambda **path: dispatch(operation, request.environ, path)


def _not_routed(error: HTTPException) -> Response:
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        response = problem_response(Problem("method-not-allowed", f"This route takes {allowed}."))
        response.headers["Allow"] = allowed
        return response
    if error.code == 404:
        return problem_response(Problem("not-found", "There is no such route; see /docs."))
    code = "internal-error" if error.code == 500 else "malformed-request"
    return problem_response(Problem(code, "The request could not be handled."))
