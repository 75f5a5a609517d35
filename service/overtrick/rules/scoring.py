"""The score of one hand, with a line for each reason."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from overtrick.rules.options import Rules


class ScoreLine(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    rule: Annotated[
        str,
        Meta(
            description="`contract`, `set`, `ten_for_200`, `ten_points`, `boston_points`, "
            "`blind_bid`, `nil`, `blind_nil`, `bags`, `bag_penalty` or `tricks`; "
            "later releases may add more."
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
    sets: Annotated[int | None, Meta(description="Under `max_sets`, the count so far.")] = None


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def contracts(rules: Rules, dealer: int, bids: Sequence[int | None]) -> list[int | None]:
    """By side; None until it is made. Here and below, a list may be by seat or by side."""
    sides = len(rules.sides)
    if len(bids) == sides:
        return list(bids)
    if rules.bid_by == "side":
        return [bids[_last_to_speak(rules, dealer, side)] for side in range(sides)]
    pairs = zip(bids[:sides], bids[sides:], strict=True)
    return [None if one is None or other is None else one + other for one, other in pairs]


def _last_to_speak(rules: Rules, dealer: int, side: int) -> int:
    return next(seat for seat in rules.sides[side] if not rules.gives_hint(seat, dealer))


def by_side(rules: Rules, counts: Sequence[int]) -> list[int]:
    sides = len(rules.sides)
    return [sum(counts[side::sides]) for side in range(sides)]


class Standing(NamedTuple):
    """By side. `sets` is empty unless they are limited."""

    totals: Sequence[int]
    bags: Sequence[int]
    sets: Sequence[int] = ()

    @classmethod
    def after(cls, score: Sequence[SideScore]) -> "Standing":
        sets = tuple([side.sets for side in score if side.sets is not None])
        return cls(
            tuple([side.total for side in score]), tuple([side.bags for side in score]), sets
        )


def score_hand(
    rules: Rules,
    dealer: int,
    bids: Sequence[int | None],
    blind: Sequence[bool],
    tricks: Sequence[int],
    before: Standing,
) -> tuple[SideScore, ...]:
    """No bid by side is a nil. With a nil, `tricks` must be by seat."""
    scores, is_by_seat = [], len(bids) == rules.players
    taken_by = by_side(rules, tricks)
    for side, contract in enumerate(contracts(rules, dealer, bids)):
        taken, bags, is_set = taken_by[side], before.bags[side], False
        if contract is None:
            lines = [ScoreLine("tricks", 10 * taken, f"No bidding: took {count(taken, 'trick')}.")]
        else:
            nils = [s for s in rules.sides[side] if is_by_seat and rules.is_nil(bids[s])]
            counted, new_bags = _count_tricks(
                rules, contract, taken, sum([tricks[s] for s in nils])
            )
            is_set = counted < contract
            lines = [contract_line(rules, contract, counted)] if contract else []
            if contract and rules.blind_bid_min:
                if blind[_last_to_speak(rules, dealer, side) if is_by_seat else side]:
                    lines.append(ScoreLine("blind_bid", lines[0].points, "Bid blind: doubled."))
            lines += [_nil_line(rules, seat, blind[seat], tricks[seat]) for seat in nils]
            if new_bags:
                bags, bag_lines = _add_bags(rules, bags, new_bags, not is_set)
                lines += bag_lines
        points = sum([line.points for line in lines])
        total, sets = (
            before.totals[side] + points,
            before.sets[side] + is_set if before.sets else None,
        )
        scores.append(SideScore(side, contract, taken, points, total, bags, tuple(lines), sets))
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
def contract_line(rules: Rules, contract: int, counted: int) -> ScoreLine:
    story = f"Bid {contract} and took {counted} toward it"
    if counted < contract:
        lost = 0 if rules.set_scoring == "zero" else 10 * contract
        if contract >= 10 and rules.ten_set_points is not None:
            lost = rules.ten_set_points
        return ScoreLine("set", -lost, f"{story}: set.")
    if contract == rules.tricks and rules.boston_points is not None:
        return ScoreLine("boston_points", rules.boston_points, f"{story}: made, a Boston.")
    rule, points = ("ten_for_200", 200) if rules.ten_for_200 else ("ten_points", rules.ten_points)
    if contract >= 10 and points is not None:
        return ScoreLine(rule, points, f"{story}: made, ten for {points}.")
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
