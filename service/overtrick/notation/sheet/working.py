"""Works out every figure that a scorer might have written for each side in each hand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from typing import NamedTuple

from overtrick.notation.history import HandRecord, History
from overtrick.rules.options import Rules
from overtrick.rules.scoring import SideScore, Standing, score_hand

_MOST_PATHS = 20


class Working(NamedTuple):
    total: int
    bags: int
    all_bags: int
    """With those that have been paid for by a penalty."""
    points: int = 0
    bag_points: int = 0
    bag_penalty: int = 0
    adjustment: int = 0
    new_bags: int = 0


def work_out(history: History) -> Iterator[list[Working]]:
    """By side, for each hand up to one that cannot be scored."""
    rules = history.rules
    unlimited = replace(rules, bag_limit=None)
    sides = [Working(*each, each[1]) for each in zip(history.scores, history.bags, strict=True)]
    for number, hand in enumerate(history.hands, history.first_hand):
        adjustments = _adjustments(rules, hand)
        sides = [
            Working(side.total + points, side.bags, side.all_bags, adjustment=points)
            for side, points in zip(sides, adjustments, strict=True)
        ]
        if hand.tricks_won:
            is_bid = None not in hand.bids or rules.bids_itself(number)
            if sum(hand.tricks_won) != rules.tricks or min(hand.tricks_won) < 0 or not is_bid:
                return
            before = Standing(tuple(s.total for s in sides), tuple(s.bags for s in sides))
            scores = zip(_score(rules, hand, before), _score(unlimited, hand, before), strict=True)
            sides = [_after(side, *score) for side, score in zip(sides, scores, strict=True)]
        yield sides


def _adjustments(rules: Rules, hand: HandRecord) -> list[int]:
    sides = range(len(rules.sides))
    return [sum(each.points for each in hand.adjustments if each.side == side) for side in sides]


def _score(rules: Rules, hand: HandRecord, before: Standing) -> tuple[SideScore, ...]:
    tricks = hand.tricks_won or ()
    return score_hand(rules, hand.dealer, hand.bids, hand.blind, tricks, before, hand.nils)


def _after(side: Working, score: SideScore, unlimited: SideScore) -> Working:
    new_bags = unlimited.bags - side.bags
    return Working(
        total=score.total,
        bags=score.bags,
        all_bags=side.all_bags + new_bags,
        points=score.points,
        bag_points=sum(line.points for line in score.lines if line.rule == "bags"),
        bag_penalty=score.points - unlimited.points,
        adjustment=side.adjustment,
        new_bags=new_bags,
    )


def with_tricks_that_fit(
    history: History, written: Sequence[dict[int, int]], is_running: bool
) -> list[HandRecord]:
    """For a sheet with no tricks: its hands, up to one whose scores no tricks could give.

    `written` has each hand's scores, by side.
    """
    rules = history.rules
    # The bags are not written either, so each count that fits so far is followed.
    paths: dict[Standing, list[HandRecord]] = {Standing(history.scores, history.bags): []}
    for hand, scores in zip(history.hands, written, strict=True):
        further: dict[Standing, list[HandRecord]] = {}
        for before, path in list(paths.items())[:_MOST_PATHS]:
            adjusted = zip(before.totals, _adjustments(rules, hand), strict=True)
            before = before._replace(totals=tuple(map(sum, adjusted)))
            if not scores:
                further[before] = [*path, hand]
            for played in _ways_to_play(rules, hand) if scores else ():
                score = _score(rules, played, before)
                figures = [side.total if is_running else side.points for side in score]
                if all(figures[side] == figure for side, figure in scores.items()):
                    further.setdefault(Standing.after(score), [*path, played])
        if not further:
            break
        paths = further
    return next(iter(paths.values()))


def _ways_to_play(rules: Rules, hand: HandRecord) -> Iterator[HandRecord]:
    has_nil = hand.nils or (len(hand.bids) == rules.players and any(map(rules.is_nil, hand.bids)))
    shares = rules.players if has_nil else len(rules.sides)
    for cuts in combinations(range(rules.tricks + shares - 1), shares - 1):
        tricks = [b - a - 1 for a, b in pairwise((-1, *cuts, rules.tricks + shares - 1))]
        nils = [each._replace(tricks=tricks[each.seat]) for each in hand.nils]
        yield replace(hand, tricks_won=tricks, nils=nils)
