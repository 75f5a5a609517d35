"""The moves that the service makes itself: bots' turns, timeouts and expiry."""

from overtrick.bots import standard
from overtrick.rules.commands import CallOff, ChangeController, Command, Forfeit, Move
from overtrick.tables.draft import Draft
from overtrick.tables.replaying import keep, refresh, take
from overtrick.tables.service import Service
from overtrick.tables.table import TIMEOUT, duty
from overtrick.telemetry import metrics
from overtrick.views.game import game_view, tricks_view
from overtrick.views.viewer import Viewer

_MOVES_A_VISIT = 16
"""So that a table of bots goes to the back of the queue now and then."""


def attend(service: Service, game_id: str) -> None:
    """Does what is due. If a player's move wins the race, there is nothing left to do."""
    table, found = refresh(service, game_id, take(service, game_id))
    draft = Draft(table, found.now, found.open_gap_ms)
    done: list[str] = []
    while len(done) < _MOVES_A_VISIT:
        due = duty(table.log, draft.excused_ms)
        if due is None or due[1] > max(draft.now, table.log.at):
            break
        if due[0] == TIMEOUT:
            _time_out(draft)
        else:
            _take_turn(draft, "bot")
        done.append("timeout" if due[0] == TIMEOUT else "bot")
    if not done or draft.commit(service):
        keep(service, table)
        for outcome in done:
            metrics.commands(outcome).inc()


def expire(service: Service, game_id: str, idle_since_seq: int) -> None:
    table, found = refresh(service, game_id, take(service, game_id))
    if table.log.seq == idle_since_seq:
        draft = Draft(table, found.now)
        _must(draft, CallOff("expired"), "referee")
        draft.commit(service)


def _time_out(draft: Draft) -> None:
    log = draft.table.log
    seat = log.game.to_act
    assert log.clock is not None and seat is not None
    match log.clock.settings.on_timeout:
        case "forfeit":
            _must(draft, Forfeit(seat), "timeout")
        case "bot":
            _must(draft, ChangeController(seat, standard.NAME), "timeout")
            _take_turn(draft, "bot", may_bid_blind=False)
        case _:
            _take_turn(draft, "timeout", may_bid_blind=False)


def _take_turn(draft: Draft, actor: str, may_bid_blind: bool = True) -> None:
    """A turn is two commands where the seat has to look first."""
    game = draft.table.log.game
    turn = game.turn
    while game.turn == turn and game.hand:
        view = game_view(game, Viewer(game.to_act), draft.table.players)
        move: Move = standard.choose_move(view, tricks_view(game.hand), may_bid_blind=may_bid_blind)
        _must(draft, move, actor)


def _must(draft: Draft, command: Command, actor: str) -> None:
    if refusal := draft.add(command, actor):
        raise RuntimeError(f"the {actor}'s own command was refused: {refusal.code}")
