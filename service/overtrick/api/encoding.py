"""Gzip for large answers, and caching for those that rarely change."""

import gzip
import hashlib
from functools import lru_cache

import gevent
from flask import Response, request

_GZIP_FROM = 4096
"""Bytes. A game or a command's answer is smaller, and fits in a few packets as it is."""
_IN_A_THREAD_FROM = 2**16
CACHE_SECONDS = 300


def cacheable(body: bytes, media_type: str, seconds: int = CACHE_SECONDS) -> Response:
    response = Response(body, mimetype=media_type)
    response.cache_control.public = True
    response.cache_control.max_age = seconds
    response.set_etag(_etag(body), weak=True)
    response.make_conditional(request)
    return response


@lru_cache(maxsize=64)
def _etag(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:32]


def gzip_if_large(response: Response) -> None:
    if (response.content_length or 0) >= _GZIP_FROM and response.status_code == 200:
        response.vary.add("Accept-Encoding")
        if request.accept_encodings["gzip"]:
            compress = _compress_once if "ETag" in response.headers else _compress
            response.set_data(compress(response.get_data()))
            response.content_encoding = "gzip"


def _compress(body: bytes) -> bytes:
    if len(body) < _IN_A_THREAD_FROM:
        return gzip.compress(body, 1)
    return bytes(gevent.get_hub().threadpool.apply(gzip.compress, (body, 3)))


_compress_once = lru_cache(maxsize=64)(_compress)
