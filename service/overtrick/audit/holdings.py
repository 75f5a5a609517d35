"""Works out who held what from the plays alone, for a history that does not give the deal."""

from collections.abc import Sequence

from overtrick.notation.history import HandRecord
from overtrick.rules.cards import BIT, bits, names
from overtrick.rules.hand import Hand
from overtrick.rules.options import Rules
from overtrick.rules.turns import OwedPass, trick_winner


def play_on(hand: Hand, seat: int, card: str) -> int:
    """Takes a card as played, awards the trick if it is full, and says who plays next."""
    hand.play(seat, card)
    if len(hand.trick) < hand.rules.players:
        return (seat + 1) % hand.rules.players
    hand.take_trick(winner := trick_winner(hand))
    return winner


def played_by(rules: Rules, record: HandRecord) -> list[int]:
    """By seat. A card played twice is its first player's."""
    played, unplayed = [0] * rules.players, rules.pack.bits
    hand = Hand(rules, 0, record.dealer, list(played), [], [])
    seat = _leader(rules, record)
    for card in record.plays[: rules.tricks * rules.players]:
        played[seat] |= BIT[card] & unplayed
        unplayed &= ~BIT[card]
        seat = play_on(hand, seat, card)
    return played


def _leader(rules: Rules, record: HandRecord) -> int:
    return rules.left_of(record.dealer) if record.leader is None else record.leader


def held_at_play(rules: Rules, record: HandRecord) -> list[int]:
    """Each seat held what it went on to play."""
    held = played_by(rules, record)
    if rules.first_lead == "two_of_clubs" and record.plays and not rules.draws_from_stock:
        # The whole deck is dealt, so a rightful leader held its lowest club.
        held[_leader(rules, record)] |= rules.pack.lowest_club(rules.pack.bits) & ~sum(held)
    return held


def after_unknown_passes(
    dealt: list[int], swaps: Sequence[OwedPass], played: list[int]
) -> list[int]:
    """A seat that passed is known to hold only what it played, of its own cards and a pass."""
    held = list(dealt)
    for swap in swaps:
        received = names(played[swap.to] & dealt[swap.seat])[: swap.size]
        held[swap.to] = played[swap.to] & dealt[swap.to] | bits(received)
    return held


def before_passing(
    held: list[int], swaps: Sequence[OwedPass], passes: list[list[str]]
) -> list[int]:
    """Undoes the passes. A card that its receiver cannot have had is left where it is."""
    dealt = list(held)
    known = sum(held)
    for swap, cards in reversed(list(zip(swaps, passes, strict=False))):
        moved = bits(cards) & (dealt[swap.to] | ~known)
        dealt[swap.to] &= ~moved
        dealt[swap.seat] |= moved
        known |= moved
    return dealt
