"""A game in memory: its replayed log, and what is kept beside the log."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from overtrick.aliases import Json, Millis
from overtrick.bots.names import EXPERT
from overtrick.eventlog.clock import Clock
from overtrick.eventlog.codec import encode
from overtrick.eventlog.log import Log
from overtrick.eventlog.players import players_at
from overtrick.eventlog.times import format_time, parse_time
from overtrick.postgres.appending import DerivedColumns
from overtrick.postgres.games import GameRow
from overtrick.projections.game import public_view, with_cards
from overtrick.projections.viewer import Viewer
from overtrick.rules.events import ANYTHING
from overtrick.rules.game import Status
from overtrick.rules.options import DEFAULTS


class LoadedGame(NamedTuple):
    """Shared between requests, so nothing changes it. A write works on a copy of its log."""

    log: Log
    row: GameRow
    """The game as it was last read or written, even if `log` stops at an earlier event."""

    def as_first_answered(self) -> "LoadedGame":
        """Without any outage since, so that a retry gets the same answer."""
        return LoadedGame(self.log, self.row._replace(excused_ms=0))

    def view(self, viewer: Viewer) -> Json:
        log = self.log
        return with_cards(_with_row(_public_view(log, log.seq), self.row), log.game, viewer)


@lru_cache(maxsize=128)
def _public_view(log: Log, seq: int) -> Json:
    """Kept for a moment, since a move's answer, summary and pushed views all start from it."""
    clock = log.clock
    return {
        "id": log.game_id,
        "external_ref": None,
        "commitment": log.created.commitment,
        "seq": seq,
        "hash": log.hash.hex(),
        "created_at": format_time(log.created_at),
        "updated_at": format_time(log.at),
        "deadline": format_time(clock.deadline) if clock and clock.deadline else None,
        "clock": clock and _clock_view(clock),
        "seats_may": encode(log.created.seats_may or ANYTHING),
        **public_view(log.game),
    }


def _clock_view(clock: Clock) -> Json:
    view = encode(clock.settings) | {"banks_ms": list(clock.banks)}
    return view | {"timeouts": list(clock.timeouts)} if clock.timeouts else view


def _with_row(public: Json, row: GameRow) -> Json:
    """Adds what is kept beside the log."""
    view = public | {"external_ref": row.external_ref}
    if row.players:
        players = players_at(row.seatings, len(public["seats"]), public["seq"])
        view["seats"] = [seat | {"player": players[seat["seat"]]} for seat in public["seats"]]
    if row.excused_ms and public["deadline"] and public["seq"] == row.seq:
        view["deadline"] = format_time(parse_time(public["deadline"]) + row.excused_ms)
    return view


def summary_of(log: Log) -> Json:
    """What is stored for lists. It has no player's id, so erasure need not reach it."""
    return _public_view(log, log.seq) | {"rules": log.game.rules.changed}


def view_of_summary(summary: Json, row: GameRow) -> Json:
    return _with_row(summary, row) | {"rules": DEFAULTS | summary["rules"]}


class DueFor(StrEnum):
    TIMEOUT = "timeout"
    BOT = "bot"
    BOTS_ALONE = "bots_alone"
    EXPERT = "expert"
    EXPERTS_ALONE = "experts_alone"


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
        if game.bots[seat] == EXPERT:
            return DueFor.EXPERTS_ALONE if all(game.bots) else DueFor.EXPERT, due
        return DueFor.BOTS_ALONE if all(game.bots) else DueFor.BOT, due
    return (DueFor.TIMEOUT, clock.deadline + excused_ms) if clock and clock.deadline else None


def derived_columns(log: Log, excused_ms: Millis = 0) -> DerivedColumns:
    due_for, due_at = due_work(log, excused_ms) or (None, None)
    timed, due = bool(log.clock and log.clock.deadline), format_time(due_at) if due_at else None
    last_event = log.seq, log.hash, format_time(log.at)
    return DerivedColumns(log.game.status, *last_event, timed, due_for, due)
