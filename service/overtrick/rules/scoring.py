"""The score of one hand, with a line for each reason."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from overtrick.rules.options import Rules


class Line(NamedTuple):
    rule: str
    points: int
    text: str


class SideScore(NamedTuple):
    side: int
    contract: int | None
    tricks: int
    points: int
    total: int
    bags: int
    lines: tuple[Line, ...]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def contract_of(seats: Sequence[int], bids: Sequence[int | None]) -> int | None:
    contract = 0
    for seat in seats:
        bid = bids[seat]
        if bid is None:
            return None
        contract += bid
    return contract


def score_hand(
    rules: Rules,
    bids: Sequence[int | None],
    blind: Sequence[bool],
    tricks: Sequence[int],
    totals: Sequence[int],
    bags: Sequence[int],
) -> tuple[SideScore, ...]:
    """`bids`, `blind` and `tricks` are by seat; `totals` and `bags` by side, before the hand.

    Lines are stored in the log and checked by the verifier, so their wording is part of the
    rules' revision.
    """
    scores = []
    for side, seats in enumerate(rules.sides):
        taken = by_nils = 0
        nil_lines = []
        for seat in seats:
            taken += tricks[seat]
            if rules.is_nil(bids[seat]):
                by_nils += tricks[seat]
                nil_lines.append(_nil_line(rules, seat, blind[seat], tricks[seat]))
        contract = contract_of(seats, bids)
        bags_after = bags[side]
        if contract is None:
            lines = [Line("tricks", 10 * taken, f"No bidding: took {count(taken, 'trick')}.")]
        else:
            counted, new_bags = _count_tricks(rules, contract, taken, by_nils)
            lines = [_contract_line(rules, contract, counted)] if contract else []
            lines += nil_lines
            if new_bags:
                bags_after, bag_lines = _add_bags(rules, bags_after, new_bags, counted >= contract)
                lines += bag_lines
        points = sum([line.points for line in lines])
        total = totals[side] + points
        scores.append(SideScore(side, contract, taken, points, total, bags_after, tuple(lines)))
    return tuple(scores)


def _count_tricks(rules: Rules, contract: int, taken: int, by_nils: int) -> tuple[int, int]:
    """The tricks that count toward the contract, and the bags."""
    counted = taken if rules.failed_nil_tricks == "contract" else taken - by_nils
    if rules.failed_nil_tricks == "bags":
        return counted, max(0, counted - contract) + by_nils
    if rules.failed_nil_tricks == "ignored":
        return counted, max(0, counted - contract)
    return counted, max(0, taken - contract)


@lru_cache(maxsize=4096)
def _contract_line(rules: Rules, contract: int, counted: int) -> Line:
    story = f"Bid {contract} and took {counted} toward it"
    if counted < contract:
        return Line("set", 0 if rules.set_scoring == "zero" else -10 * contract, f"{story}: set.")
    if rules.ten_for_200 and contract >= 10:
        return Line("ten_for_200", 200, f"{story}: made, ten for 200.")
    return Line("contract", 10 * contract, f"{story}: made.")


def _nil_line(rules: Rules, seat: int, blind: bool, taken: int) -> Line:
    rule, stake = ("blind_nil", rules.blind_nil_points) if blind else ("nil", rules.nil_points)
    name = rule.replace("_", " ")
    if taken:
        return Line(rule, -stake, f"Seat {seat} bid {name} and took {count(taken, 'trick')}.")
    return Line(rule, stake, f"Seat {seat} bid {name} and made it.")


@lru_cache(maxsize=4096)
def _add_bags(rules: Rules, before: int, new: int, made: bool) -> tuple[int, tuple[Line, ...]]:
    if made:
        earned = Line("bags", new * rules.bag_points, f"{count(new, 'bag')}.")
    else:
        earned = Line("bags", 0, f"{count(new, 'bag')}, worth nothing on a set.")
    bags, limit = before + new, rules.bag_limit
    if limit is None or bags < limit:
        return bags, (earned,)
    penalties, left = divmod(bags, limit) if rules.bag_overflow == "carry" else (1, 0)
    penalty = Line("bag_penalty", -rules.bag_penalty, f"Reached {count(limit, 'bag')}.")
    return left, (earned, *[penalty] * penalties)
