"""Delivers webhooks from the outbox, signed as Standard Webhooks specifies."""

import random
import threading
import time
from collections import Counter
from datetime import UTC, datetime

import orjson
from standardwebhooks import Webhook

from overtrick.app.notifier import WEBHOOKS
from overtrick.app.service import Service, Unavailable
from overtrick.postgres import webhooks
from overtrick.postgres.webhooks import Delivery
from overtrick.telemetry import logs, metrics
from overtrick.webhooks.endpoints import payload
from overtrick.webhooks.posting import TIMEOUT_SECONDS, Undelivered, post

_HOUR = 3600
BACKOFF_SECONDS = (1, 5, 15, 60, 300, 900, _HOUR, 3 * _HOUR, 6 * _HOUR, 12 * _HOUR, 24 * _HOUR)
_AT_ONCE_AN_ENDPOINT = 8
_LEASE_SECONDS = TIMEOUT_SECONDS + 5


def signed_headers(delivery: Delivery, body: bytes) -> dict[str, str]:
    now = datetime.now(UTC)
    signatures = [Webhook(key).sign(delivery.id, now, body.decode()) for key in delivery.secrets]
    return {
        "Content-Type": "application/json",
        "User-Agent": "Overtrick",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }


class WebhookSender:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._in_flight: dict[threading.Thread, str] = {}
        self._thread = service.notifier.repeat(self._send_due, 1, WEBHOOKS)

    def _send_due(self) -> None:
        busy = Counter(list(self._in_flight.values()))
        for delivery in webhooks.claim(
            self._service.db, _AT_ONCE_AN_ENDPOINT, busy, _LEASE_SECONDS
        ):
            thread = threading.Thread(target=self._deliver, args=(delivery,), daemon=True)
            self._in_flight[thread] = delivery.webhook_id
            thread.start()

    def join(self) -> None:
        """Waits a moment for attempts under way. Any that are cut off are made again later."""
        self._thread.join()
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
            self._service.notifier.wake(WEBHOOKS)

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
