"""Whether this process can take moves, and giving back the time in which it could not.

It has a connection of its own, and judges only by its own statements, so no caller's errors or
load can make an outage.
"""

import logging
import random
import time
from contextlib import suppress
from enum import StrEnum

from overtrick.app.clock import ServiceClock
from overtrick.app.notifier import DUE_WORK, Notifier
from overtrick.app.signer import Signer, WrongKey
from overtrick.postgres import heartbeat
from overtrick.postgres.database import DATABASE_FAULTS, Database, Unavailable
from overtrick.postgres.heartbeat import FailedMove
from overtrick.telemetry import logs

_BEAT_SECONDS = 0.4
_FIRST_BEAT_GAP_MS = 1200
_ROW_LOCKED_SECONDS = 3
_RETRY_AFTER_MS = 1000
_MOST_FAILED_MOVES = 100_000
_FAULT = "fault"


class Role(StrEnum):
    API = "api"
    WORKER = "worker"


class Health:
    def __init__(
        self, db: Database, own: Database, clock: ServiceClock, signer: Signer, notifier: Notifier
    ) -> None:
        """`db` is the pool that requests use, and `own` is for this alone."""
        self._db, self._own, self._clock, self._signer = db, own, clock, signer
        self._notifier = notifier
        self.fault: str | None = None
        self._roles: set[Role] = set()
        self._has_begun = self._has_failed = self._is_suspect = False
        self._faults_seen, self._beat_at = 0, time.monotonic()
        self._failed_moves: dict[tuple[str, str], FailedMove] = {}

    def vouch_for(self, role: Role) -> None:
        is_first = not self._roles
        self._roles.add(role)
        if is_first:
            # At different paces, so that no two processes keep meeting at the row.
            self._notifier.repeat(self._check, _BEAT_SECONDS * random.uniform(0.9, 1.1), _FAULT)

    def move_failed(self, game_id: str, digest: bytes, seconds: float) -> None:
        """For a fault that need not stop other games, such as a lock on this one's row."""
        now, key = self._clock.now(), (game_id, digest.hex())
        since = now - int(1000 * seconds)
        if earlier := self._failed_moves.get(key):
            since = min(since, earlier.since)
        if earlier or len(self._failed_moves) < _MOST_FAILED_MOVES:
            self._failed_moves[key] = FailedMove(*key, since, now + _RETRY_AFTER_MS)
        self._notifier.wake(_FAULT)

    def _check(self) -> None:
        try:
            self._own.resume()
            self._signer.check(self._own)
            self._beat()
        except WrongKey as error:
            self._report(str(error))
        except DATABASE_FAULTS as error:
            self._has_failed = self._is_suspect = True
            cause = error if isinstance(error, Unavailable) else type(error).__name__
            self._report(f"moves cannot be written to the database ({cause})")
            with suppress(*DATABASE_FAULTS):
                heartbeat.report_failure(self._own, self._clock.now())
            time.sleep(_BEAT_SECONDS / 2)

    def _beat(self) -> None:
        own, clock, faults = self._own, self._clock, self._db.faults
        if not self._has_begun:
            heartbeat.begin(own, clock.now())
            # Every process was stopped, however briefly.
            self._has_failed |= (
                clock.now() - heartbeat.read_clock(own).last_beat > _FIRST_BEAT_GAP_MS
            )
            self._has_begun = True
        if self._is_suspect or faults != self._faults_seen:
            heartbeat.try_growing_the_log(own)
        roles, now = (Role.API in self._roles, Role.WORKER in self._roles), clock.now()
        beat = heartbeat.beat(own, now, *roles, self._has_failed, clock.slew)
        if beat is None:
            if time.monotonic() - self._beat_at > _ROW_LOCKED_SECONDS:
                self._report("another process's heartbeat has not committed")
            return
        self._has_failed, self._is_suspect = False, beat.any_failed and not beat.is_over
        self._faults_seen, self._beat_at = faults, time.monotonic()
        self._db.resume()
        self._report(None)
        clock.adjust(own, beat.clock, now)
        if beat.is_outage and beat.is_over:
            if excused := heartbeat.excuse_outage(own, clock.now()):
                logs.emit(logging.WARNING, "an outage is excused", ms=excused[0], games=excused[1])
        if not beat.any_failed and self._failed_moves:
            self._excuse_failed_moves()
        self._notifier.wake(DUE_WORK)

    def _excuse_failed_moves(self) -> None:
        failed = self._failed_moves.copy()
        heartbeat.excuse_failed_moves(self._own, list(failed.values()))
        for key, move in failed.items():
            if self._failed_moves[key] is move:
                del self._failed_moves[key]
        logs.emit(logging.WARNING, "moves failed, and their time is excused", moves=len(failed))

    def _report(self, fault: str | None) -> None:
        if bool(fault) != bool(self.fault):
            logs.emit(logging.ERROR if fault else logging.WARNING, fault or "moves are taken again")
        self.fault = fault
