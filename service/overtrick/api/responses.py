"""JSON answers, and every error as a problem document."""

from typing import Any

import orjson
from flask import Response, g
from flask.json.provider import JSONProvider
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from overtrick.app.errors import Problem, invalid
from overtrick.app.repository import ArchivedGame, UnreadableGame
from overtrick.app.service import Unavailable, UnstorableText
from overtrick.app.signer import WrongKey
from overtrick.rules.variants import InvalidSetup, NewerFormat
from overtrick.telemetry import logs

PROBLEM_TYPE = "application/problem+json"


class OrjsonProvider(JSONProvider):
    def response(self, *args: Any, **kwargs: Any) -> Response:
        return Response(orjson.dumps(args[0]), content_type="application/json")


def no_content() -> Response:
    response = Response(status=204)
    del response.headers["Content-Type"]
    return response


def answer_error(error: Exception) -> Response:
    problem = _as_problem(error)
    response = Response(orjson.dumps(problem.document()), problem.status, content_type=PROBLEM_TYPE)
    if problem.status in (429, 503):
        response.headers["Retry-After"] = "1"
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, MethodNotAllowed):
        response.allow.update(sorted(error.valid_methods or ()))
    return response


def _as_problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case InvalidSetup():
            return invalid(error.field, str(error))
        case WrongKey():
            return Problem("unavailable", f"This server must not sign results: {error}.")
        case UnstorableText():
            return invalid(
                "body", "The database's encoding is not UTF8, and lacks a character here."
            )
        case Unavailable():
            advice = "Try again, with the same Idempotency-Key if you had one."
            return Problem("unavailable", f"The database is away. {advice}")
        case ArchivedGame():
            return Problem("archived", "Only its result is here. The operator has its bundle.")
        case UnreadableGame() | NewerFormat():
            return Problem("unavailable", f"This server cannot read the game: {error}.")
        case MethodNotAllowed():
            allowed = ", ".join(sorted(error.valid_methods or ()))
            return Problem("method-not-allowed", f"This route takes {allowed}.")
        case NotFound():
            return Problem("not-found", "There is no such route; see /docs.")
        case HTTPException():
            return Problem("malformed-request", "The request could not be handled.")
    logs.failure("request failed", error, request_id=g.request_id)
    return Problem("internal-error", "Something went wrong on our side.")
