"""The moves that the service makes itself: bots' turns, timeouts and expiry."""

import time
from functools import partial

from overtrick.app.loaded_game import DueFor, due_work
from overtrick.app.pending import PendingEvents
from overtrick.app.process_pool import ProcessPool
from overtrick.app.service import Service
from overtrick.bots import expert, standard
from overtrick.bots.names import STANDARD
from overtrick.eventlog.log import Actor
from overtrick.projections.game import game_view, tricks_view
from overtrick.projections.viewer import Viewer
from overtrick.rules.commands import CallOff, ChangeController, Forfeit, Move, Reason
from overtrick.rules.events import OnTimeout
from overtrick.rules.game import Game
from overtrick.rules.judging import legal
from overtrick.rules.scoring import Standing
from overtrick.rules.variants import NewerFormat
from overtrick.search.position import Position
from overtrick.telemetry.metrics import Outcome, count_command

_MOVES_A_VISIT = 16
"""So that a table of bots goes to the back of the queue now and then."""
_SEARCHING = (DueFor.EXPERT, DueFor.EXPERTS_ALONE)


def run_due_work(service: Service, game_id: str) -> None:
    """If a player's move wins the race, there is nothing left to do."""
    done: list[Outcome] = []

    def decide(pending: PendingEvents) -> None:
        done.clear()
        while len(done) < _MOVES_A_VISIT:
            due = due_work(pending.log, pending.excused_ms)
            if due is None or due[0] in _SEARCHING or due[1] > max(pending.now, pending.log.at):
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


def run_expert(service: Service, searches: ProcessPool, game_id: str) -> None:
    """It thinks before the update, so that the move is timed from when it is made."""
    loaded = service.games.load(game_id)
    for _ in range(_MOVES_A_VISIT):
        due, game = due_work(loaded.log, 0), loaded.log.game
        if not due or due[0] not in _SEARCHING or due[1] > max(service.clock.now(), loaded.log.at):
            return
        assert game.hand and game.to_act is not None
        move = _standard_move(game, game.to_act)
        standing = Standing(game.scores, game.bags, game.sets)
        position = Position.of(game.hand, game.to_act, standing, game.time_called)
        if len(among := expert.choices(position, legal(game, game.to_act), move)) > 1:
            move = searches.call("overtrick.bots.expert:best_move", position, among)
        decide = partial(_move_if_still_at, loaded.log.hash, move)
        loaded, appended = service.games.update(game_id, decide, guess=loaded)
        if appended:
            count_command(Outcome.BOT)


def _move_if_still_at(hash_: bytes, move: Move, pending: PendingEvents) -> None:
    if pending.log.hash == hash_:
        pending.add(move, Actor.BOT)


def _standard_move(game: Game, seat: int, stands_in: bool = False) -> Move:
    assert game.hand
    view = game_view(game, Viewer(seat))
    return standard.choose_move(view, tricks_view(game.hand), stands_in=stands_in)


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
    while game.turn == turn:
        pending.add(_standard_move(game, seat, stands_in), actor)
