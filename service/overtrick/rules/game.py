"""The state of a game, folded from its events."""

from collections.abc import Sequence
from enum import StrEnum

from overtrick.rules import events, turns
from overtrick.rules.cards import bits
from overtrick.rules.copying import Copyable
from overtrick.rules.hand import Hand
from overtrick.rules.setup import Setup


class Status(StrEnum):
    WAITING = "waiting"
    ACTIVE = "active"
    PAUSED = "paused"
    ENDED = "ended"


class Game(Copyable):
    def __init__(self, setup: Setup, bots: Sequence[str | None] | None = None) -> None:
        self.setup, self.rules = setup, setup.rules
        self.status = Status.WAITING
        self.turn = 0
        self.scores, self.bags, self.sets = setup.scores, setup.bags, setup.sets
        self.bots = list(bots or [None] * self.rules.players)
        self.entropy: list[str | None] = [None] * self.rules.players
        self.hand: Hand | None = None
        self.scored = self.time_called = self.out_of_time = False
        self.handovers = [0] * self.rules.players
        """How often each seat has been handed to a bot since the last deal."""
        self.result: events.GameEnded | None = None

    @property
    def to_act(self) -> int | None:
        return None if self.hand is None or self.result else turns.to_act(self.hand)

    def apply(self, event: events.Event) -> None:
        """Only records, so that a later fix to a rule cannot rewrite an old game."""
        hand = self.hand
        match event:
            case events.CardPlayed() if hand:
                hand.play(event.seat, event.card)
                self.turn += 1
            case events.TrickWon() if hand:
                hand.take_trick(event.winner)
            case events.BidMade() if hand:
                hand.bid(event.seat, event.tricks, event.blind)
                self.turn += 1
            case events.CardDrawn() if hand:
                hand.draw(event.seat, event.card)
                self.turn += 1
            case events.CardsPassed() if hand:
                hand.pass_cards(event.seat, event.to, event.cards)
                self.turn += 1
            case events.CardsSeen() if hand:
                hand.withheld[event.seat] = False
            case events.HandDealt():
                self._deal(event)
            case events.HandScored():
                self.scores = tuple(side.total for side in event.sides)
                self.bags = tuple(side.bags for side in event.sides)
                self.sets = tuple(side.sets for side in event.sides if side.sets is not None)
                self.scored = True
            case events.TricksClaimed() if hand:
                hand.claimant = event.seat
                self.turn += 1
            case events.HandThrownIn() if hand:
                hand.thrown_in = True
                self.turn += event.seat is not None
            case events.ScoreAdjusted():
                scores = list(self.scores)
                scores[event.side] += event.points
                self.scores = tuple(scores)
            case events.TimeCalled():
                self.time_called, self.out_of_time = True, not event.finish_hand
            case events.PlayerChanged():
                pass  # Ids are kept beside the log.
            case events.EntropyAdded():
                self.entropy[event.seat] = event.sha256
            case events.ControllerChanged():
                self.bots[event.seat] = event.bot
                self.handovers[event.seat] += event.bot is not None
            case events.GameStarted() | events.GameResumed():
                self.status = Status.ACTIVE
            case events.GamePaused():
                self.status = Status.PAUSED
            case events.GameEnded():
                self.status, self.result = Status.ENDED, event
            case _:
                raise ValueError(f"{event.stored_as} cannot come here")

    def _deal(self, dealt: events.HandDealt) -> None:
        held = [bits(cards) for cards in dealt.cards]
        stock, withheld = list(dealt.stock or ()), list(dealt.withheld)
        self.hand = Hand(self.rules, dealt.hand, dealt.dealer, held, stock, withheld)
        self.status, self.scored, self.turn = Status.ACTIVE, False, dealt.turn
        self.scores, self.bags, self.sets = dealt.scores, dealt.bags, dealt.sets
        self.time_called = dealt.time_called
        self.bots, self.entropy = list(dealt.bots), list(dealt.entropy)
        self.handovers = [0] * self.rules.players
