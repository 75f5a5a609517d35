"""Digests of idempotency keys and requests. They are stored, so their form never changes."""

import hashlib
from dataclasses import fields

import orjson

from overtrick.app.errors import Problem
from overtrick.rules.commands import Command


def fingerprint(value: object) -> bytes:
    """Keys are stored hashed, since a platform may build them from its players' ids."""
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).digest()[:16]


def command_fingerprint(stored_as: str, command: Command, turn: int | None) -> bytes:
    """A field added to a released command is keyword-only, and counts only when it is set."""
    values = ((each, getattr(command, each.name)) for each in fields(command))
    given = {each.name: v for each, v in values if not each.kw_only or v != each.default}
    return fingerprint([stored_as, orjson.Fragment(orjson.dumps(given)), turn])


def key_reused() -> Problem:
    return Problem("idempotency-key-reused", "This Idempotency-Key was used for another request.")
