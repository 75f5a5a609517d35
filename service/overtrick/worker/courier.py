"""Delivers webhooks from the outbox, signed as Standard Webhooks specifies."""

import base64
import hmac
import random
import threading
import time
from collections import Counter

import orjson

from overtrick.store import webhooks
from overtrick.store.webhooks import Delivery
from overtrick.tables.hints import WEBHOOKS
from overtrick.tables.service import Service, Unavailable
from overtrick.tables.webhooks import SECRET_PREFIX, payload
from overtrick.telemetry import logs, metrics
from overtrick.worker.posting import TIMEOUT_SECONDS, Undelivered, post

_HOUR = 3600
BACKOFF_SECONDS = (1, 5, 15, 60, 300, 900, _HOUR, 3 * _HOUR, 6 * _HOUR, 12 * _HOUR, 24 * _HOUR)
_AT_ONCE_AN_ENDPOINT = 8
_LEASE_SECONDS = TIMEOUT_SECONDS + 5


def signed_headers(delivery: Delivery, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    content = f"{delivery.id}.{timestamp}.".encode() + body
    keys = [base64.b64decode(secret.removeprefix(SECRET_PREFIX)) for secret in delivery.secrets]
    signatures = [base64.b64encode(hmac.digest(key, content, "sha256")).decode() for key in keys]
    return {
        "Content-Type": "application/json",
        "User-Agent": "Overtrick",
        "webhook-id": delivery.id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
    }


class Courier:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._in_flight: dict[threading.Thread, str] = {}

    def send_due(self) -> bool:
        busy = Counter(list(self._in_flight.values()))
        for delivery in webhooks.claim(
            self._service.db, _AT_ONCE_AN_ENDPOINT, busy, _LEASE_SECONDS
        ):
            thread = threading.Thread(target=self._deliver, args=(delivery,), daemon=True)
            self._in_flight[thread] = delivery.webhook_id
            thread.start()
        return False

    def finish(self) -> None:
        """Waits a moment for attempts under way. Any that are cut off are made again later."""
        give_up = time.monotonic() + 2
        for thread in list(self._in_flight):
            thread.join(max(0, give_up - time.monotonic()))

    def _deliver(self, delivery: Delivery) -> None:
        try:
            status, error = self._attempt(delivery)
            wait = None
            if error and delivery.attempts < len(BACKOFF_SECONDS):
                wait = BACKOFF_SECONDS[delivery.attempts] * random.uniform(1, 1.2)
            webhooks.record_attempt(self._service.db, delivery.id, status, error, wait)
            metrics.WEBHOOK_ATTEMPTS.labels("failed" if error else "delivered").inc()
        except Unavailable:
            pass  # The claim lapses, and the delivery is attempted again.
        except Exception as error:
            logs.failure("a webhook could not be attempted", error, delivery=delivery.id)
        finally:
            del self._in_flight[threading.current_thread()]
            self._service.hints.wake(WEBHOOKS)

    def _attempt(self, delivery: Delivery) -> tuple[int | None, str | None]:
        body = orjson.dumps(payload(self._service, delivery.game_id, delivery.seq, delivery.type))
        allow_private = self._service.settings.webhooks_allow_private
        try:
            status = post(delivery.url, signed_headers(delivery, body), body, allow_private)
        except Undelivered as error:
            return None, str(error)
        if 300 <= status < 400:
            return status, "redirects are not followed"
        return status, None if 200 <= status < 300 else f"the receiver answered {status}"
