"""Reading events as they come: long polls and streams."""

import time
from collections.abc import Generator

from overtrick.aliases import Json
from overtrick.app.errors import Problem, unauthorized
from overtrick.app.notifier import Waiter
from overtrick.app.queries import Reading
from overtrick.app.service import Service
from overtrick.postgres import events
from overtrick.projections.events import event_view
from overtrick.telemetry import metrics

_STREAM_PAGE = 200


class Watch:
    """A place among the process's waiters, from when it is made until it is closed."""

    def __init__(self, service: Service, reading: Reading, after: int) -> None:
        notifier, most, caller = service.notifier, service.settings.max_waiters, reading.caller
        # One player cannot use up the places, nor one tenant's key or a crowd's token all of them.
        share = most // 2 if caller.seat is None else most // 40
        if notifier.waiting(caller.id) >= max(1, share):
            raise Problem(
                "too-many-waiters", "This credential has too many streams and polls open."
            )
        if notifier.readers >= most:
            raise Problem("unavailable", "This server has no room for another stream or long poll.")
        self._service, self._reading = service, reading
        self._waiter = Waiter(reading.row.id, caller.id, after)
        self._open = True
        notifier.add(self._waiter)
        metrics.WAITERS.inc()

    def close(self) -> None:
        if self._open:
            self._open = False
            self._service.notifier.remove(self._waiter)
            metrics.WAITERS.dec()

    def poll(self, limit: int, seconds: float) -> Json:
        give_up = time.monotonic() + seconds
        while True:
            page = events_page(self._service, self._reading, self._waiter.seq, limit)
            left = give_up - time.monotonic()
            if page["events"] or left <= 0 or self._service.notifier.closed.is_set():
                return page
            self._waiter.wait(left)

    def stream(self) -> Generator[list[Json], None, None]:
        """Events in batches, and an empty batch for each heartbeat, up to the game's end."""
        service, reading, waiter = self._service, self._reading, self._waiter
        while not service.notifier.closed.is_set():
            page = events_page(service, reading, waiter.seq, _STREAM_PAGE)
            if page["events"]:
                waiter.seq, last_type = page["events"][-1]["seq"], page["events"][-1]["type"]
                yield page["events"]
                if last_type == "game_ended" or reading.is_over_after(waiter.seq):
                    return
            more = page["more"]
            del page  # An idle stream should not keep its last events in memory.
            while not more and not waiter.wait(service.settings.heartbeat_seconds):
                yield []


def events_page(service: Service, reading: Reading, after: int, limit: int) -> Json:
    stored = events.following(service.db, reading.row.id, after, limit + 1, reading.caller.id)
    if stored is None:
        raise unauthorized()
    if reading.at:
        stored = [event for event in stored if event["seq"] <= reading.at]
    shown = [event_view(event, reading.viewer) for event in stored[:limit]]
    return {"events": shown, "more": len(stored) > limit}
