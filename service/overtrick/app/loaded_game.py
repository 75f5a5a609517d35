"""A game in memory: its replayed log, and what is kept beside the log."""

from enum import StrEnum
from typing import NamedTuple

from overtrick.aliases import Json, Millis
from overtrick.eventlog.codec import encode
from overtrick.eventlog.log import Log
from overtrick.eventlog.times import format_time, parse_time
from overtrick.postgres.appending import DerivedColumns
from overtrick.postgres.games import GameRow
from overtrick.projections.game import game_view
from overtrick.projections.viewer import SPECTATOR, Viewer
from overtrick.rules.game import Status
from overtrick.rules.options import DEFAULTS


class LoadedGame(NamedTuple):
    """Shared between requests, so nothing changes it. A write works on a copy of its log."""

    log: Log
    row: GameRow
    """The game as it was last read or written, even if `log` stops at an earlier event."""

    @property
    def players(self) -> list[str | None]:
        return _players(self.row, self.log.game.rules.players)

    def as_first_answered(self) -> "LoadedGame":
        """Without any outage since, so that a retry gets the same answer."""
        return LoadedGame(self.log, self.row._replace(excused_ms=0))

    def view(self, viewer: Viewer) -> Json:
        excused = self.row.excused_ms if self.log.seq == self.row.seq else 0
        return _view(self.log, viewer, self.row.external_ref, self.players, excused)


def _players(row: GameRow, seats: int) -> list[str | None]:
    by_seat = row.players or {}
    return [by_seat.get(str(seat)) for seat in range(seats)]


def _view(
    log: Log, viewer: Viewer, external_ref: str | None, players: list[str | None], excused: Millis
) -> Json:
    clock = log.clock
    deadline = clock and clock.deadline
    return {
        "id": log.game_id,
        "external_ref": external_ref,
        "commitment": log.created.commitment,
        "seq": log.seq,
        "hash": log.hash.hex(),
        "created_at": format_time(log.created_at),
        "updated_at": format_time(log.at),
        "deadline": format_time(deadline + excused) if deadline else None,
        "clock": clock and {**encode(clock.settings), "banks_ms": list(clock.banks)},
        **game_view(log.game, viewer, players),
    }


def summary_of(log: Log) -> Json:
    """A spectator's view, less what is kept beside the log, so that erasure need not reach it."""
    rules = log.game.rules
    return _view(log, SPECTATOR, None, [None] * rules.players, 0) | {"rules": rules.changed}


def view_of_summary(summary: Json, row: GameRow) -> Json:
    view: Json = summary | {"external_ref": row.external_ref, "rules": DEFAULTS | summary["rules"]}
    for seat, player in zip(view["seats"], _players(row, len(view["seats"])), strict=True):
        seat["player"] = player
    if view["deadline"] and row.excused_ms:
        view["deadline"] = format_time(parse_time(view["deadline"]) + row.excused_ms)
    return view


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
