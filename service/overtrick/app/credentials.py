"""Making and recognising API keys and tokens."""

import hashlib
import math
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from uuid import uuid4

from overtrick.aliases import Json
from overtrick.app import access
from overtrick.app.access import Caller
from overtrick.app.errors import no_such, unauthorized
from overtrick.app.idempotency import RetryKey, once
from overtrick.app.notifier import CREDENTIALS
from overtrick.app.repository import ArchivedGame
from overtrick.app.service import Service
from overtrick.eventlog.times import format_time
from overtrick.postgres import credentials, games
from overtrick.postgres.database import DATABASE_FAULTS, Session
from overtrick.rules.setup import check_seat

PREFIX_LENGTH = 12
_REMEMBERED = 50_000
_LAST_USE_SECONDS = 60


def digest_of(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def create_key(
    db: Session,
    tenant: str,
    scopes: Sequence[str],
    ttl: int | None = None,
    label: str | None = None,
) -> str:
    key = f"otk_{secrets.token_urlsafe(32)}"
    new = Caller(str(uuid4()), credentials.tenant_id(db, tenant), scopes)
    credentials.add_key(db, digest_of(key), new, ttl, key[:PREFIX_LENGTH], label)
    return key


def note_use(service: Service, key: Caller) -> None:
    now, noted = time.monotonic(), service.key_uses_noted
    if now - noted.get(key.id, -math.inf) > _LAST_USE_SECONDS:
        noted[key.id] = now
        with suppress(*DATABASE_FAULTS):
            credentials.note_use(service.db, key.id)


def remembered(service: Service, bearer: str) -> Caller | None:
    """Who this was when last seen. It may have been revoked since, which an append checks."""
    return service.callers.get(digest_of(bearer))


def authenticate(service: Service, bearer: str) -> Caller:
    digest = digest_of(bearer)
    caller = credentials.find(service.db, digest)
    if caller is None:
        service.callers.pop(digest, None)
        raise unauthorized()
    if len(service.callers) >= _REMEMBERED:
        service.callers.clear()
    service.callers[digest] = caller
    return caller


def mint_token(
    service: Service, caller: Caller, game_id: str, seat: int | None, ttl: int, key: RetryKey | None
) -> Json:
    game = service.games.cached_or_load(game_id)
    access.admit(caller, game.row)
    access.require(caller, "games" if seat is None else "play")
    if seat is not None:
        check_seat(game.log.game.rules, seat, "seat")

    def mint(db: Session) -> Json:
        token = f"ott_{secrets.token_urlsafe(32)}"
        new = Caller(str(uuid4()), caller.tenant_id, (), game_id, seat)
        expires = credentials.add_token(db, digest_of(token), new, ttl, caller.id)
        if expires is None:
            raise unauthorized()
        return {"id": new.id, "token": token, "game": game_id, "seat": seat, "expires_at": expires}

    return once(service.db, key, ["token", game_id, seat, ttl], mint)


def describe(service: Service, caller: Caller) -> Json:
    return {
        "kind": "token" if caller.game_id else "key",
        "tenant": credentials.tenant_name(service.db, caller.tenant_id),
        "scopes": caller.scopes,
        "game": caller.game_id,
        "seat": caller.seat,
        "expires_at": caller.expires_at and format_time(caller.expires_at),
    }


def _may_manage_tokens(service: Service, caller: Caller, game_id: str) -> None:
    if (row := access.admit(caller, games.row_of(service.db, game_id))).is_archived:
        raise ArchivedGame(row)
    access.require(caller, "games", "play")


def list_tokens(service: Service, caller: Caller, game_id: str, query: Json) -> Json:
    _may_manage_tokens(service, caller, game_id)
    after, limit = query.get("after"), query["limit"]
    found = credentials.tokens(service.db, game_id, after and str(after), limit + 1)
    return {"tokens": found[:limit], "next": found[limit - 1]["id"] if len(found) > limit else None}


def revoke_tokens(
    service: Service, caller: Caller, game_id: str, token_id: str | None, seat: int | None = None
) -> None:
    _may_manage_tokens(service, caller, game_id)
    if seat is not None:
        check_seat(service.games.cached_or_load(game_id).log.game.rules, seat, "seat")
    if not credentials.revoke_tokens(service.db, game_id, token_id, seat) and token_id:
        raise no_such("token")
    service.notifier.publish(CREDENTIALS)
