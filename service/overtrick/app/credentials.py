"""Making and recognising API keys and tokens."""

import hashlib
import secrets
from collections.abc import Sequence
from uuid import uuid4

from overtrick.aliases import Json
from overtrick.app import access
from overtrick.app.access import Caller
from overtrick.app.errors import no_such, unauthorized
from overtrick.app.notifier import CREDENTIALS
from overtrick.app.service import Service
from overtrick.eventlog.times import format_time
from overtrick.postgres import credentials, games
from overtrick.postgres.database import Session
from overtrick.rules.setup import check_seat

_REMEMBERED = 50_000


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def create_key(db: Session, tenant: str, scopes: Sequence[str], ttl: int | None = None) -> str:
    key = f"otk_{secrets.token_urlsafe(32)}"
    new = Caller(str(uuid4()), credentials.tenant_id(db, tenant), scopes)
    credentials.add(db, _digest(key), new, ttl)
    return key


def remembered(service: Service, bearer: str) -> Caller | None:
    """Who this was when last seen. It may have been revoked since, which an append checks."""
    return service.callers.get(_digest(bearer))


def authenticate(service: Service, bearer: str) -> Caller:
    digest = _digest(bearer)
    caller = credentials.find(service.db, digest)
    if caller is None:
        service.callers.pop(digest, None)
        raise unauthorized()
    if len(service.callers) >= _REMEMBERED:
        service.callers.clear()
    service.callers[digest] = caller
    return caller


def mint_token(service: Service, caller: Caller, game_id: str, seat: int | None, ttl: int) -> Json:
    game = service.games.cached_or_load(game_id)
    access.admit(caller, game.row)
    access.require(caller, "games" if seat is None else "play")
    if seat is not None:
        check_seat(game.log.game.rules, seat, "seat")
    token = f"ott_{secrets.token_urlsafe(32)}"
    new = Caller(str(uuid4()), caller.tenant_id, (), game_id, seat)
    expires_at = credentials.add(service.db, _digest(token), new, ttl)
    return {"id": new.id, "token": token, "game": game_id, "seat": seat, "expires_at": expires_at}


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
    access.admit(caller, games.row_of(service.db, game_id))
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
