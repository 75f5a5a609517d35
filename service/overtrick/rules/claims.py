"""Claiming the remaining tricks.

A claim is judged only on what the claimant knows, so that a refusal gives nothing away.
"""

from overtrick.rules.cards import SUIT_NAMES, SUITS, names
from overtrick.rules.hand import Hand
from overtrick.rules.legality import Refusal, legal_cards


def claim_refusal(hand: Hand, seat: int) -> Refusal | None:
    fault = _fault(hand, seat)
    return Refusal("illegal-claim", fault) if fault else None


def _fault(hand: Hand, seat: int) -> str | None:
    if not hand.rules.claims:
        return "This game is played without the option claims."
    if hand.trick or not hand.winners:
        return "A claim is made on lead, after the first trick."
    pack = hand.rules.pack
    held = hand.held[seat]
    unseen = pack.bits & ~held & ~hand.played
    for suit in SUITS:
        own, out = (names(cards & pack.of_suit[suit]) for cards in (held, unseen))
        highest = max((pack.rank[card] for card in out), default=-1)
        winners = sum(pack.rank[card] > highest for card in own)
        # Any card that is not a spade could be ruffed, until the last trump is drawn.
        enough = held.bit_count() if suit == "S" else len(own)
        if winners < min(enough, len(out)):
            return f"A {SUIT_NAMES[suit]} that the seat has not seen could take a trick."
    if unseen & pack.spades and not any(pack.suit[c] == "S" for c in legal_cards(hand, seat)):
        return "Spades are not broken, so the seat cannot draw the trumps first."
    return None


def card_after_claim(hand: Hand, seat: int) -> str:
    """The claimant leads spades if it may, and each suit from the top. The others play low."""
    pack = hand.rules.pack
    cards = legal_cards(hand, seat)
    choose = max if seat == hand.claimant else min
    return choose(cards, key=lambda card: (pack.suit[card] == "S", pack.rank[card]))
