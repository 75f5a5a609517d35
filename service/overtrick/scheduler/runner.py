"""The scheduler's loops. Each has its own thread, so that none waits behind another."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from overtrick.app.health import Role
from overtrick.app.loaded_game import DueFor
from overtrick.app.notifier import DUE_WORK
from overtrick.app.process_pool import ProcessPool
from overtrick.app.service import Service, Unavailable
from overtrick.postgres import credentials, due_work, heartbeat, stored_answers, webhooks
from overtrick.postgres.database import DATABASE_FAULTS
from overtrick.scheduler.moves import expire, run_due_work, run_expert
from overtrick.telemetry import logs

# Games taken in one round. Tables where nobody is waiting get the smallest share.
_SHARES = {DueFor.TIMEOUT: 48, DueFor.BOT: 24, DueFor.BOTS_ALONE: 2}
_EXPERTS_SHARES = {DueFor.EXPERT: 16, DueFor.EXPERTS_ALONE: 1}
_SET_ASIDE_SECONDS = 600
_AFTER_A_DATABASE_FAULT_SECONDS = 10


class Scheduler:
    def __init__(self, service: Service) -> None:
        self._service, self._pool = service, ThreadPoolExecutor(4)
        self._searches = ProcessPool(1)
        self._set_aside_until: dict[str, float] = {}
        settings, repeat = service.settings, service.notifier.repeat
        tidy = min(60, settings.idle_expiry_seconds / 4, settings.start_expiry_seconds / 4)
        service.health.vouch_for(Role.WORKER)
        self._threads = [
            repeat(self._run_due_work, 0.2, DUE_WORK),
            repeat(self._run_experts, 0.2, DUE_WORK),
            repeat(self._tidy, tidy),
        ]

    def join(self) -> None:
        """Returns once the notifier is closed and the work in hand is done."""
        for thread in self._threads:
            thread.join()
        self._pool.shutdown()

    def _run_due_work(self) -> bool:
        due = due_work.claim(
            self._service.db, self._service.clock.now(), _SHARES, self._set_aside()
        )
        list(self._pool.map(lambda game_id: self._guarded(run_due_work, game_id), due))
        return bool(due)

    def _run_experts(self) -> bool:
        service = self._service
        due = due_work.claim(service.db, service.clock.now(), _EXPERTS_SHARES, self._set_aside())
        for game_id in due:
            self._guarded(lambda _, each: run_expert(service, self._searches, each), game_id)
        return bool(due)

    def _tidy(self) -> bool:
        db, settings = self._service.db, self._service.settings
        limits = settings.start_expiry_seconds, settings.idle_expiry_seconds
        idle = due_work.idle_games(db, self._service.clock.now(), *limits, self._set_aside())
        for game_id, seq in idle:
            self._guarded(expire, game_id, seq)
        for table in (credentials, heartbeat, stored_answers, webhooks):
            table.prune(db)
        return bool(idle)

    def _set_aside(self) -> list[str]:
        now, games = time.monotonic(), self._set_aside_until.copy().items()
        return [game_id for game_id, until in games if until > now]

    def _guarded(self, work: Callable[..., None], game_id: str, *args: object) -> None:
        """A game that this process cannot serve is left to others, which may be a later release."""
        try:
            work(self._service, game_id, *args)
        except Unavailable:
            raise
        except Exception as error:
            logs.failure("a game cannot be served, and is set aside", error, game=game_id)
            may_pass = isinstance(error, DATABASE_FAULTS)
            seconds = _AFTER_A_DATABASE_FAULT_SECONDS if may_pass else _SET_ASIDE_SECONDS
            self._set_aside_until[game_id] = time.monotonic() + seconds
