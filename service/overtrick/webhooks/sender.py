"""Delivers webhooks from the outbox, signed as Standard Webhooks specifies."""

import random
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus

import orjson
from standardwebhooks import Webhook
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from overtrick.app.notifier import WEBHOOKS
from overtrick.app.service import Service, Unavailable
from overtrick.eventlog.times import format_time
from overtrick.postgres import webhooks
from overtrick.postgres.webhooks import Attempt, Delivery
from overtrick.telemetry import logs, metrics
from overtrick.webhooks.endpoints import payload
from overtrick.webhooks.posting import TIMEOUT_SECONDS, Undelivered, post

_HOUR = 3600
BACKOFF_SECONDS = (1, 5, 15, 60, 300, 900, _HOUR, 3 * _HOUR, 6 * _HOUR, 12 * _HOUR, 24 * _HOUR)
_AT_ONCE_AN_ENDPOINT = 8
_LEASE_SECONDS = TIMEOUT_SECONDS + 15
_GATHER_SECONDS = 0.005
_SLOW_DOWN = (429, 502, 503, 504)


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
        # A tenant's deliveries wait on the network together, but use the database one at a time.
        self._turns: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
        self._thread = service.notifier.repeat(self._send_due, 0.5, WEBHOOKS)

    def _now(self) -> str:
        return format_time(self._service.clock.now())

    def _send_due(self) -> None:
        db, busy = self._service.db, Counter(list(self._in_flight.values()))
        for delivery in webhooks.claim(db, self._now(), _AT_ONCE_AN_ENDPOINT, busy, _LEASE_SECONDS):
            thread = threading.Thread(target=self._deliver, args=(delivery,), daemon=True)
            self._in_flight[thread] = delivery.webhook_id
            thread.start()
        time.sleep(_GATHER_SECONDS)

    def join(self) -> None:
        """Waits a moment for attempts under way. Any that are cut off are made again later."""
        self._thread.join()
        give_up = time.monotonic() + 2
        for thread in list(self._in_flight):
            thread.join(max(0, give_up - time.monotonic()))

    def _deliver(self, delivery: Delivery) -> None:
        # If the database is away the claim lapses, and the delivery is attempted again.
        try:
            with suppress(Unavailable):
                attempt = self._attempt(delivery)
                if attempt.error and not attempt.disables:
                    if delivery.attempts < len(BACKOFF_SECONDS):
                        wait = BACKOFF_SECONDS[delivery.attempts] * random.uniform(1, 1.2)
                        attempt = attempt._replace(wait=max(wait, attempt.pause or 0))
                with self._turns[delivery.tenant_id]:
                    webhooks.record_attempt(self._service.db, self._now(), delivery, attempt)
                metrics.WEBHOOK_ATTEMPTS.labels("failed" if attempt.error else "delivered").inc()
        finally:
            del self._in_flight[threading.current_thread()]
            self._service.notifier.wake(WEBHOOKS)

    def _attempt(self, delivery: Delivery) -> Attempt:
        service = self._service
        try:
            with self._turns[delivery.tenant_id]:
                body = orjson.dumps(payload(service, delivery.game_id, delivery.seq, delivery.type))
            headers = signed_headers(delivery, body)
            answer = post(delivery.url, headers, body, service.settings.webhooks_allow_private)
        except Undelivered as error:
            return Attempt(None, str(error))
        except Unavailable:
            raise
        except Exception as error:
            logs.failure("a webhook could not be attempted", error, delivery=delivery.id)
            return Attempt(None, "the service could not make or send it")
        return _judge(*answer)


def _judge(status: int, retry_after: str | None) -> Attempt:
    if 200 <= status < 300:
        return Attempt(status, None)
    error = (
        "redirects are not followed" if status // 100 == 3 else f"the receiver answered {status}"
    )
    pause = _seconds_in(retry_after) if status in _SLOW_DOWN else None
    return Attempt(status, error, pause=pause, disables=status == HTTPStatus.GONE)


def _seconds_in(retry_after: str | None) -> float:
    try:
        return min(BACKOFF_SECONDS[-1], Retry().parse_retry_after(retry_after or ""))
    except (InvalidHeader, ValueError, OverflowError):
        return BACKOFF_SECONDS[0]
