"""A caller's command: who may give it, what it appends, and its answer."""

from dataclasses import asdict
from typing import NamedTuple

from overtrick.aliases import Json
from overtrick.app import access
from overtrick.app.access import Caller
from overtrick.app.errors import Problem, invalid
from overtrick.app.idempotency import command_fingerprint, fingerprint, key_reused
from overtrick.app.loaded_game import LoadedGame
from overtrick.app.log_limits import check_room
from overtrick.app.pending import PendingEvents, Refused
from overtrick.app.repository import KeyUsed
from overtrick.app.service import Service
from overtrick.eventlog.log import Actor
from overtrick.eventlog.players import Seating, players_at
from overtrick.postgres import events, refusals
from overtrick.postgres.games import Requester
from overtrick.projections.events import event_view
from overtrick.projections.viewer import SPECTATOR, Viewer
from overtrick.rules import commands
from overtrick.rules.commands import Command
from overtrick.rules.setup import check_seat
from overtrick.telemetry.metrics import Outcome, count_command


class Declared(NamedTuple):
    """Both names are stored, so neither may change."""

    in_refusals: str
    in_fingerprints: str
    scopes: tuple[str, ...]
    """An API key needs one of these. A seat's token may give any command that names its seat."""


COMMANDS: dict[type[Command], Declared] = {
    commands.Draw: Declared("draw", "Draw", ("play",)),
    commands.Look: Declared("look", "Look", ("play",)),
    commands.Bid: Declared("bid", "Bid", ("play",)),
    commands.Pass: Declared("pass", "Pass", ("play",)),
    commands.Play: Declared("play", "Play", ("play",)),
    commands.Claim: Declared("claim", "claim", ("play",)),
    commands.Redeal: Declared("redeal", "redeal", ("play",)),
    commands.ChangePlayer: Declared("player", "player", ("games",)),
    commands.CallTime: Declared("time", "time", ("games",)),
    commands.Adjust: Declared("adjustment", "adjustment", ("games",)),
    commands.AddEntropy: Declared("entropy", "AddEntropy", ("play",)),
    commands.ChangeController: Declared("controller", "ChangeController", ("games", "play")),
    commands.Forfeit: Declared("forfeit", "Forfeit", ("games", "play")),
    commands.Start: Declared("start", "Start", ("games",)),
    commands.Pause: Declared("pause", "Pause", ("games",)),
    commands.Resume: Declared("resume", "Resume", ("games",)),
    commands.CallOff: Declared("void", "CallOff", ("games",)),
}


class CommandRequest(NamedTuple):
    kind: type[Command]
    fields: Json
    """The command's, except for `seat`."""
    seat: int | None = None
    turn: int | None = None
    key: str | None = None
    player: str | None = None
    """For a substitution. It is kept out of the command, which is stored beyond erasure."""


def submit(service: Service, caller: Caller, game_id: str, asked: CommandRequest) -> Json:
    known, declared = service.games.cached_or_load(game_id), COMMANDS[asked.kind]
    access.admit(caller, known.row)
    command, viewer = _authorise(caller, known, asked)
    seat, actor = getattr(command, "seat", None), Actor.SEAT if caller.game_id else Actor.PLATFORM
    by = Requester(caller.id)
    if asked.key:
        # A key is its seat's own, or one seat could fetch another's answer.
        request = command_fingerprint(declared.in_fingerprints, command, asked.turn)
        by = Requester(caller.id, fingerprint([seat, asked.key]), request)

    def decide(pending: PendingEvents) -> None:
        if not _changes_nothing(pending, command, asked.player):
            check_room(service.db, pending.log, command, actor)
            pending.add(command, actor, asked.turn)
            if isinstance(command, commands.ChangePlayer):
                pending.substitute = Seating(command.seat, pending.log.seq, asked.player)

    # If the move would spend the bank, an outage may be to blame, which only a fresh load shows.
    clock = known.log.clock
    in_time = clock is None or service.clock.now() <= (clock.turn_ends() or 0)
    ends_turn = isinstance(command, commands.Move) and not isinstance(command, commands.Look)
    guess = known if in_time and ends_turn else None
    try:
        game, appended = service.games.update(game_id, decide, by, guess)
        count_command(Outcome.ACCEPTED)
    except KeyUsed as used:
        request, first, last = used.first_use
        if request != by.request:
            raise key_reused() from None
        appended = events.between(service.db, game_id, first, last)
        game = service.games.load(game_id, last).as_first_answered()
        if any(
            s.from_seq == last and s.player not in (None, asked.player) for s in game.row.seatings
        ):
            raise key_reused() from None
        count_command(Outcome.REPEATED)
    except Refused as refused:
        given = {"type": declared.in_refusals, **asdict(command), "turn": asked.turn}
        refusals.add(service.db, game_id, refused.seq, actor, given, refused.refusal)
        count_command(Outcome.REFUSED)
        raise Problem(refused.refusal.code, refused.refusal.detail) from None
    return {"events": [event_view(event, viewer) for event in appended], "game": game.view(viewer)}


def _authorise(caller: Caller, game: LoadedGame, asked: CommandRequest) -> tuple[Command, Viewer]:
    scopes, rules = COMMANDS[asked.kind].scopes, game.log.game.rules
    if not issubclass(asked.kind, commands.SeatCommand):
        access.require(caller, *scopes)
        if asked.fields.get("side", 0) >= len(rules.sides):
            raise invalid("side", f"side must be from 0 to {len(rules.sides) - 1} at this table.")
        if asked.seat is None:
            return asked.kind(**asked.fields), SPECTATOR
        check_seat(rules, asked.seat, "seat")
        return commands.ChangePlayer(asked.seat), SPECTATOR
    seat = access.named_seat(caller, asked.seat, *scopes)
    check_seat(rules, seat, "seat")
    command, seats_may = asked.kind(seat, **asked.fields), game.log.created.seats_may
    if caller.game_id and seats_may and not seats_may.allows(command):
        raise Problem("forbidden", "At this table, a seat may not do that for itself.")
    return command, Viewer(seat) if access.may_act_as(caller, seat) else SPECTATOR


def _changes_nothing(pending: PendingEvents, command: Command, player: str | None) -> bool:
    game = pending.log.game
    match command:
        case commands.ChangeController(seat, bot) if not game.result:
            return game.bots[seat] == bot
        case commands.ChangePlayer(seat) if not game.result:
            return players_at(pending.base.row.seatings, game.rules.players)[seat] == player
    return False
