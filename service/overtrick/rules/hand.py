"""The state of one hand. Its methods record what happened; they never judge it."""

from collections.abc import Sequence
from typing import NamedTuple

from overtrick.rules.cards import ALL_BUT, BIT, bits
from overtrick.rules.options import Rules


class Swap(NamedTuple):
    """A pass that is owed."""

    seat: int
    to: int
    size: int


class Hand:
    __slots__ = (
        "bids",
        "blind",
        "dealer",
        "held",
        "leader",
        "length",
        "number",
        "pack",
        "phase",
        "players",
        "plays",
        "rules",
        "spades_broken",
        "stock",
        "swaps",
        "to_act",
        "trick",
        "tricks",
        "winners",
        "withheld",
    )

    def __init__(
        self,
        rules: Rules,
        number: int,
        dealer: int,
        held: list[int],
        stock: Sequence[str],
        withheld: Sequence[bool],
    ) -> None:
        self.rules, self.pack, self.players = rules, rules.pack, rules.players
        self.number, self.dealer, self.length = number, dealer, rules.tricks
        self.held = held
        self.stock = list(stock)
        self.withheld = list(withheld)
        self.bids: list[int | None] = [None] * rules.players
        self.blind = [False] * rules.players
        self.swaps: list[Swap] = []
        self.leader = rules.left_of(dealer)
        """Who led, or is to lead, the first trick."""
        self.plays: list[str] = []
        """The cards of the finished tricks, in the order played."""
        self.winners: list[int] = []
        self.trick: list[str] = []
        self.tricks = [0] * rules.players
        self.spades_broken = False
        self.phase = "drawing"
        self.to_act: int | None = self.leader
        if not stock:
            self._begin_bidding()

    @property
    def played_out(self) -> bool:
        return len(self.winners) == self.length

    def leader_of(self, trick: int) -> int:
        """Tricks count from 1."""
        return self.winners[trick - 2] if trick > 1 else self.leader

    def draw(self, seat: int, card: str) -> None:
        self.held[seat] |= BIT[card]
        del self.stock[:2]
        self.to_act = self.rules.left_of(seat)
        if not self.stock:
            self._begin_bidding()

    def bid(self, seat: int, tricks: int, blind: bool) -> None:
        self.bids[seat], self.blind[seat] = tricks, blind
        self.to_act = (seat + 1) % self.players
        if seat == self.dealer:
            self.swaps = self._swaps_owed() if 0 in self.bids else []
            self.pass_or_play()

    def pass_cards(self, seat: int, to: int, cards: Sequence[str]) -> None:
        passed = bits(cards)
        self.held[seat] &= ~passed
        self.held[to] |= passed
        del self.swaps[0]
        self.pass_or_play()

    def play(self, seat: int, card: str) -> None:
        self.held[seat] &= ALL_BUT[card]
        if not self.spades_broken and self.pack.suit[card] == "S":
            self.spades_broken = True
        trick, players = self.trick, self.players
        trick.append(card)
        self.to_act = None if len(trick) == players else (seat + 1) % players

    def take_trick(self, winner: int) -> None:
        self.plays += self.trick
        self.trick = []
        self.winners.append(winner)
        self.tricks[winner] += 1
        self.to_act = None if len(self.winners) == self.length else winner

    def begin_play(self, leader: int) -> None:
        self.phase = "playing"
        self.leader = self.to_act = leader

    def club_to_lead(self) -> int:
        """The card that must open the hand, as a set; empty if any may."""
        if self.rules.first_lead != "two_of_clubs":
            return 0
        in_play = 0
        for cards in self.held:
            in_play |= cards
        return self.pack.lowest_club(in_play)

    def _begin_bidding(self) -> None:
        self.phase = "bidding"
        if self.rules.bids_itself(self.number):
            self.pass_or_play()

    def _swaps_owed(self) -> list[Swap]:
        rules, swaps = self.rules, []
        for places in range(1, rules.players + 1):
            seat = rules.left_of(self.dealer, places)
            partner = rules.partner_of(seat)
            size = rules.blind_nil_pass if self.blind[seat] else rules.nil_pass
            if (
                size
                and partner is not None
                and rules.is_nil(self.bids[seat])
                and self.bids[partner]
            ):
                swaps += [Swap(seat, partner, size), Swap(partner, seat, size)]
        return swaps

    def pass_or_play(self) -> None:
        if self.swaps:
            self.phase, self.to_act = "passing", self.swaps[0].seat
        elif club := self.club_to_lead():
            self.begin_play(next(seat for seat, cards in enumerate(self.held) if cards & club))
        else:
            self.begin_play(self.leader)
