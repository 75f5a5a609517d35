"""Idempotency keys. Their digests and their requests' are stored, so those never change form."""

import hashlib
import hmac
from collections.abc import Callable
from dataclasses import fields
from typing import NamedTuple

import orjson
from joserfc import jwe
from joserfc.jwk import OctKey

from overtrick.aliases import Json
from overtrick.app.errors import Problem
from overtrick.postgres import stored_answers
from overtrick.postgres.database import Database, Session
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


class RetryKey(NamedTuple):
    """An idempotency key, and the credential that sent it."""

    key: str
    credential_id: str
    bearer: str


def once(
    db: Database, key: RetryKey | None, request: object, act: Callable[[Session], Json]
) -> Json:
    """For an answer that holds a secret. Only the caller's own credential can decrypt our copy."""
    with db.transaction() as transaction:
        if key is None:
            return act(transaction)
        digest, asked = fingerprint(key.key), fingerprint(request)
        cipher = OctKey.import_key(hmac.digest(key.bearer.encode(), b"answer/" + digest, "sha256"))
        first, stored = stored_answers.reserve(transaction, key.credential_id, digest, asked)
        if first != asked:
            raise key_reused()
        if stored:
            return dict(orjson.loads(jwe.decrypt_compact(stored, cipher).plaintext or b""))
        answer = act(transaction)
        stored = jwe.encrypt_compact({"alg": "dir", "enc": "A256GCM"}, orjson.dumps(answer), cipher)
        stored_answers.save(transaction, key.credential_id, digest, stored)
        return answer
