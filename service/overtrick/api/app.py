"""The Flask app."""

import re
from collections.abc import Iterable
from functools import partial
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed
from werkzeug.routing import PathConverter

from overtrick.api.dispatch import Dispatcher
from overtrick.api.middleware import Middleware
from overtrick.api.operations import Operation
from overtrick.api.responses import Reply, problem_response
from overtrick.api.routes import OPERATIONS
from overtrick.tables.problems import Problem
from overtrick.tables.service import Service


class _AnyText(PathConverter):
    """A player's id is the platform's own, and may hold slashes."""

    regex = r"[\s\S]+"
    part_isolating = False


class _App(Flask):
    def __init__(self, service: Service) -> None:
        super().__init__(__name__, static_folder=None)
        self.url_map.merge_slashes = False
        self.url_map.converters["text"] = _AnyText
        self._dispatch = Dispatcher(service)
        for operation in OPERATIONS:
            rule = re.sub(r"\{(\w+)\}", r"<\1>", operation.path).replace(
                "<player>", "<text:player>"
            )
            view = partial(self._view, operation)
            self.add_url_rule(rule, operation.id, view, methods=[operation.method])
        self.register_error_handler(HTTPException, _not_routed)
        self._commands = {
            each.path.removeprefix("/v1/games/{id}/"): each
            for each in OPERATIONS
            if each.appends and each.method == "POST"
        }

    def _view(self, operation: Operation, **path: str) -> Reply:
        return self._dispatch(operation, request.environ, path)

    def wsgi_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """A command goes straight to the dispatcher: Flask's contexts would add a fifth to it."""
        if environ["REQUEST_METHOD"] == "POST":
            match environ["PATH_INFO"].split("/"):
                case ["", "v1", "games", game_id, name] if name in self._commands:
                    reply = self._dispatch(self._commands[name], environ, {"id": game_id})
                    return reply(environ, start_response)
        return super().wsgi_app(environ, start_response)


def create_app(service: Service) -> Flask:
    app = _App(service)
    app.wsgi_app = Middleware(app.wsgi_app, service.settings.cors_origins)  # type: ignore[method-assign]
    return app


def _not_routed(error: HTTPException) -> Reply:
    if isinstance(error, MethodNotAllowed):
        allowed = ", ".join(sorted(error.valid_methods or ()))
        problem = Problem("method-not-allowed", f"This route takes {allowed}.")
        return problem_response(problem, ("Allow", allowed))
    if error.code == 404:
        return problem_response(Problem("not-found", "There is no such route; see /docs."))
    code = "internal-error" if error.code == 500 else "malformed-request"
    return problem_response(Problem(code, "The request could not be handled."))
