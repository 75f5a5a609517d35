"""Signing results (compact JWS, ES256), checking them, and the file that holds the keys."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import ECKey

from overtrick.aliases import Json
from overtrick.eventlog.chain import canonical

ALGORITHM = "ES256"
# What joserfc and cryptography raise on a damaged key or token.
_DAMAGED = (JoseError, ValueError, TypeError, KeyError, AttributeError, RecursionError)


class BadKeys(Exception):
    pass


class BadSignature(Exception):
    pass


def public_keys(jwks: Any) -> dict[str, ECKey]:
    """The ES256 keys of a JWKS, by `kid`."""
    try:
        keys = {key["kid"]: ECKey.import_key(key) for key in jwks["keys"] if key["kty"] == "EC"}
    except _DAMAGED:
        raise BadKeys('it is not a JWKS of the form {"keys": [...]} with a kid on each') from None
    if not keys:
        raise BadKeys("it holds no ES256 key")
    return keys


def verified_claims(token: str, keys: dict[str, ECKey]) -> Json:
    try:
        key = keys.get(jws.extract_compact(token.encode()).headers()["kid"])
        if key is None:
            raise BadSignature("it is signed with a key that is not among the given keys")
        jws.deserialize_compact(token, key, algorithms=[ALGORITHM])
    except _DAMAGED:
        raise BadSignature("its signature does not verify") from None
    return unverified_claims(token)


def unverified_claims(token: str) -> Json:
    try:
        claims = json.loads(jws.extract_compact(token.encode()).payload)
    except _DAMAGED:
        claims = None
    if not isinstance(claims, dict):
        raise BadSignature("it is not a compact JWS of a result")
    return claims


class KeyFile:
    """A JWKS whose first key is private and signs; the rest are the public halves of retired ones.

    It is read again when it changes, so a rotation needs no restart.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = (0, 0)
        self._keys: list[ECKey] = []
        self._refresh()

    @classmethod
    def create(cls, path: Path) -> "KeyFile":
        _write(path, [_new_key()], replace=False)
        return cls(path)

    def rotate(self) -> None:
        _write(self.path, [_new_key(), *self.jwks()["keys"]], replace=True)

    def jwks(self) -> Json:
        self._refresh()
        return {"keys": [key.as_dict(private=False) for key in self._keys]}

    def sign(self, claims: Json) -> str:
        self._refresh()
        key = self._keys[0]
        return jws.serialize_compact({"alg": ALGORITHM, "kid": key.kid}, canonical(claims), key)

    def _refresh(self) -> None:
        try:
            stat = self.path.stat()
            if (stat.st_ino, stat.st_mtime_ns) == self._stamp:
                return
            keys = list(public_keys(json.loads(self.path.read_bytes())).values())
            if not keys[0].is_private or keys[0].curve_name != "P-256":
                raise BadKeys("its first key is not a private P-256 key")
        except (OSError, ValueError, BadKeys) as error:
            # A file caught half-replaced must not stop games from ending.
            if self._keys:
                return
            cause = "it is not JSON" if isinstance(error, ValueError) else str(error)
            raise BadKeys(getattr(error, "strerror", None) or cause) from None
        self._keys, self._stamp = keys, (stat.st_ino, stat.st_mtime_ns)


def _new_key() -> Json:
    key = ECKey.generate_key("P-256", {"use": "sig", "alg": ALGORITHM}, auto_kid=True)
    return key.as_dict(private=True)


def _write(path: Path, keys: list[Json], *, replace: bool) -> None:
    """Whole or not at all, and readable by its owner alone."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=f".{path.name}.") as draft:
        json.dump({"keys": keys}, draft, indent=2)
        draft.flush()
        os.fsync(draft.fileno())
        if replace:
            old = path.stat()
            os.chown(draft.name, old.st_uid, old.st_gid)
            os.fchmod(draft.fileno(), old.st_mode)
            linked = Path(f"{draft.name}.new")
            linked.hardlink_to(draft.name)
            linked.replace(path)
        else:
            path.hardlink_to(draft.name)
