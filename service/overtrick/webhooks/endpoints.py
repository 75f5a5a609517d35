"""Managing a tenant's webhook endpoints, and the body of each delivery."""

import base64
import secrets

from overtrick.aliases import Json
from overtrick.app.access import Caller
from overtrick.app.errors import Problem, invalid, no_such
from overtrick.app.idempotency import RetryKey, once
from overtrick.app.ledger import result_document
from overtrick.app.notifier import WEBHOOKS
from overtrick.app.pending import WebhookType
from overtrick.app.service import Service
from overtrick.postgres import events, results, webhooks
from overtrick.postgres.database import Session
from overtrick.projections.events import event_view
from overtrick.projections.viewer import SPECTATOR
from overtrick.webhooks.url_policy import is_plainly_private, parse_target

MAX_ENDPOINTS = 20


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def endpoints(service: Service, caller: Caller) -> list[Json]:
    return webhooks.of_tenant(service.db, caller.tenant_id)


def endpoint(service: Service, caller: Caller, webhook_id: str) -> Json:
    for each in endpoints(service, caller):
        if each["id"] == webhook_id:
            return each
    raise no_such("webhook")


def add(service: Service, caller: Caller, url: str, types: list[str], key: RetryKey | None) -> Json:
    try:
        target = parse_target(url)
    except ValueError as error:
        raise invalid("url", f"The URL cannot be used: {error}.") from None
    if is_plainly_private(target.host) and not service.settings.webhooks_allow_private:
        raise invalid(
            "url", "Private and loopback addresses need OVERTRICK_WEBHOOKS_ALLOW_PRIVATE=true."
        )
    if not types:
        raise invalid("events", "Name at least one event, or leave events out for all.")

    def create(db: Session) -> Json:
        webhooks.lock_tenant(db, caller.tenant_id)
        if len(webhooks.of_tenant(db, caller.tenant_id)) >= MAX_ENDPOINTS:
            raise Problem("limit-reached", f"A tenant may have at most {MAX_ENDPOINTS} webhooks.")
        secret = _new_secret()
        added = webhooks.add(db, caller.tenant_id, url, sorted(set(types)), secret)
        return added | {"secret": secret}

    return once(service.db, key, ["webhook", url, types], create)


def enable(service: Service, caller: Caller, webhook_id: str) -> Json:
    endpoint(service, caller, webhook_id)
    enabled = webhooks.enable(service.db, webhook_id)
    service.notifier.publish(WEBHOOKS)
    return enabled


def remove(service: Service, caller: Caller, webhook_id: str) -> None:
    endpoint(service, caller, webhook_id)
    webhooks.remove(service.db, webhook_id)


def rotate(
    service: Service, caller: Caller, webhook_id: str, overlap: int, key: RetryKey | None
) -> Json:
    endpoint(service, caller, webhook_id)
    new = {"secret": _new_secret()}
    return once(
        service.db,
        key,
        ["rotate", webhook_id, overlap],
        lambda db: webhooks.rotate(db, webhook_id, new["secret"], overlap) | new,
    )


def deliveries(service: Service, caller: Caller, webhook_id: str, query: Json) -> Json:
    endpoint(service, caller, webhook_id)
    found, limit = webhooks.deliveries(service.db, webhook_id, query), query["limit"]
    return {
        "deliveries": [delivery for _, delivery in found[:limit]],
        "next": str(found[limit - 1][0]) if len(found) > limit else None,
    }


def retry(service: Service, caller: Caller, webhook_id: str, delivery_id: str) -> Json:
    endpoint(service, caller, webhook_id)
    delivery = webhooks.retry(service.db, webhook_id, delivery_id)
    if delivery is None:
        raise no_such("delivery")
    service.notifier.publish(WEBHOOKS)
    return delivery


def payload(service: Service, game_id: str, seq: int, type_: str) -> Json:
    """Made from the log at each attempt, and only from what a spectator sees."""
    if type_ == WebhookType.GAME_ENDED and (stored := results.of_game(service.db, game_id)):
        result = result_document(stored)
        return {"type": type_, "timestamp": result["ended_at"], "data": result}
    game = service.games.load(game_id, seq).view(SPECTATOR)
    data = {"game": game_id, "external_ref": game["external_ref"], "seq": seq}
    if type_ == WebhookType.HAND_SCORED:
        data |= event_view(events.between(service.db, game_id, seq, seq)[0], SPECTATOR)["data"]
        by_seat = {"bids": "bid", "blind": "blind", "tricks": "tricks"}
        data |= {name: [seat[key] for seat in game["seats"]] for name, key in by_seat.items()}
    else:
        seat = game["seats"][game["to_act"]]
        data |= {key: game[key] for key in ("turn", "hand", "phase", "deadline")}
        data |= {key: seat[key] for key in ("seat", "player", "bot")}
    return {"type": type_, "timestamp": game["updated_at"], "data": data}
