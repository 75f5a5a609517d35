"""What a hand that has been played out is worth, in points or in chances of winning the game."""

from math import exp, sqrt
from typing import Any

from overtrick.search.bits import Terms, compiled

TOTALS, BAGS, SETS = range(3)
"""The rows of a standing."""
MADE, SET, ALLOWED = range(3)
"""The rows of the tables: each contract's points, and the bids that may follow a partner's."""
_POINTS_A_HAND, _SPREAD_A_HAND, _BAGS_A_HAND = 55.0, 60.0, 1.2


@compiled
def score(terms: Terms, tables: Any, bids: Any, blind: Any, won: Any, standing: Any) -> None:
    """Moves `standing` on by one hand. A hint must have been replaced by 0."""
    for side in range(terms.sides):
        contract = taken = by_nils = points = 0
        stake = 1
        for seat in range(side, terms.players, terms.sides):
            contract, taken = contract + bids[seat], taken + won[seat]
            if terms.has_nils and not bids[seat]:
                nil = terms.blind_nil_points if blind[seat] else terms.nil_points
                by_nils, points = by_nils + won[seat], points + (-nil if won[seat] else nil)
            elif blind[seat]:
                stake = 2
        counted = taken if terms.nil_tricks_count else taken - by_nils
        bags = max(0, (taken if terms.nil_tricks_overflow else counted) - contract)
        bags += by_nils if terms.nil_tricks_are_bags else 0
        if terms.bids_itself:
            points, bags = 10 * taken, 0
        elif counted >= contract:
            points += stake * tables[MADE, contract] + bags * terms.bag_points
        else:
            points += stake * tables[SET, contract]
            standing[SETS, side] += 1
        bags += standing[BAGS, side]
        if bags >= terms.bag_limit > 0:
            penalties, bags = divmod(bags, terms.bag_limit) if terms.bags_carry else (1, 0)
            points -= penalties * terms.bag_penalty
        standing[TOTALS, side] += points
        standing[BAGS, side] = bags


@compiled
def lead(terms: Terms, standing: Any, side: int) -> float:
    """Over the other sides' average, with each bag charged its share of the penalty."""
    cost, points = terms.bag_penalty / terms.bag_limit if terms.bag_limit else 0.0, 0.0
    for each in range(terms.sides):
        worth = standing[TOTALS, each] - cost * standing[BAGS, each]
        points += worth if each == side else -worth / (terms.sides - 1)
    return points


@compiled
def winning_chance(terms: Terms, standing: Any, won: Any, side: int) -> float:
    best, worst, out = -(2**40), 2**40, 0
    for each in range(terms.sides):
        best, worst = max(best, standing[TOTALS, each]), min(worst, standing[TOTALS, each])
        out += standing[SETS, each] >= terms.max_sets
        taken = won[each] + (won[each + 2] if terms.sides < terms.players else 0)
        if terms.boston_wins and taken == terms.tricks:
            return 1.0 if each == side else 0.0
    is_over = best >= terms.target or worst <= terms.floor or out or not terms.hands_left
    hands = 0.0 if is_over else min(terms.hands_left, 0.5 + (terms.target - best) / _POINTS_A_HAND)
    spread, ours, rivals = _SPREAD_A_HAND * sqrt(hands) + 0.2, 0.0, 1.0
    for step in range(terms.sides):
        each = (side + step) % terms.sides
        worth = float(standing[TOTALS, each])
        if terms.bag_limit and hands:
            # The chance that the bags reach their limit before the game ends.
            short = terms.bag_limit - 0.5 - standing[BAGS, each] - _BAGS_A_HAND * hands
            worth -= terms.bag_penalty * min(2.0, _soft_ramp(-short / terms.bag_limit, hands))
        if standing[SETS, each] >= terms.max_sets:
            worth -= 10_000
        elif standing[SETS, each] == terms.max_sets - 1:
            worth -= 0.6 * spread
        if step:
            rivals += exp(min(50.0, (worth - ours) / spread))
        else:
            ours = worth
    return 1 / rivals


@compiled
def _soft_ramp(excess: float, hands: float) -> float:
    """About how many penalties will come, if bags are expected to pass the limit by this share."""
    width = 0.08 * sqrt(hands)
    return 1 / (1 + exp(min(50.0, -excess / width))) + 1 / (
        1 + exp(min(50.0, (1 - excess) / width))
    )
