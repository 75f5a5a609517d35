"""The service's clock, which all processes share, and which never jumps back.

It follows the database's clock. When that jumps, it keeps its steady course instead, and the
difference is stored for other processes. Only if this machine's clock agrees does it follow:
forward at once, which counts as an outage, and backward by running a little slow.
"""

import logging
import time

from overtrick.aliases import Millis
from overtrick.postgres import heartbeat
from overtrick.postgres.database import Session
from overtrick.postgres.heartbeat import ClockReading
from overtrick.telemetry import logs

_JUMP_MS = 1000
_PRECISE_MS = 100
_SLEW = 0.02


class ServiceClock:
    def __init__(self, db: Session) -> None:
        self._db = db
        self._origin: float | None = None
        self.slew = 0.0
        """By how much of the time that passes it should fall back."""

    def now(self) -> Millis:
        if self._origin is None:
            reading = heartbeat.read_clock(self._db)
            self._set(max(reading.database + reading.offset, reading.last_beat))
        assert self._origin is not None
        return int(time.monotonic() * 1000 + self._origin)

    def keep_up_with(self, last_beat: Millis) -> None:
        """A process that lagged would write moves whose deadlines had already passed."""
        if last_beat > self.now() + _JUMP_MS:
            self._set(last_beat)

    def adjust(self, db: Session, reading: ClockReading, asked_at: Millis) -> None:
        delay = self.now() - asked_at
        self.keep_up_with(reading.last_beat)
        steady, machine = self.now(), int(time.time() * 1000)
        told, offset, margin = reading.database + reading.offset, reading.offset, _JUMP_MS + delay
        if min(reading.database, machine) > steady + margin:
            self._set(reading.database)
            offset = 0
        elif abs(told - steady) > margin:
            offset = steady - reading.database if abs(steady - reading.database) > margin else 0
        elif delay < _PRECISE_MS:
            self._set(told)
        self.slew = _SLEW if steady > machine + _PRECISE_MS else 0.0
        if offset != reading.offset:
            heartbeat.set_clock_offset(db, reading.offset, offset)
            logs.emit(logging.WARNING, "the database's clock jumped", offset_ms=offset)

    def _set(self, now: Millis) -> None:
        self._origin = now - time.monotonic() * 1000
