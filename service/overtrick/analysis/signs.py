"""The signs that a player knew unseen cards.

An honest move cannot depend on a card that its seat has not seen. So for honest players each sign
averages zero, however well or badly they play.
"""

from enum import StrEnum
from typing import NamedTuple


class Sign(StrEnum):
    """Of knowing a partner's cards."""

    BIDS = "bids"
    PLAYS = "plays"
    LEADS = "leads"
    SHORT_SUITS = "short_suits"
    STRONG_SUITS = "strong_suits"
    TOP_SPADE = "top_spade"
    LONG_SPADES = "long_spades"


class Meaning(NamedTuple):
    says: str
    allowance: float
    """As a share of the sign's spread in a hand. Where our model of honest play is not exact, its
    small error would otherwise add up to a lead over enough hands."""


TOGETHER = "together"
"""The score of the `PHASES`, added up. Any other sign fits one signal, and would add noise."""
PHASES = (Sign.BIDS, Sign.PLAYS)
ALL_HANDS = "all_hands"
"""The sign that a player knew the opponents' cards too."""
MEANINGS = {
    Sign.BIDS: Meaning("their bids suit each other's hidden cards", 0.10),
    Sign.PLAYS: Meaning("their plays suit each other's hidden cards", 0.05),
    Sign.LEADS: Meaning("their opening leads find each other's aces and voids", 0.02),
    Sign.SHORT_SUITS: Meaning("their opening leads find each other's singletons and voids", 0.01),
    Sign.STRONG_SUITS: Meaning("their opening leads find each other's strong suits", 0.02),
    Sign.TOP_SPADE: Meaning("each bids more boldly when the other has the top spade", 0),
    Sign.LONG_SPADES: Meaning("each bids more boldly when the other has long spades", 0),
    TOGETHER: Meaning("their moves suit each other's hidden cards", 0),
    ALL_HANDS: Meaning("the moves of both suit their opponents' hidden cards", 0),
}
