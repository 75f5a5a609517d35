"""Plays through a hand in which every card is plainly legal, as nearly all are.

It is twice as fast as asking the rules about each card. It never accuses: at the first card
that it cannot vouch for it gives up, and the rules judge the whole hand.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from overtrick.rules.cards import BIT, TRUMP
from overtrick.rules.hand import Hand
from overtrick.rules.legality import play_refusal
from overtrick.rules.turns import trick_winner


def played_out(start: Hand, leader: int, cards: Sequence[str]) -> Hand | None:
    """The hand after its last trick. None if a card may be illegal, or a trick is unfinished."""
    seats = start.rules.players
    if not cards or len(cards) % seats:
        return None
    hand = start.copy()
    # Several options are about the first trick alone, so the rules judge it.
    for place, card in enumerate(cards[:seats]):
        seat = (leader + place) % seats
        if play_refusal(hand, seat, card):
            return None
        hand.play(seat, card)
    hand.take_trick(trick_winner(hand))
    return hand if _later_tricks(hand, cards[seats:]) else None


def _later_tricks(hand: Hand, cards: Sequence[str]) -> bool:
    rules = hand.rules
    pack = rules.pack
    held = hand.held
    held_before = reduce(or_, held)
    may_lead_spades = hand.spades_broken or not rules.break_spades
    winner = hand.winners[0]
    place = 0
    while place < len(cards):
        led = pack.suit[cards[place]]
        if led == "S" and not may_lead_spades and held[winner] & ~pack.spades:
            return False
        suit = pack.of_suit[led]
        strength = pack.strength[led]
        best = -1
        order = rules.clockwise[winner]
        for seat in order:
            card = cards[place]
            place += 1
            bit = BIT[card]
            holding = held[seat]
            if not holding & bit or (pack.suit[card] != led and holding & suit):
                return False
            held[seat] = holding ^ bit
            if strength[card] > best:
                best = strength[card]
                winner = seat
        may_lead_spades = may_lead_spades or best >= TRUMP
        hand.played_by += order
        hand.winners.append(winner)
        hand.tricks[winner] += 1
    hand.plays += cards
    hand.played |= held_before ^ reduce(or_, held)
    return True
