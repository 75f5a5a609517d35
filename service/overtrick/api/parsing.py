"""Reading a request's path, query, headers and body, within limits."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl

import gevent
import orjson
from marshmallow import Schema, ValidationError

from overtrick.api.operations import Json, Operation
from overtrick.api.schemas.fields import MAX_TEXT
from overtrick.tables.problems import Problem, invalid, no_such

BODY_SECONDS = 30
_UUID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_THING_OF = {"id": "game", "token_id": "token", "webhook_id": "webhook", "delivery_id": "delivery"}
_MOST_ERRORS = 20


@cache
def _instance(schema: type[Schema]) -> Schema:
    return schema()


def _load(schema: type[Schema], data: Any) -> Json:
    try:
        loaded: Json = _instance(schema).load(data)
    except ValidationError as error:
        errors = dict(islice(_by_field("", error.messages), _MOST_ERRORS))
        detail = " ".join(f"{field}: {messages[0]}" for field, messages in errors.items())
        raise Problem("invalid-request", detail, errors=errors) from None
    return loaded


def _by_field(path: str, messages: Any) -> Iterator[tuple[str, list[str]]]:
    if isinstance(messages, dict):
        for name, inner in messages.items():
            step = "" if name == "_schema" else f".{str(name)[:64]}"
            yield from _by_field(path + step, inner)
    else:
        yield path[1:] or "body", messages


def path_values(raw: dict[str, str]) -> Json:
    values: Json = {}
    for name, text in raw.items():
        if name in _THING_OF:
            values[name] = text.lower()
            if not _UUID.fullmatch(values[name]):
                raise no_such(_THING_OF[name])
        elif name == "player":
            if len(text) > MAX_TEXT or "\0" in text:
                raise invalid(name, f"A player's id has at most {MAX_TEXT} characters, and no NUL.")
            values[name] = text
        elif re.fullmatch("[0-9]{1,9}", text):
            values[name] = int(text)
        else:
            raise no_such(name)
    return values


def query(operation: Operation, environ: Json) -> Json:
    raw = environ.get("QUERY_STRING", "").encode("latin-1").decode(errors="replace")
    if not raw and not _instance(operation.query).fields:
        return {}
    given: dict[str, str] = {}
    for name, value in parse_qsl(raw, keep_blank_values=True):
        if name in given:
            raise invalid(name[:64], "A parameter may be given only once.")
        given[name] = value
    return _load(operation.query, given)


def idempotency_key(environ: Json) -> str | None:
    key: str | None = environ.get("HTTP_IDEMPOTENCY_KEY")
    if key is None:
        return None
    if len(key) > 1 and key[0] == key[-1] == '"':
        key = re.sub(r'\\(["\\])', r"\1", key[1:-1])
    if not 0 < len(key) <= MAX_TEXT:
        raise invalid("Idempotency-Key", f"An Idempotency-Key has 1 to {MAX_TEXT} characters.")
    return key


def raw_body(environ: Json, limit: int) -> bytes:
    declared = int(environ.get("CONTENT_LENGTH") or 0)
    if declared > limit:
        raise _too_large(limit)
    if not declared and "HTTP_TRANSFER_ENCODING" not in environ:
        return b""
    slow = Problem("request-timeout", f"The body must arrive within {BODY_SECONDS} seconds.")
    try:
        with gevent.Timeout(BODY_SECONDS, slow):
            body: bytes = environ["wsgi.input"].read(declared or limit + 1)
    except OSError:
        raise Problem("malformed-request", "The body could not be read to its end.") from None
    if len(body) > limit:
        raise _too_large(limit)
    if len(body) < declared:
        raise Problem("malformed-request", "The body is shorter than its Content-Length.")
    return body


def _too_large(limit: int) -> Problem:
    return Problem("body-too-large", f"The body may have at most {limit:,} bytes here.")


def json_body(operation: Operation, schema: type[Schema], environ: Json) -> Json:
    raw = raw_body(environ, operation.max_body)
    media_type = environ.get("CONTENT_TYPE", "").partition(";")[0].strip().lower()
    if not raw:
        needed = any(field.required for field in _instance(schema).fields.values())
        # Nothing is created from a body that was announced and then lost.
        if needed or (media_type and operation.status == 201):
            raise Problem("malformed-json", "The body is empty; send a JSON object.")
        return {}
    if (
        media_type != "application/json"
        or environ.get("HTTP_CONTENT_ENCODING", "identity") != "identity"
    ):
        detail = "Send uncompressed JSON, with 'Content-Type: application/json'."
        raise Problem("unsupported-media-type", detail)
    try:
        document = orjson.loads(raw.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise Problem("malformed-json", f"The body is not JSON: {error}.") from None
    if not isinstance(document, dict):
        raise invalid("body", "The body must be a JSON object.")
    return _load(schema, document)
