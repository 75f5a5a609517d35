"""Idempotency keys. Their digests and their requests' are stored, so those never change form."""

import hashlib
import hmac
from collections.abc import Callable
from dataclasses import fields
from typing import NamedTuple, TypeVar

import msgspec
from joserfc import jwe
from joserfc.jwk import OctKey

from overtrick.postgres import stored_answers
from overtrick.postgres.database import Database, Session
from overtrick.problems import Problem
from overtrick.rules.commands import Command

T = TypeVar("T")
_NAMES_IN_FORMAT_1 = {
    "draw": "Draw",
    "look": "Look",
    "bid": "Bid",
    "pass": "Pass",
    "play": "Play",
    "entropy": "AddEntropy",
    "controller": "ChangeController",
    "forfeit": "Forfeit",
    "start": "Start",
    "pause": "Pause",
    "resume": "Resume",
    "void": "CallOff",
}


def fingerprint(value: object) -> bytes:
    """Keys are stored hashed, since a platform may build them from its players' ids."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).digest()[:16]


def command_fingerprint(command: Command, turn: int | None) -> bytes:
    """A field added to a released command is keyword-only, and counts only when it is set."""
    values = ((each, getattr(command, each.name)) for each in fields(command))
    given = {each.name: v for each, v in values if not each.kw_only or v != each.default}
    name = _NAMES_IN_FORMAT_1.get(command.stored_as, command.stored_as)
    return fingerprint([name, msgspec.Raw(msgspec.json.encode(given)), turn])


def key_reused() -> Problem:
    return Problem("idempotency-key-reused", "This Idempotency-Key was used for another request.")


class RetryKey(NamedTuple):
    """An idempotency key, and the credential that sent it."""

    key: str
    credential_id: str
    bearer: str


def once(
    db: Database, key: RetryKey | None, request: object, kind: type[T], act: Callable[[Session], T]
) -> T:
    """For an answer that holds a secret. Only the caller's own credential can decrypt our copy."""
    with db.transaction() as transaction:
        if key is None:
            return act(transaction)
        digest = fingerprint(key.key)
        asked = fingerprint(request)
        cipher = OctKey.import_key(hmac.digest(key.bearer.encode(), b"answer/" + digest, "sha256"))
        first, stored = stored_answers.reserve(transaction, key.credential_id, digest, asked)
        if first != asked:
            raise key_reused()
        if stored:
            return msgspec.json.decode(
                jwe.decrypt_compact(stored, cipher).plaintext or b"", type=kind
            )
        answer = act(transaction)
        header = {"alg": "dir", "enc": "A256GCM"}
        stored = jwe.encrypt_compact(header, msgspec.json.encode(answer), cipher)
        stored_answers.save(transaction, key.credential_id, digest, stored)
        return answer
