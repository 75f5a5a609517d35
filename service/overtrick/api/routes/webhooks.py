"""Endpoints, their deliveries, and their secrets."""

from flask import Response

from overtrick.aliases import Json
from overtrick.api.arguments import Blueprint, retry_key, takes_idempotency_key
from overtrick.api.auth import authenticated
from overtrick.api.responses import no_content
from overtrick.api.schemas import platform, requests
from overtrick.api.schemas.queries import DeliverySearch
from overtrick.app.access import Caller
from overtrick.app.pending import WebhookType
from overtrick.app.service import Service
from overtrick.webhooks import endpoints

blueprint = Blueprint("webhooks", __name__, url_prefix="/v1/webhooks", description=__doc__)

_NEW_WEBHOOK = {"url": "https://platform.example/hooks/overtrick", "events": ["game.ended"]}


@blueprint.post("")
@authenticated("games")
@blueprint.arguments(requests.NewWebhook(), example=_NEW_WEBHOOK)
@blueprint.response(201, platform.WebhookWithSecret)
@blueprint.alt_response(409, "Problem409")
@takes_idempotency_key
def create_webhook(service: Service, caller: Caller, body: Json) -> Json:
    """Add an endpoint.

    Deliveries are signed as Standard Webhooks specifies, with the `secret` in this answer.
    """
    types = body.get("events", [*map(str, WebhookType)])
    return endpoints.add(service, caller, body["url"], types, retry_key(caller))


@blueprint.get("")
@authenticated("games")
@blueprint.response(200, platform.Webhooks)
def list_webhooks(service: Service, caller: Caller) -> Json:
    """List the tenant's endpoints."""
    return {"webhooks": endpoints.endpoints(service, caller)}


@blueprint.get("/<webhook_id>")
@authenticated("games")
@blueprint.response(200, platform.Webhook)
def get_webhook(service: Service, caller: Caller, webhook_id: str) -> Json:
    """Read an endpoint."""
    return endpoints.endpoint(service, caller, webhook_id)


@blueprint.delete("/<webhook_id>")
@authenticated("games")
@blueprint.response(204)
def delete_webhook(service: Service, caller: Caller, webhook_id: str) -> Response:
    """Remove an endpoint, and its deliveries."""
    endpoints.remove(service, caller, webhook_id)
    return no_content()


@blueprint.post("/<webhook_id>/rotate")
@authenticated("games")
@blueprint.arguments(requests.SecretRotation(), example={"overlap_seconds": 3600})
@blueprint.response(200, platform.WebhookWithSecret)
@takes_idempotency_key
def rotate_webhook_secret(service: Service, caller: Caller, body: Json, webhook_id: str) -> Json:
    """Give an endpoint a new secret.

    During the overlap, each delivery is signed with both.
    """
    overlap = body.get("overlap_seconds", requests.DAY)
    return endpoints.rotate(service, caller, webhook_id, overlap, retry_key(caller))


@blueprint.post("/<webhook_id>/enable")
@authenticated("games")
@blueprint.response(200, platform.Webhook)
def enable_webhook(service: Service, caller: Caller, webhook_id: str) -> Json:
    """Send to an endpoint again, after it was disabled or paused."""
    return endpoints.enable(service, caller, webhook_id)


@blueprint.get("/<webhook_id>/deliveries")
@authenticated("games")
@blueprint.arguments(DeliverySearch(), location="query")
@blueprint.response(200, platform.DeliveryPage)
def list_deliveries(service: Service, caller: Caller, query: Json, webhook_id: str) -> Json:
    """List an endpoint's deliveries, newest first."""
    return endpoints.deliveries(service, caller, webhook_id, query)


@blueprint.post("/<webhook_id>/deliveries/<delivery_id>/retry")
@authenticated("games")
@blueprint.response(200, platform.Delivery)
def retry_delivery(service: Service, caller: Caller, webhook_id: str, delivery_id: str) -> Json:
    """Attempt a delivery again, now."""
    return endpoints.retry(service, caller, webhook_id, delivery_id)
