"""JSON answers and problem documents."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import orjson
from flask import Response

from overtrick.tables.problems import Problem

PROBLEM_TYPE = "application/problem+json"
_STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}

Reply = WSGIApplication
"""Flask's `Response` is one too."""


def json_response(
    body: Any, status: int, *headers: tuple[str, str], media_type: str = "application/json"
) -> Reply:
    content = orjson.dumps(body)
    sent = [("Content-Type", media_type), ("Content-Length", str(len(content))), *headers]

    def reply(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start_response(_STATUS_LINES[status], sent)
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [content]

    return reply


def no_content() -> Response:
    response = Response(status=204)
    del response.headers["Content-Type"]
    return response


def problem_response(problem: Problem, *headers: tuple[str, str]) -> Reply:
    if problem.status in (429, 503):
        headers += (("Retry-After", "1"),)
    if problem.status == 401:
        headers += (("WWW-Authenticate", "Bearer"),)
    return json_response(problem.document(), problem.status, *headers, media_type=PROBLEM_TYPE)
