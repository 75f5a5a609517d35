"""What has happened in one hand. It only records: whose turn it is comes from `turns`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from overtrick.rules.cards import ALL_BUT, BIT, CardSet, bits
from overtrick.rules.options import Rules


@dataclass(slots=True)
class Hand:
    rules: Rules
    number: int
    dealer: int
    held: list[CardSet]
    stock: list[str]
    withheld: list[bool]
    bids: list[int | None]
    blind: list[bool]
    tricks: list[int]
    """By seat, how many it has won."""
    plays: list[str]
    """The cards of the finished tricks, in the order played."""
    trick: list[str]
    played_by: list[int]
    """The seat that played each card of `plays`, and then of `trick`."""
    winners: list[int]
    passes: int = 0
    played: CardSet = 0

    @classmethod
    def dealt(
        cls,
        rules: Rules,
        number: int,
        dealer: int,
        held: Sequence[CardSet],
        stock: Sequence[str] = (),
        withheld: Sequence[bool] = (),
    ) -> Self:
        seats = rules.players
        cards = list(held), list(stock), list(withheld or [False] * seats)
        by_seat: tuple[list[int | None], list[bool]] = [None] * seats, [False] * seats
        return cls(rules, number, dealer, *cards, *by_seat, [0] * seats, [], [], [], [])

    def copy(self) -> "Hand":
        values = [getattr(self, name) for name in self.__slots__]
        return Hand(*[value.copy() if type(value) is list else value for value in values])  # type: ignore[arg-type]

    @property
    def played_out(self) -> bool:
        return len(self.winners) == self.rules.tricks

    @property
    def spades_broken(self) -> bool:
        return bool(self.played & self.rules.pack.spades)

    def draw(self, seat: int, card: str) -> None:
        self.held[seat] |= BIT[card]
        del self.stock[:2]

    def bid(self, seat: int, tricks: int, blind: bool) -> None:
        self.bids[seat], self.blind[seat] = tricks, blind

    def pass_cards(self, seat: int, to: int, cards: Sequence[str]) -> None:
        passed = bits(cards)
        self.held[seat] &= ~passed
        self.held[to] |= passed
        self.passes += 1

    def play(self, seat: int, card: str) -> None:
        self.held[seat] &= ALL_BUT[card]
        self.played |= BIT[card]
        self.trick.append(card)
        self.played_by.append(seat)

    def take_trick(self, winner: int) -> None:
        self.plays += self.trick
        self.trick = []
        self.winners.append(winner)
        self.tricks[winner] += 1
