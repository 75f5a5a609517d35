"""Limits on the commands that could lengthen a log for ever, so that every bundle can be read.

Moves need none: the rules bound them by the number of hands.
"""

from overtrick.eventlog.log import Actor, Log
from overtrick.postgres import events
from overtrick.postgres.database import Session
from overtrick.problems import Problem
from overtrick.rules import commands
from overtrick.rules.commands import Command
from overtrick.rules.events import EVENT_TYPES

MAX_HANDOVERS = 50
"""A seat in a hand, since each lengthens every replay of it."""
MAX_BY_A_SEAT = 1000
MAX_BY_THE_PLATFORM = 2000
_BOUNDED = (commands.ChangeController, commands.Pause, commands.ChangePlayer, commands.Adjust)
_BOUNDED_EVENTS = [name for name, kind in EVENT_TYPES.items() if kind.asked_by in _BOUNDED]


def check_room(db: Session, log: Log, command: Command, actor: Actor) -> None:
    if not isinstance(command, _BOUNDED) or log.game.result:
        return
    seat = None
    most = MAX_BY_THE_PLATFORM
    what = "A game's managers may pause, adjust or reseat it"
    if actor is Actor.SEAT and isinstance(command, commands.ChangeController):
        seat = command.seat
        most = MAX_BY_A_SEAT
        what = "A player may change its seat's controller"
        if command.bot and log.game.handovers[seat] >= MAX_HANDOVERS:
            detail = f"A player may hand its seat to a bot at most {MAX_HANDOVERS} times in a hand."
            raise Problem("limit-reached", detail)
    if log.seq > most and events.count(db, log.game_id, _BOUNDED_EVENTS, actor, seat) >= most:
        raise Problem("limit-reached", f"{what} at most {most:,} times in a game.")
