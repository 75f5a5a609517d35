"""Works out who held what from the plays alone, for a history that does not give the deal."""

from collections.abc import Sequence
from typing import NamedTuple

from overtrick.notation.history import HandRecord
from overtrick.rules.cards import BIT, CardSet, bits, names
from overtrick.rules.options import Rules
from overtrick.rules.turns import OwedPass


class Trick(NamedTuple):
    leader: int
    places: Sequence[int]
    """Where its cards are among the recorded ones, in the order played."""
    winner: int | None
    """None unless it is full."""


def tricks_of(
    rules: Rules, leader: int, cards: Sequence[str], columns: Sequence[int] | None = None
) -> list[Trick]:
    """`columns`, for a record by seat, is the seat that each trick's first card belongs to."""
    seats = rules.players
    winning_place = rules.pack.winning_place
    tricks = []
    for number, start in enumerate(range(0, len(cards), seats)):
        played = cards[start : start + seats]
        places: Sequence[int] = range(start, start + len(played))
        if len(played) < seats:
            tricks.append(Trick(columns[number] if columns else leader, places, None))
            break
        if columns:
            turn = (leader - columns[number]) % seats
            places = [*places[turn:], *places[:turn]]
            played = [cards[place] for place in places]
        winner = (leader + winning_place(played)) % seats
        tricks.append(Trick(leader, places, winner))
        leader = winner
    return tricks


def played_by(rules: Rules, tricks: Sequence[Trick], cards: Sequence[str]) -> list[CardSet]:
    """By seat. A card played twice is its first player's."""
    played = [0] * rules.players
    unplayed = rules.pack.bits
    for trick in tricks:
        for seat, place in enumerate(trick.places, trick.leader):
            card = BIT[cards[place]]
            played[seat % rules.players] |= card & unplayed
            unplayed &= ~card
    return played


def held_at_play(rules: Rules, tricks: Sequence[Trick], cards: Sequence[str]) -> list[CardSet]:
    """Each seat held what it went on to play."""
    held = played_by(rules, tricks, cards)
    if rules.first_lead == "two_of_clubs" and tricks and not rules.draws_from_stock:
        # The whole deck is dealt, so a rightful leader held its lowest club.
        held[tricks[0].leader] |= rules.pack.lowest_club(rules.pack.bits) & ~sum(held)
    return held


def recorded_tricks(rules: Rules, record: HandRecord, leader: int | None = None) -> list[Trick]:
    """`leader` is who should lead, if the deal says. The record may say otherwise."""
    if record.leader is not None:
        leader = record.leader
    elif leader is None:
        leader = rules.left_of(record.dealer)
    return tricks_of(rules, leader, record.plays[: rules.tricks * rules.players])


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
