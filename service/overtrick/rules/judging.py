"""Judges a command against a game: the event it would cause, or a refusal. Changes nothing."""

from typing import NamedTuple

from overtrick.rules import commands, events
from overtrick.rules.cards import bits, names
from overtrick.rules.ending import forfeit
from overtrick.rules.game import Game, Status
from overtrick.rules.legality import Refusal, bid_refusal, open_bids, pass_refusal, play_refusal
from overtrick.rules.turns import Phase, owed_passes, phase, to_act

_PHASE_OF = {
    commands.Draw: Phase.DRAWING,
    commands.Look: Phase.BIDDING,
    commands.Bid: Phase.BIDDING,
    commands.Pass: Phase.PASSING,
    commands.Play: Phase.PLAYING,
}
_NOT_ACTIVE = {
    Status.WAITING: Refusal("game-not-active", "The game has not started."),
    Status.PAUSED: Refusal("game-not-active", "The game is paused."),
    Status.ENDED: Refusal("game-not-active", "The game has ended."),
}


class Legal(NamedTuple):
    """What a seat may do now. `pass_size` is how many cards it must pass, or 0."""

    bids: tuple[int, ...] = ()
    cards: tuple[str, ...] = ()
    draw: bool = False
    look: bool = False
    blind_nil: bool = False
    pass_size: int = 0


_NOTHING = Legal()


def legal(game: Game, seat: int) -> Legal:
    hand = game.hand
    if hand is None or game.status is not Status.ACTIVE:
        return _NOTHING
    in_turn = seat == to_act(hand)
    if hand.withheld[seat]:
        if hand.bids[seat] is not None:
            return _NOTHING
        blind_nil = in_turn and bid_refusal(hand, seat, 0, blind=True) is None
        return Legal(look=True, blind_nil=blind_nil)
    if not in_turn:
        return _NOTHING
    match phase(hand):
        case Phase.PLAYING:
            held = names(hand.held[seat])
            return Legal(cards=tuple(c for c in held if play_refusal(hand, seat, c) is None))
        case Phase.BIDDING:
            return Legal(bids=open_bids(hand, seat))
        case Phase.PASSING:
            return Legal(pass_size=owed_passes(hand)[0].size)
        case Phase.DRAWING:
            return Legal(draw=True)


def judge(game: Game, command: commands.Command, turn: int | None = None) -> events.Event | Refusal:
    """`turn`, if given, is the turn that the caller believes the game is at."""
    is_move = isinstance(command, commands.Move)
    needs_play = is_move or isinstance(command, commands.Pause)
    if game.status is Status.ENDED or (needs_play and game.status is not Status.ACTIVE):
        return _NOT_ACTIVE[game.status]
    if turn is not None and turn != game.turn:
        return Refusal("stale-turn", f"The game has moved on: it is at turn {game.turn}.")
    if isinstance(command, commands.Move):
        return _judge_move(game, command)
    match command:
        case commands.Start() | commands.AddEntropy() if game.status is not Status.WAITING:
            return Refusal("wrong-phase", "The game has already started.")
        case commands.Start():
            return events.GameStarted()
        case commands.AddEntropy(seat, sha256):
            if game.entropy[seat] is not None:
                return Refusal("wrong-phase", "This seat has given its entropy already.")
            return events.EntropyAdded(seat, sha256)
        case commands.Pause():
            return events.GamePaused()
        case commands.Resume():
            if game.status is not Status.PAUSED:
                return Refusal("wrong-phase", "The game is not paused.")
            return events.GameResumed()
        case commands.ChangeController(seat, bot):
            return events.ControllerChanged(seat, bot)
        case commands.Forfeit(seat):
            return forfeit(game.rules, seat, game.scores)
        case commands.CallOff(reason):
            return events.GameEnded(reason, (), game.scores, None)


def _judge_move(game: Game, move: commands.Move) -> events.Event | Refusal:
    hand, seat = game.hand, move.seat
    if hand is None or phase(hand) is not _PHASE_OF[type(move)]:
        now = phase(hand) if hand else "dealing"
        return Refusal("wrong-phase", f"That move cannot be made during the {now}.")
    if isinstance(move, commands.Look):
        if not hand.withheld[seat]:
            return Refusal("wrong-phase", "This seat's cards are not withheld from it.")
        return events.CardsSeen(seat, tuple(names(hand.held[seat])))
    if seat != to_act(hand):
        return Refusal("not-your-turn", f"It is seat {to_act(hand)}'s turn.")
    match move:
        case commands.Play(card=card):
            return play_refusal(hand, seat, card) or events.CardPlayed(seat, card)
        case commands.Bid(tricks=tricks, blind=blind):
            return bid_refusal(hand, seat, tricks, blind) or events.BidMade(seat, tricks, blind)
        case commands.Pass(cards=cards):
            return pass_refusal(hand, seat, cards) or events.CardsPassed(
                seat, owed_passes(hand)[0].to, tuple(names(bits(cards)))
            )
        case commands.Draw(keep=keep):
            top, below = hand.stock[:2]
            return events.CardDrawn(seat, keep, *((top, below) if keep else (below, top)))
