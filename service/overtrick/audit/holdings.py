"""Works out who held what from the plays alone, for a history that does not give the deal."""

from collections.abc import Sequence

from overtrick.notation.history import HandRecord
from overtrick.rules.cards import BIT, bits
from overtrick.rules.hand import Hand, Swap
from overtrick.rules.options import Rules
from overtrick.rules.sequel import trick_winner


def held_at_play(rules: Rules, record: HandRecord) -> list[int]:
    """Each seat held what it went on to play. A card played twice is its first player's."""
    seats = rules.players
    hand = Hand(rules, 0, record.dealer, [0] * seats, (), [False] * seats)
    hand.begin_play(hand.leader if record.leader is None else record.leader)
    held, unplayed = [0] * seats, rules.pack.bits
    for card in record.plays:
        if (seat := hand.to_act) is None:
            break
        held[seat] |= BIT[card] & unplayed
        unplayed &= ~BIT[card]
        hand.play(seat, card)
        if hand.to_act is None:
            hand.take_trick(trick_winner(hand))
    if rules.first_lead == "two_of_clubs" and record.plays and not rules.draws_from_stock:
        # The whole deck is dealt, so a rightful leader held its lowest club.
        held[hand.leader] |= rules.pack.lowest_club(rules.pack.bits) & unplayed
    return held


def before_passing(held: list[int], swaps: Sequence[Swap], passes: list[list[str]]) -> list[int]:
    """Undoes the passes. A card that its receiver cannot have had is left where it is."""
    dealt = list(held)
    known = sum(held)
    for swap, cards in reversed(list(zip(swaps, passes, strict=False))):
        moved = bits(cards) & (dealt[swap.to] | ~known)
        dealt[swap.to] &= ~moved
        dealt[swap.seat] |= moved
        known |= moved
    return dealt
