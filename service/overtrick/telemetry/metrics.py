"""Prometheus metrics. Under `serve`, each process writes to a shared folder and they add up."""

import os
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

_OWN = CollectorRegistry()
_COMMANDS = Counter("overtrick_commands", "Commands, by outcome.", ["outcome"], registry=_OWN)
_LATENCY = Histogram(
    "overtrick_request_seconds",
    "Time to answer a request, long polls aside.",
    ["operation", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=_OWN,
)
WAITERS = Gauge(
    "overtrick_waiters", "Open streams and long polls.", multiprocess_mode="livesum", registry=_OWN
)
WEBHOOK_ATTEMPTS = Counter(
    "overtrick_webhook_attempts", "Webhook attempts, by outcome.", ["outcome"], registry=_OWN
)
_BACKLOG = {
    "late_clocks": "Games whose timeout is more than a second overdue.",
    "late_bots": "Games whose bot is more than a second overdue.",
    "webhook_backlog": "Webhook deliveries that are pending.",
    "worker_heartbeat_age_seconds": "Time since a worker last ran.",
}


class Outcome(StrEnum):
    ACCEPTED = "accepted"
    REFUSED = "refused"
    REPEATED = "repeated"
    BOT = "bot"
    TIMEOUT = "timeout"


_commands = cache(_COMMANDS.labels)


def count_command(outcome: Outcome) -> None:
    _commands(outcome).inc()


@cache
def latency(operation: str, status: int) -> Histogram:
    return _LATENCY.labels(operation, str(status))


def exposition(backlog: Mapping[str, float] | None) -> bytes:
    """`backlog` comes from the database, so all instances share it. None if that is away."""
    scrape = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(scrape)  # type: ignore[no-untyped-call]
    else:
        scrape.register(_OWN)
    scrape.register(_Backlog(backlog))
    return generate_latest(scrape)


class _Backlog(Collector):
    """Read at each scrape and kept nowhere, so that it is not summed over the processes."""

    def __init__(self, backlog: Mapping[str, float] | None) -> None:
        self._backlog = backlog

    def collect(self) -> Iterator[GaugeMetricFamily]:
        up = self._backlog is not None
        yield GaugeMetricFamily("overtrick_database_up", "Whether the database answers.", up)
        for name, value in (self._backlog or {}).items():
            yield GaugeMetricFamily(f"overtrick_{name}", _BACKLOG[name], value)
