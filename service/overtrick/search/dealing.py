"""Deals of the unseen cards that fit what a seat knows, by a Metropolis walk of swaps."""

from math import exp, log
from typing import Any

import numpy as np

from overtrick.search.bits import SPADES, Terms, compiled, lowest, size
from overtrick.search.quick_bids import likely_tricks, nil_chance

KNOWN, PLAYED, LACKS, HIDDEN, SAID = range(5)
"""The rows of the clues, by seat. `HIDDEN` counts its unseen cards, and `SAID` is its own bid."""
NOTHING_SAID, NIL_AFTER_A_PASS = -1, -2
_SWAPS_TO_START, _SWAPS_A_DEAL, _MOST_SWAPS = 150, 12, 5000
_IMPOSSIBLE = 1000.0
_OUT_OF_PLAY = 4


@compiled
def _surprise(terms: Terms, clues: Any, seat: int, cards: int) -> float:
    """Minus the log of how likely the seat is to have done as it did, holding these cards."""
    if seat == _OUT_OF_PLAY:
        return 0.0
    dealt = cards | clues[PLAYED, seat]
    said: int = clues[SAID, seat]
    surprise = _IMPOSSIBLE * size(cards & clues[LACKS, seat] & ~clues[KNOWN, seat])
    if terms.players == 2:
        # Drawers keep spades, aces and kings.
        surprise -= 0.75 * size(cards & (SPADES | 0x1800 | 0x1800 << 13 | 0x1800 << 26))
    if said == NOTHING_SAID:
        return surprise
    if terms.counts_spades and (said > 0 or (said == 0 and terms.must_count_spades)):
        return surprise + 8.0 * abs(size(dealt & SPADES) - said)
    if said <= 0 and terms.has_nils:
        return surprise - 2.5 * log(0.1 + nil_chance(dealt, terms.deck))
    # Heavy tails, since people bid in many ways.
    miss = max(1.0, likely_tricks(dealt, terms.deck, terms.players) - 0.35) - said
    return surprise + 4.0 * log(1 + miss * miss / 2.5)


@compiled
def deals(terms: Terms, clues: Any, unseen: int, count: int, seed: int) -> Any:
    """For each deal, each seat's cards."""
    np.random.seed(seed)
    total = size(unseen)
    cards, owners = np.empty(total, np.int64), np.full(total, _OUT_OF_PLAY)
    for index in range(total):
        other = np.random.randint(index + 1)
        cards[index] = cards[other]
        cards[other] = 1 << lowest(unseen)
        unseen &= unseen - 1
    held, surprise, start = np.zeros(5, np.int64), np.zeros(5), 0
    for seat in range(terms.players):
        held[seat] = clues[KNOWN, seat]
        for index in range(start, min(total, start + clues[HIDDEN, seat])):
            owners[index], held[seat] = seat, held[seat] | cards[index]
        start += clues[HIDDEN, seat]
        surprise[seat] = _surprise(terms, clues, seat, held[seat])
    found, wanted = np.empty((count, 4), np.int64), _SWAPS_TO_START
    for deal in range(count):
        swaps = 0
        while total and (
            swaps < wanted or (not deal and swaps < _MOST_SWAPS and surprise.max() > 500)
        ):
            swaps += 1
            first, second = np.random.randint(total), np.random.randint(total)
            one, other, both = owners[first], owners[second], cards[first] | cards[second]
            if one != other:
                ones = _surprise(terms, clues, one, held[one] ^ both)
                others = _surprise(terms, clues, other, held[other] ^ both)
                change = ones + others - surprise[one] - surprise[other]
                if change <= 0 or np.random.random() < exp(-change):
                    owners[first], owners[second] = other, one
                    held[one], held[other] = held[one] ^ both, held[other] ^ both
                    surprise[one], surprise[other] = ones, others
        for seat in range(4):
            found[deal, seat] = held[seat]
        wanted = _SWAPS_A_DEAL
    return found
