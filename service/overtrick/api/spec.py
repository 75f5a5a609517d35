"""Generates openapi.yaml from the operations. Run `make spec` after changing one."""

import inspect
import re
import sys
from typing import Any

import orjson
import yaml
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from apispec.ext.marshmallow.common import resolve_schema_cls
from apispec.utils import deepupdate

from overtrick.api.operations import Json, Operation
from overtrick.api.responses import PROBLEM_TYPE
from overtrick.api.routes import OPERATIONS
from overtrick.api.schemas import platform
from overtrick.api.schemas.events import EVENTS
from overtrick.api.schemas.fields import MAX_TEXT, Ref
from overtrick.api.schemas.queries import NoQuery
from overtrick.tables.problems import CATALOGUE, Problem
from overtrick.tables.sample import sample_answers

_ABOUT = """\
A Spades referee. Send a tenant's API key or a game's token as `Authorization: Bearer ...`.

Requests refuse unknown fields. Later releases may add routes, fields of answers, types of event,
problem codes and reasons for an ending, so clients must ignore what they do not know. Nothing is
removed or renamed within v1.
"""
_TAGS = {
    "games": "Creating games, and reading them as any viewer at any moment.",
    "commands": "A seat's moves, and the running of a table. Each is answered after its commit.",
    "tables": "Tokens, results and erasure.",
    "webhooks": "Endpoints, their deliveries, and their secrets.",
    "audit": "Evidence of games played here, and verdicts on those played elsewhere.",
    "service": "What anyone may read.",
}
_UUID = {"type": "string", "format": "uuid"}
_PATH_SCHEMAS = {
    "hand": {"type": "integer", "minimum": 1},
    "seat": {"type": "integer", "minimum": 0, "maximum": 3},
    "player": {"type": "string", "minLength": 1, "maxLength": MAX_TEXT},
    "file": {"type": "string"},
    "id": {"type": "string", "description": "The game's id."},
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "The same key and request gives the first success again. Bare or quoted.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_TEXT},
}


def _ref(name: str) -> str:
    return f"#/components/schemas/{name}"


def _by_reference(converter: Any, field: Any, ret: Json) -> Json:
    if isinstance(field, Ref):
        ret.clear()
        return {"$ref": _ref(field.schema_name)}
    return {}


def build_spec() -> Json:
    plugin = MarshmallowPlugin(schema_name_resolver=lambda s: resolve_schema_cls(s).__name__)  # type: ignore[union-attr]
    spec = APISpec(
        "Overtrick",
        "1",
        "3.1.0",
        [plugin],
        info={"description": _ABOUT},
        tags=[{"name": name, "description": about} for name, about in _TAGS.items()],
        security=[{"bearer": []}],
    )
    assert plugin.converter is not None
    plugin.converter.add_attribute_function(_by_reference)  # type: ignore[no-untyped-call]
    spec.components.security_scheme("bearer", {"type": "http", "scheme": "bearer"})
    _add_events(spec)
    _add_problems(spec)
    for schema in platform.WEBHOOK_BODIES.values():
        spec.components.schema(schema.__name__, schema=schema)
    samples, order = sample_answers(), list(_TAGS)
    for name, sample in samples.items():
        spec.components.example(name, {"value": sample})
    for each in sorted(OPERATIONS, key=lambda operation: order.index(_tag(operation))):
        spec.path(each.path, operations={each.method.lower(): _operation(each, set(samples))})
    document = spec.to_dict() | {"webhooks": _webhooks()}
    return dict(orjson.loads(orjson.dumps(document)))


def _add_events(spec: APISpec) -> None:
    for schema in EVENTS.values():
        spec.components.schema(schema.__name__, schema=schema)
    mapping = {type_: _ref(schema.__name__) for type_, schema in EVENTS.items()}
    union = {
        "description": "Later releases may add types: skip those that you do not know.",
        "oneOf": [{"$ref": ref} for ref in mapping.values()],
        "discriminator": {"propertyName": "type", "mapping": mapping},
    }
    spec.components.schema("Event", union)


def _add_problems(spec: APISpec) -> None:
    for status in sorted({status for status, _ in CATALOGUE.values()} - {405, 500}):
        codes = [code for code, (its_status, _) in CATALOGUE.items() if its_status == status]
        example = Problem(codes[0], f"{CATALOGUE[codes[0]][1]}.").document()
        response: Json = {
            "description": ", ".join(f"`{code}`" for code in codes),
            "content": {PROBLEM_TYPE: {"schema": platform.Problem, "example": example}},
        }
        if status in (429, 503):
            seconds = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
            response["headers"] = {"Retry-After": seconds}
        spec.components.response(f"Problem{status}", response)


def _tag(operation: Operation) -> str:
    return operation.handler.__module__.rpartition(".")[2]


def _operation(operation: Operation, samples: set[str]) -> Json:
    summary, _, description = (inspect.getdoc(operation.handler) or "").partition("\n\n")
    if operation.scopes:
        scopes = " or ".join(f"`{scope}`" for scope in operation.scopes)
        description += f" Needs an API key with the scope {scopes}."
    success: Json = {"description": "Done."}
    if answer := operation.answer:
        content: Json = {"schema": answer}
        if answer.__name__ in samples:
            content["examples"] = {"sample": answer.__name__}
        success["content"] = {"application/json": content}
    problems = {str(status): f"Problem{status}" for status in _problem_statuses(operation)}
    described: Json = {
        "operationId": operation.id,
        "tags": [_tag(operation)],
        "summary": summary.rstrip("."),
        "responses": {str(operation.status): success, **problems},
    }
    if description:
        described["description"] = " ".join(description.split())
    if operation.public:
        described["security"] = []
    if operation.body:
        described["requestBody"] = {
            "required": True,
            "content": {
                "application/json": {"schema": operation.body, "example": operation.example}
            },
        }
    extra = dict(operation.spec)
    parameters = _parameters(operation) + extra.pop("parameters", [])
    described = deepupdate(described, extra) | ({"parameters": parameters} if parameters else {})
    for response in described["responses"].values():
        if isinstance(response, dict) and "content" in response:
            # Generated clients read an answer as its first media type, so JSON goes before text.
            response["content"] = dict(sorted(response["content"].items()))
    return described


def _parameters(operation: Operation) -> list[Json]:
    parameters: list[Json] = [
        {"name": name, "in": "path", "schema": _PATH_SCHEMAS.get(name, _UUID)}
        for name in re.findall(r"\{(\w+)\}", operation.path)
    ]
    if operation.query is not NoQuery:
        parameters.append({"in": "query", "schema": operation.query})
    return parameters + ([dict(_IDEMPOTENCY_KEY)] if operation.idempotent else [])


def _problem_statuses(operation: Operation) -> list[int]:
    statuses = [400, 503] if operation.public else [400, 401, 403, 422, 429, 503]
    statuses += [404] if "{" in operation.path else []
    statuses += [409] if operation.conflicts else []
    statuses += [408, 413, 415] if operation.body or "requestBody" in operation.spec else []
    return sorted(statuses)


def _webhooks() -> Json:
    return {
        type_: {
            "post": {
                "summary": f"Sent to the endpoints that ask for {type_}",
                "description": "Signed as Standard Webhooks specifies. It may arrive more than "
                "once and out of order: use `webhook-id` and `data.seq`.",
                "security": [],
                "requestBody": {
                    "content": {"application/json": {"schema": {"$ref": _ref(schema.__name__)}}}
                },
                "responses": {"2XX": {"description": "Delivered. Anything else is tried again."}},
            }
        }
        for type_, schema in platform.WEBHOOK_BODIES.items()
    }


def spec_yaml() -> str:
    document = build_spec()
    first = ("openapi", "info", "security", "tags", "paths", "webhooks", "components")
    ordered = {key: document[key] for key in first}
    body = yaml.safe_dump(ordered, sort_keys=False, width=100, default_flow_style=None)
    return f"# Generated by `make spec`. Do not edit.\n{body}"


if __name__ == "__main__":
    sys.stdout.write(spec_yaml())
