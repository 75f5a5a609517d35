"""Which other origins' pages a browser lets call the API."""

import re

from flask import Flask, Response
from flask_cors import CORS

_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")


def allow_origins(app: Flask, setting: str) -> None:
    origins = [_as_a_browser_writes_it(each) for each in setting.replace(",", " ").split()]
    if not origins:
        return
    CORS(
        app,
        origins="*" if "*" in origins else [re.compile(re.escape(o) + r"\Z") for o in origins],
        methods=["GET", "POST", "PUT", "DELETE"],
        # With Date, a client can correct for its own clock.
        expose_headers=["Date", "ETag", "Location", "Retry-After", "X-Request-Id"],
        max_age=7200,
        send_wildcard=True,
        vary_header=False,
    )
    app.after_request(_vary_by_origin)


def _as_a_browser_writes_it(origin: str) -> str:
    return _DEFAULT_PORT.sub(r"\1\2", origin.lower())


def _vary_by_origin(response: Response) -> Response:
    """On every answer, or a cache could give one origin what was meant for another, or for none."""
    response.vary.add("Origin")
    return response
