"""JSON answers and problem documents."""

from typing import Any

import orjson
from flask import Response

from overtrick.tables.problems import Problem

PROBLEM_TYPE = "application/problem+json"


def json_response(body: Any, status: int = 200, media_type: str = "application/json") -> Response:
    return Response(orjson.dumps(body), status, content_type=media_type)


def no_content() -> Response:
    response = Response(status=204)
    del response.headers["Content-Type"]
    return response


def problem_response(problem: Problem) -> Response:
    response = json_response(problem.document(), problem.status, PROBLEM_TYPE)
    if problem.status in (429, 503):
        response.headers["Retry-After"] = "1"
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
