"""Plays each choice out on each deal."""

from typing import Any, NamedTuple

import numpy as np

from overtrick.search.bits import Terms, compiled, lowest, whole_suit
from overtrick.search.outcomes import ALLOWED, lead, score, winning_chance
from overtrick.search.position import AFTER_LOOKING
from overtrick.search.quick_bids import quick_bid, quick_pass
from overtrick.search.quick_play import play_out

BIDS, BLIND, WON, LACKS = range(4)
"""The rows of the seats' public state. A bid that is not made yet is -1."""


class Turn(NamedTuple):
    seat: int
    dealer: int
    is_bidding: bool
    is_blind: bool
    played: int
    place: int
    led: int
    top: int
    winner: int


@compiled
def _finish_bidding(
    terms: Terms, tables: Any, held: Any, bids: Any, blind: Any, dealer: int
) -> int:
    """The seat that leads, or -1 if the hand is thrown in."""
    players, has_partner, total = terms.players, terms.sides < terms.players, 0
    for step in range(players):
        seat = (dealer + 1 + step) % players
        if bids[seat] < 0:
            partner_bid = bids[seat ^ 2] if has_partner else -1
            bids[seat] = quick_bid(terms, held[seat], partner_bid, tables[ALLOWED])
        if terms.bids_by_side and step >= 2:
            total -= bids[seat ^ 2]
            bids[seat ^ 2] = blind[seat ^ 2] = 0
        total += bids[seat]
    for seat in range(players if has_partner and terms.has_nils else 0):
        if not bids[seat] and bids[seat ^ 2]:
            for giver in (seat, seat ^ 2):
                count = terms.blind_nil_pass if blind[seat] else terms.nil_pass
                passed = quick_pass(held[giver], count, giver == seat)
                held[giver] ^= passed
                held[giver ^ 2] |= passed
    return (dealer + 1) % players if total >= terms.min_table_bid else -1


@compiled
def _lowest_club(terms: Terms, held: Any, leader: int) -> tuple[int, int]:
    club = -1
    for seat in range(terms.players if terms.club_leads else 0):
        clubs = held[seat] & whole_suit(0)
        if clubs and not 0 <= club < lowest(clubs):
            leader, club = seat, lowest(clubs)
    return leader, club


@compiled
def try_choices(
    terms: Terms, tables: Any, before: Any, public: Any, turn: Turn, deals: Any, choices: Any
) -> Any:
    """For each deal and choice: the points gained on the other sides, and the chance of winning."""
    found = np.empty((2, len(deals), len(choices)))
    held, seats, standing = np.empty(4, np.int64), public.copy(), before.copy()
    bids, blind, won, lacks = seats[BIDS], seats[BLIND], seats[WON], seats[LACKS]
    side = turn.seat % terms.sides
    at_first = lead(terms, before, side)
    for deal in range(len(deals)):
        for index, choice in enumerate(choices):
            for seat in range(4):
                held[seat] = deals[deal, seat]
                for row in range(4):
                    seats[row, seat] = public[row, seat]
                for row in range(3):
                    standing[row, seat] = before[row, seat]
            seat, card = turn.seat, choice
            if turn.is_bidding:
                bids[seat], blind[seat] = choice, turn.is_blind and choice != AFTER_LOOKING
                seat = _finish_bidding(terms, tables, held, bids, blind, turn.dealer)
                if seat >= 0:
                    seat, card = _lowest_club(terms, held, seat)
            if seat >= 0:
                trick = turn.place, turn.led, turn.top, turn.winner
                play_out(terms, held, bids, won, lacks, turn.played, seat, *trick, card)
                score(terms, tables, bids, blind, won, standing)
            found[0, deal, index] = lead(terms, standing, side) - at_first
            found[1, deal, index] = winning_chance(terms, standing, won, side)
    return found
