"""The moves that the service makes itself: bots' turns, timeouts and expiry."""

import time

from overtrick.app.loaded_game import DueFor, due_work
from overtrick.app.pending import PendingEvents
from overtrick.app.service import Service
from overtrick.bots import standard
from overtrick.bots.names import STANDARD
from overtrick.eventlog.log import Actor
from overtrick.projections.game import game_view, tricks_view
from overtrick.projections.viewer import Viewer
from overtrick.rules.commands import CallOff, ChangeController, Forfeit, Reason
from overtrick.rules.events import OnTimeout
from overtrick.rules.variants import NewerFormat
from overtrick.telemetry.metrics import Outcome, count_command

_MOVES_A_VISIT = 16
"""So that a table of bots goes to the back of the queue now and then."""


def run_due_work(service: Service, game_id: str) -> None:
    """If a player's move wins the race, there is nothing left to do."""
    done: list[Outcome] = []

    def decide(pending: PendingEvents) -> None:
        done.clear()
        while len(done) < _MOVES_A_VISIT:
            due = due_work(pending.log, pending.excused_ms)
            if due is None or due[1] > max(pending.now, pending.log.at):
                return
            if due[0] is DueFor.TIMEOUT:
                _time_out(pending)
            else:
                _take_turn(pending, Actor.BOT)
            done.append(Outcome.TIMEOUT if due[0] is DueFor.TIMEOUT else Outcome.BOT)
            time.sleep(0)  # People's requests get in between a bot's moves.

    service.games.update(game_id, decide)
    for outcome in done:
        count_command(outcome)


def expire(service: Service, game_id: str, idle_since_seq: int) -> None:
    def decide(pending: PendingEvents) -> None:
        if pending.log.seq == idle_since_seq:
            pending.add(CallOff(Reason.EXPIRED), Actor.REFEREE)

    service.games.update(game_id, decide)


def _time_out(pending: PendingEvents) -> None:
    clock, seat = pending.log.clock, pending.log.game.to_act
    assert clock is not None and seat is not None
    match clock.on_timeout():
        case OnTimeout.FORFEIT:
            pending.add(Forfeit(seat), Actor.TIMEOUT)
        case OnTimeout.BOT:
            pending.add(ChangeController(seat, STANDARD), Actor.TIMEOUT)
            _take_turn(pending, Actor.BOT, stands_in=True)
        case OnTimeout.AUTOPLAY:
            _take_turn(pending, Actor.TIMEOUT, stands_in=True)


def _take_turn(pending: PendingEvents, actor: Actor, stands_in: bool = False) -> None:
    """A turn is two commands where the seat has to look first."""
    game = pending.log.game
    turn, seat = game.turn, game.to_act
    assert seat is not None
    if game.bots[seat] not in (None, STANDARD):
        raise NewerFormat("a seat is played by a new bot")
    while game.turn == turn and game.hand:
        view = game_view(game, Viewer(seat))
        move = standard.choose_move(view, tricks_view(game.hand), stands_in=stands_in)
        pending.add(move, actor)
