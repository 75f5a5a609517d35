"""A game in memory: its replayed log, and what is kept beside the log."""

from enum import StrEnum
from typing import NamedTuple

from overtrick.aliases import Json, Millis
from overtrick.eventlog.codec import encode
from overtrick.eventlog.log import Log
from overtrick.eventlog.times import format_time
from overtrick.postgres.appending import DerivedColumns
from overtrick.postgres.games import GameRow
from overtrick.projections.game import game_view
from overtrick.projections.viewer import Viewer
from overtrick.rules.game import Status


class LoadedGame(NamedTuple):
    """Shared between requests, so nothing changes it. A write works on a copy of its log."""

    log: Log
    row: GameRow
    """The game as it was last read or written, even if `log` stops at an earlier event."""

    @property
    def players(self) -> list[str | None]:
        by_seat = self.row.players or {}
        return [by_seat.get(str(seat)) for seat in range(self.log.game.rules.players)]

    def as_first_answered(self) -> "LoadedGame":
        """Without any outage since, so that a retry gets the same answer."""
        return LoadedGame(self.log, self.row._replace(excused_ms=0))

    def view(self, viewer: Viewer) -> Json:
        log, clock = self.log, self.log.clock
        deadline = clock and clock.deadline
        excused = self.row.excused_ms if log.seq == self.row.seq else 0
        return {
            "id": log.game_id,
            "external_ref": self.row.external_ref,
            "commitment": log.created.commitment,
            "seq": log.seq,
            "hash": log.hash.hex(),
            "updated_at": format_time(log.at),
            "deadline": format_time(deadline + excused) if deadline else None,
            "clock": clock and {**encode(clock.settings), "banks_ms": list(clock.banks)},
            **game_view(log.game, viewer, self.players),
        }


class DueFor(StrEnum):
    TIMEOUT = "timeout"
    BOT = "bot"
    BOTS_ALONE = "bots_alone"


def due_work(log: Log, excused_ms: Millis) -> tuple[DueFor, Millis] | None:
    """What the scheduler must do for the game if nobody else acts, and when."""
    game, clock = log.game, log.clock
    seat = game.to_act
    if seat is None or game.status is not Status.ACTIVE:
        return None
    if game.bots[seat]:
        paced = log.at + log.created.bot_pace_ms
        # Whatever its pace, and whatever else happens meanwhile, it moves within the turn's time.
        due = min(paced, clock.turn_ends() or paced) if clock else paced
        return DueFor.BOTS_ALONE if all(game.bots) else DueFor.BOT, due
    return (DueFor.TIMEOUT, clock.deadline + excused_ms) if clock and clock.deadline else None


def derived_columns(log: Log, excused_ms: Millis = 0) -> DerivedColumns:
    due_for, due_at = due_work(log, excused_ms) or (None, None)
    timed, due = bool(log.clock and log.clock.deadline), format_time(due_at) if due_at else None
    last_event = log.seq, log.hash, format_time(log.at)
    return DerivedColumns(log.game.status, *last_event, timed, due_for, due)
