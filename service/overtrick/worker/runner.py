"""The worker's loops. Each has its own thread, so that none waits behind another."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from overtrick.store import credentials, duties, webhooks
from overtrick.tables.duties import attend, expire
from overtrick.tables.hints import DUTIES, WEBHOOKS, Waiter
from overtrick.tables.service import Service, Unavailable
from overtrick.tables.table import BOT, BOTS_ALONE, TIMEOUT
from overtrick.telemetry import logs
from overtrick.worker.courier import Courier

# Games taken in one round. Tables where nobody is waiting get the smallest share.
_SHARES = {TIMEOUT: 48, BOT: 24, BOTS_ALONE: 2}


class Worker:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._courier = Courier(service)
        self._hands = ThreadPoolExecutor(4)
        settings = service.settings
        tidy = min(60, settings.idle_expiry_seconds / 4, settings.start_expiry_seconds / 4)
        loops: list[tuple[Callable[[], bool], float, str]] = [
            (self._beat, 0.5, "beat"),
            (self._attend_due, 0.2, DUTIES),
            (self._courier.send_due, 1, WEBHOOKS),
            (self._tidy, tidy, "tidy"),
        ]
        self._threads = [threading.Thread(target=self._loop, args=a, daemon=True) for a in loops]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def join(self) -> None:
        """Returns once the service's hints are closed and the work in hand is done."""
        for thread in self._threads:
            thread.join()
        self._hands.shutdown()
        self._courier.finish()

    def _loop(self, step: Callable[[], bool], seconds: float, topic: str) -> None:
        """`step` says whether there may be more to do at once."""
        hints, waiter = self._service.hints, Waiter(topic)
        hints.add(waiter)
        while not hints.closed.is_set():
            try:
                if step():
                    continue
            except Unavailable:
                pass
            except Exception as error:
                logs.failure("background work failed", error)
            waiter.wait(seconds)

    def _beat(self) -> bool:
        duties.beat(self._service.db)
        return False

    def _attend_due(self) -> bool:
        due = duties.claim_due(self._service.db, _SHARES)
        list(self._hands.map(lambda game_id: self._guarded(attend, game_id), due))
        return bool(due)

    def _tidy(self) -> bool:
        db, settings = self._service.db, self._service.settings
        idle = duties.idle_games(db, settings.start_expiry_seconds, settings.idle_expiry_seconds)
        expired = [self._guarded(expire, game_id, seq) for game_id, seq in idle]
        credentials.prune(db)
        webhooks.prune(db)
        return any(expired)

    def _guarded(self, duty: Callable[..., None], game_id: str, *args: object) -> bool:
        """One game that cannot be served must not hold up the rest."""
        try:
            duty(self._service, game_id, *args)
        except Unavailable:
            raise
        except Exception as error:
            logs.failure("a game could not be attended to", error, game=game_id)
            return False
        return True
