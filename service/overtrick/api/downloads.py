"""Answers of any size, sent a part at a time, so that an unread one holds little memory."""

import time
import zlib
from collections.abc import Iterator

import gevent
from flask import Response, current_app, request

from overtrick.api.limits import Limits
from overtrick.app.access import Caller

_HELD_BYTES = 2**20
"""A part, the rows that it came from, and a compressor."""
_GZIP = 16 + zlib.MAX_WBITS


def download(caller: Caller, parts: Iterator[bytes], media_type: str) -> Response:
    """If a part fails, the connection is cut, so that the answer cannot pass for a whole one."""
    limits: Limits = current_app.extensions["limits"]
    free = limits.hold(caller, _HELD_BYTES)
    paced, is_gzipped = _paced(limits, caller, parts), bool(request.accept_encodings["gzip"])
    response = Response(_gzipped(paced) if is_gzipped else paced, content_type=media_type)
    response.call_on_close(free)
    response.vary.add("Accept-Encoding")
    if is_gzipped:
        response.content_encoding = "gzip"
    return response


def _paced(limits: Limits, caller: Caller, parts: Iterator[bytes]) -> Iterator[bytes]:
    began = time.monotonic()
    for part in parts:
        yield part
        limits.give_way(caller, len(part), began)


def _gzipped(parts: Iterator[bytes]) -> Iterator[bytes]:
    compressor, threads = zlib.compressobj(1, wbits=_GZIP), gevent.get_hub().threadpool
    for part in parts:
        yield threads.apply(compressor.compress, (part,))
    yield compressor.flush()
