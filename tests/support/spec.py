"""Holds an answer to openapi.yaml."""

import re
from functools import cache
from typing import NamedTuple

import jsonschema_rs
import yaml

from overtrick.shipped import shipped

SPEC = yaml.load(shipped("openapi.yaml").read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
_PATHS = {re.compile(re.sub(r"\{\w+\}", "[^/]+", path)): path for path in SPEC["paths"]}


def _closed(node):
    """The spec lets later releases add fields, but this release must describe all that it sends."""
    if isinstance(node, list):
        return [_closed(each) for each in node]
    if not isinstance(node, dict):
        return node
    closed = {key: _closed(value) for key, value in node.items()}
    return (
        closed | {"additionalProperties": False}
        if "properties" in node and "type" in node
        else closed
    )


_COMPONENTS = {"schemas": _closed(SPEC["components"]["schemas"])}


@cache
def validator(reference):
    return jsonschema_rs.Draft202012Validator(
        {"$ref": reference, "components": _COMPONENTS}, validate_formats=True
    )


def hold_to_schema(name, value):
    validator(f"#/components/schemas/{name}").validate(value)


def hold_to_spec(method, path, status, media_type, body):
    template = next((name for regex, name in _PATHS.items() if regex.fullmatch(path)), None)
    operation = SPEC["paths"].get(template, {}).get(method.lower())
    if operation is None:
        if status >= 400 and body is not None:
            hold_to_schema("Problem", body)
        return
    assert str(status) in operation["responses"], f"{method} {template} gave {status}: {body}"
    response = operation["responses"][str(status)]
    if "$ref" in response:
        response = SPEC["components"]["responses"][response["$ref"].rpartition("/")[2]]
    if "content" not in response:
        assert not body
    elif reference := response["content"][media_type]["schema"].get("$ref"):
        validator(reference).validate(body)


class Operation(NamedTuple):
    id: str
    method: str
    path: str
    parameters: set
    fields: set
    """Of its body."""
    example: dict | None


def _operation(method, path, described):
    body = described.get("requestBody", {}).get("content", {}).get("application/json")
    schema = SPEC["components"]["schemas"][body["schema"]["$ref"].split("/")[-1]] if body else {}
    parameters = {each["name"] for each in described.get("parameters", ())}
    fields, example = set(schema.get("properties", ())), (body or {}).get("example")
    return Operation(described["operationId"], method.upper(), path, parameters, fields, example)


OPERATIONS = [
    _operation(method, path, described)
    for path, methods in SPEC["paths"].items()
    for method, described in methods.items()
]
