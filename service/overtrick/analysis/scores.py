"""Turns what many hands show into scores, in standard deviations."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from overtrick.analysis.evidence import PairsHand, PlayersHand, Signs
from overtrick.analysis.signs import ALL_HANDS, MEANINGS, PHASES, TOGETHER, Sign
from overtrick.search.engine import Array

FALSE_ALARMS = 0.01
"""The chance of any false lead among all the pairs; likewise the players, and the deals."""
MOST_AN_HONEST_PLAYER_FOLLOWS = 0.65
"""Of `expert`'s clear departures from `standard`."""
_MAY_SEE_ALL_HANDS = 2.0


class Score(NamedTuple):
    value: float
    by_hand: list[float]
    """What each hand adds to it."""


def threshold(tests: int) -> float:
    return -NormalDist().inv_cdf(FALSE_ALARMS / max(1, tests))


def engine_score(hands: Sequence[PlayersHand]) -> Score:
    honest = MOST_AN_HONEST_PLAYER_FOLLOWS
    spread = sqrt(max(1, sum(hand.departures for hand in hands)) * honest * (1 - honest))
    by_hand = [(hand.followed - honest * hand.departures) / spread for hand in hands]
    return Score(sum(by_hand), by_hand)


def all_hands_score(hands: Sequence[Signs]) -> Score:
    """That of a player's bids or of its plays, whichever is higher."""
    columns = [_scaled(sign, [hand.get(sign, 0.0) for hand in hands]) for sign in PHASES]
    return max(map(_score, columns))


def pair_scores(hands: Sequence[PairsHand], all_hands: Sequence[float]) -> dict[str, Score]:
    """`all_hands` has that score for each of the two, over all the hands that it played.

    One who alone sees all the hands needs nothing from a partner, so its moves are left out.
    """
    counted = [index for index in (0, 1) if all_hands[index] < _MAY_SEE_ALL_HANDS] or [0, 1]
    columns: dict[str, Array] = {}
    for sign in Sign:
        sizes = [sum(hand.signs[index].get(sign, 0.0) for index in counted) for hand in hands]
        columns[sign.value] = _scaled(sign, sizes)
    columns[TOGETHER] = np.sum([columns[sign] for sign in PHASES], axis=0)
    scores = {name: _score(column) for name, column in columns.items()}
    each = [all_hands_score([hand.all_hands[index] for hand in hands]) for index in (0, 1)]
    return scores | {ALL_HANDS: min(each)}


def _scaled(sign: str, sizes: Sequence[float]) -> Array:
    column = np.array(sizes, float)
    if not column.any():
        return column
    scaled: Array = column / np.sqrt((column**2).mean()) - MEANINGS[sign].allowance
    return scaled


def _score(column: Array) -> Score:
    """The sum is scaled by the root of its squares, so a few wild hands cannot make a lead."""
    by_hand = column / max(1, sqrt(len(column)), float(np.linalg.norm(column)))
    return Score(float(by_hand.sum()), by_hand.tolist())
