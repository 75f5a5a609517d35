"""The score of one hand, with a line for each reason."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

from msgspec import Meta, Struct

from overtrick.rules.options import Rules


class ScoreLine(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    rule: Annotated[
        str,
        Meta(
            description="`contract`, `set`, `ten_for_200`, `nil`, `blind_nil`, `bags`, "
            "`bag_penalty` or `tricks`; later releases may add more."
        ),
    ]
    points: int
    text: Annotated[str, Meta(description="For people. Its wording may change.")]


class SideScore(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    side: int
    contract: Annotated[int | None, Meta(description="Null in a hand that bids itself.")]
    tricks: Annotated[int, Meta(description="All that the side took.")]
    points: Annotated[int, Meta(description="The sum of the lines.")]
    total: int
    bags: Annotated[int, Meta(description="The count after the hand.")]
    lines: tuple[ScoreLine, ...]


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
    """`bids`, `blind` and `tricks` are by seat; `totals` and `bags` by side, before the hand."""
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
            lines = [ScoreLine("tricks", 10 * taken, f"No bidding: took {count(taken, 'trick')}.")]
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
def _contract_line(rules: Rules, contract: int, counted: int) -> ScoreLine:
    story = f"Bid {contract} and took {counted} toward it"
    if counted < contract:
        return ScoreLine(
            "set", 0 if rules.set_scoring == "zero" else -10 * contract, f"{story}: set."
        )
    if rules.ten_for_200 and contract >= 10:
        return ScoreLine("ten_for_200", 200, f"{story}: made, ten for 200.")
    return ScoreLine("contract", 10 * contract, f"{story}: made.")


def _nil_line(rules: Rules, seat: int, blind: bool, taken: int) -> ScoreLine:
    rule, stake = ("blind_nil", rules.blind_nil_points) if blind else ("nil", rules.nil_points)
    name = rule.replace("_", " ")
    if taken:
        return ScoreLine(rule, -stake, f"Seat {seat} bid {name} and took {count(taken, 'trick')}.")
    return ScoreLine(rule, stake, f"Seat {seat} bid {name} and made it.")


@lru_cache(maxsize=4096)
def _add_bags(rules: Rules, before: int, new: int, made: bool) -> tuple[int, tuple[ScoreLine, ...]]:
    if made:
        earned = ScoreLine("bags", new * rules.bag_points, f"{count(new, 'bag')}.")
    else:
        earned = ScoreLine("bags", 0, f"{count(new, 'bag')}, worth nothing on a set.")
    bags, limit = before + new, rules.bag_limit
    if limit is None or bags < limit:
        return bags, (earned,)
    penalties, left = divmod(bags, limit) if rules.bag_overflow == "carry" else (1, 0)
    penalty = ScoreLine("bag_penalty", -rules.bag_penalty, f"Reached {count(limit, 'bag')}.")
    return left, (earned, *[penalty] * penalties)
