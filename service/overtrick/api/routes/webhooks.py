"""Webhooks: endpoints, their deliveries, and their secrets."""

from functools import partial

from overtrick.api.operations import Call, Json, operation
from overtrick.api.schemas import platform, queries, requests
from overtrick.tables import webhooks
from overtrick.tables.draft import NOTICES

_managing = partial(operation, scopes=("games",))


@_managing(
    "POST",
    "/v1/webhooks",
    platform.WebhookWithSecret,
    status=201,
    body=requests.NewWebhook,
    example={"url": "https://platform.example/hooks/overtrick", "events": ["game.ended"]},
    conflicts=True,
)
def create_webhook(call: Call) -> Json:
    """Add an endpoint.

    Deliveries are signed as Standard Webhooks specifies, with the `secret` in this answer.
    """
    types = call.body.get("events", list(NOTICES))
    return webhooks.add(call.service, call.caller, call.body["url"], types)


@_managing("GET", "/v1/webhooks", platform.Webhooks)
def list_webhooks(call: Call) -> Json:
    """List the tenant's endpoints."""
    return {"webhooks": webhooks.endpoints(call.service, call.caller)}


@_managing("GET", "/v1/webhooks/{webhook_id}", platform.Webhook)
def get_webhook(call: Call) -> Json:
    """Read an endpoint."""
    return webhooks.endpoint(call.service, call.caller, call.path["webhook_id"])


@_managing("DELETE", "/v1/webhooks/{webhook_id}", status=204)
def delete_webhook(call: Call) -> None:
    """Remove an endpoint, and its deliveries."""
    webhooks.remove(call.service, call.caller, call.path["webhook_id"])


@_managing(
    "POST",
    "/v1/webhooks/{webhook_id}/rotate",
    platform.WebhookWithSecret,
    body=requests.SecretRotation,
    example={"overlap_seconds": 3600},
)
def rotate_webhook_secret(call: Call) -> Json:
    """Give an endpoint a new secret.

    During the overlap, each delivery is signed with both.
    """
    overlap = call.body.get("overlap_seconds", requests.DAY)
    return webhooks.rotate(call.service, call.caller, call.path["webhook_id"], overlap)


@_managing(
    "GET",
    "/v1/webhooks/{webhook_id}/deliveries",
    platform.DeliveryPage,
    query=queries.DeliverySearch,
)
def list_deliveries(call: Call) -> Json:
    """List an endpoint's deliveries, newest first."""
    return webhooks.deliveries(call.service, call.caller, call.path["webhook_id"], call.query)


@_managing("POST", "/v1/webhooks/{webhook_id}/deliveries/{delivery_id}/retry", platform.Delivery)
def retry_delivery(call: Call) -> Json:
    """Attempt a delivery again, now."""
    ids = call.path["webhook_id"], call.path["delivery_id"]
    return webhooks.retry(call.service, call.caller, *ids)
