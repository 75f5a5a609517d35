"""A caller's command: authorise, look for the idempotency key, replay, judge, append, answer."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict
from typing import NamedTuple

import orjson

from overtrick.record.codec import Json
from overtrick.rules import commands
from overtrick.rules.legality import Refusal
from overtrick.rules.setup import check_seat
from overtrick.store import events, refusals
from overtrick.store.games import Earlier
from overtrick.tables import access
from overtrick.tables.access import Caller
from overtrick.tables.draft import Draft
from overtrick.tables.problems import Problem, unauthorized
from overtrick.tables.replaying import catch_up, keep, opened, refresh, take
from overtrick.tables.service import Service
from overtrick.tables.table import Table
from overtrick.telemetry import metrics
from overtrick.views.events import event_view
from overtrick.views.viewer import Viewer

MAX_HANDOVERS = 50
"""A seat in a hand. Unlike moves they could go on for ever, and each lengthens every replay."""
_ATTEMPTS = 50
_MANAGER_ONLY: tuple[object, ...] = (
    commands.Start,
    commands.Pause,
    commands.Resume,
    commands.CallOff,
)
_SELF_OR_MANAGER = (commands.Forfeit, commands.ChangeController)


class Order(NamedTuple):
    """A command as it arrives. For a seat's command, `build` takes the seat and then `args`."""

    build: Callable[..., commands.Command]
    args: tuple[object, ...] = ()
    seat: int | None = None
    turn: int | None = None
    key: str | None = None


def fingerprint(value: object) -> bytes:
    """Keys are stored hashed, since a platform may build them from its players' ids."""
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).digest()[:16]


def key_reused() -> Problem:
    return Problem("idempotency-key-reused", "This Idempotency-Key was used for another request.")


def submit(service: Service, caller: Caller, game_id: str, order: Order) -> Json:
    table = take(service, game_id)
    if table is None:
        table, _ = refresh(service, game_id, None)
    try:
        access.admit(caller, table.head)
        command, viewer = _authorise(caller, table, order)
    except Exception:
        keep(service, table)
        raise
    actor = "seat" if caller.game_id else "platform"
    # A key is its seat's own, or one seat could fetch another's answer.
    key = fingerprint([getattr(command, "seat", None), order.key]) if order.key else None
    request = fingerprint([type(command).__name__, command, order.turn]) if key else None

    # A move is first tried on the game in hand, since the append checks all that was assumed.
    # Every other outcome is settled on a fresh reading.
    base: Table | None = table
    if isinstance(command, commands.Move):
        draft = _accepted(service, table, command, actor, order.turn)
        if draft is None and catch_up(service, table):
            draft = _accepted(service, table, command, actor, order.turn)
        if draft:
            if draft.commit(service, caller.id, key, request):
                return _answer(service, draft, viewer)
            base = None
    for _ in range(_ATTEMPTS):
        table, found = refresh(service, game_id, base, None, caller.id, key)
        draft, base = Draft(table, found.now, found.open_gap_ms), None
        if not found.credential_is_live:
            raise unauthorized()
        if found.earlier:
            keep(service, table)
            return _answer_again(service, game_id, found.earlier, request, viewer)
        if _changes_nothing(table, command, actor):
            return _answer(service, draft, viewer)
        if refusal := draft.add(command, actor, order.turn):
            raise _refuse(service, table, command, order.turn, actor, refusal)
        if draft.commit(service, caller.id, key, request):
            return _answer(service, draft, viewer)
    raise Problem("unavailable", "The game is changing too fast to take this command; try again.")


def _authorise(caller: Caller, table: Table, order: Order) -> tuple[commands.Command, Viewer]:
    if order.build in _MANAGER_ONLY:
        access.require(caller, "games")
        return order.build(*order.args), Viewer()
    scopes = ("games", "play") if order.build in _SELF_OR_MANAGER else ("play",)
    seat = access.named_seat(caller, order.seat, *scopes)
    check_seat(table.log.game.rules, seat, "seat")
    return order.build(seat, *order.args), Viewer(seat if access.may_act_as(caller, seat) else None)


def _accepted(
    service: Service, table: Table, move: commands.Move, actor: str, turn: int | None
) -> Draft | None:
    draft, clock = Draft(table, service.db.now()), table.log.clock
    # If the move would spend the bank, an outage may be to blame, which only a fresh reading shows.
    if clock and draft.now > (clock.turn_ends() or 0):
        return None
    return None if draft.add(move, actor, turn) else draft


def _changes_nothing(table: Table, command: commands.Command, actor: str) -> bool:
    game = table.log.game
    if not isinstance(command, commands.ChangeController) or game.result:
        return False
    if game.bots[command.seat] == command.bot:
        return True
    if actor == "seat" and command.bot and game.handovers[command.seat] >= MAX_HANDOVERS:
        detail = f"A player may hand its seat to a bot at most {MAX_HANDOVERS} times in a hand."
        raise Problem("limit-reached", detail)
    return False


def _answer(service: Service, draft: Draft, viewer: Viewer) -> Json:
    shown = [event_view(event, viewer) for event in draft.events]
    answer = {"events": shown, "game": draft.table.view(viewer)}
    keep(service, draft.table)
    metrics.commands("accepted").inc()
    return answer


def _answer_again(
    service: Service, game_id: str, earlier: Earlier, request: bytes | None, viewer: Viewer
) -> Json:
    if earlier.request != request:
        raise key_reused()
    appended = events.between(service.db, game_id, earlier.first_seq, earlier.last_seq)
    with opened(service, game_id, earlier.last_seq) as then:
        then.excused_ms = 0
        metrics.commands("repeated").inc()
        return {"events": [event_view(e, viewer) for e in appended], "game": then.view(viewer)}


def _refuse(
    service: Service,
    table: Table,
    command: commands.Command,
    turn: int | None,
    actor: str,
    refusal: Refusal,
) -> Problem:
    game_id, seq = table.log.game_id, table.log.seq
    keep(service, table)
    asked = {"type": _COMMAND_NAMES[type(command)], **asdict(command), "turn": turn}
    refusals.add(service.db, game_id, seq, asked.pop("seat", None), actor, asked, refusal)
    metrics.commands("refused").inc()
    return Problem(refusal.code, refusal.detail)


_COMMAND_NAMES: dict[type, str] = {
    commands.Draw: "draw",
    commands.Look: "look",
    commands.Bid: "bid",
    commands.Pass: "pass",
    commands.Play: "play",
    commands.AddEntropy: "entropy",
    commands.ChangeController: "controller",
    commands.Forfeit: "forfeit",
    commands.Start: "start",
    commands.Pause: "pause",
    commands.Resume: "resume",
    commands.CallOff: "void",
}
