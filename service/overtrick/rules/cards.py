"""Cards and decks. A card is its name, such as "AS"."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Annotated

from msgspec import Meta

CARD_PATTERN = "^([2-9TJQKA][CDHS]|[BL]J)$"
Card = Annotated[str, Meta(pattern=CARD_PATTERN, max_length=2)]
Cards = tuple[Card, ...]
CardSet = int
"""One bit for each of `CARDS`."""

RANKS = "23456789TJQKA"
SUITS = "CDHS"
SUIT_NAMES = {"C": "club", "D": "diamond", "H": "heart", "S": "spade"}
JOKERS = ("LJ", "BJ")
CARDS = (*(rank + suit for suit in SUITS for rank in RANKS), *JOKERS)
BIT = {card: 1 << index for index, card in enumerate(CARDS)}
ALL_BUT = {card: (1 << len(CARDS)) - 1 - bit for card, bit in BIT.items()}
TRUMP = 100
"""Added to the rank of a spade, to give its strength in a trick."""


def bits(cards: Iterable[str]) -> CardSet:
    held = 0
    for card in cards:
        held |= BIT[card]
    return held


def names(held: CardSet) -> list[str]:
    """The cards of a set, in the order of `CARDS`."""
    cards = []
    while held:
        lowest = held & -held
        cards.append(CARDS[lowest.bit_length() - 1])
        held ^= lowest
    return cards


class Deck:
    """Which cards are in play, what suit each counts as, and what beats what."""

    def __init__(self, without: Sequence[str], top_trumps: Sequence[str]) -> None:
        """`top_trumps` count as spades and rank above the ace, highest first."""
        self.cards = tuple(card for card in CARDS if card not in without)
        self.bits = bits(self.cards)
        # Cards outside the deck get a suit and rank too, so that a history that plays one
        # can be judged to its end.
        self.suit = {c: "S" if c in JOKERS or c in top_trumps else c[1] for c in CARDS}
        self.rank = {card: index % len(RANKS) for index, card in enumerate(CARDS)}
        self.rank.update({card: len(RANKS) + n for n, card in enumerate(top_trumps[::-1])})
        self.of_suit = {suit: bits(c for c in CARDS if self.suit[c] == suit) for suit in SUITS}
        self.spades = self.of_suit["S"]
        spades = names(self.spades & self.bits)
        self.trumps = tuple(sorted(spades, key=self.rank.__getitem__, reverse=True))
        self.strength = {led: {c: self._strength(c, led) for c in CARDS} for led in SUITS}

    def _strength(self, card: str, led: str) -> int:
        if self.suit[card] == "S":
            return TRUMP + self.rank[card]
        return self.rank[card] if self.suit[card] == led else -1

    def winning_place(self, trick: Sequence[str]) -> int:
        """The place, from the lead, of the card that is winning the trick."""
        best = trick[0]
        strength = self.strength[self.suit[best]]
        for card in trick:
            if strength[card] > strength[best]:
                best = card
        return trick.index(best)

    def lowest_club(self, held: CardSet) -> CardSet:
        clubs = held & self.of_suit["C"]
        return clubs & -clubs


DEUCES = tuple(f"2{suit}" for suit in SUITS)
NAMED_DECKS: dict[str, tuple[Cards, Cards]] = {
    "standard": ((), ()),
    "jokers": (("BJ", "LJ"), ("2C", "2D")),
    "jokers_deuces": (("BJ", "LJ", "2D", "2S"), ("2C", "2H")),
}
"""Each is a preset of the top trumps and the deuces left out."""


@lru_cache(maxsize=64)
def deck_for(top_trumps: Cards, left_out: Cards, players: int) -> Deck:
    """The deck, less its lowest club if it would not deal out evenly."""
    without = (*left_out, *(joker for joker in JOKERS if joker not in top_trumps))
    deck = Deck(without, top_trumps)
    if len(deck.cards) % players:
        return Deck((*without, *names(deck.lowest_club(deck.bits))), top_trumps)
    return deck
