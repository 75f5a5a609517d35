"""When a game is over, and who has won it."""

from collections.abc import Iterable, Sequence

from overtrick.rules.commands import Reason
from overtrick.rules.events import GameEnded
from overtrick.rules.options import Rules
from overtrick.rules.scoring import Standing, by_side


def ending(
    rules: Rules, hand: int, standing: Standing, tricks: Sequence[int], time_called: bool = False
) -> GameEnded | None:
    """The end that follows from a scored hand, if any."""
    totals = tuple(standing.totals)
    if rules.boston_wins and rules.tricks in (taken := by_side(rules, tricks)):
        return GameEnded(Reason.BOSTON, (taken.index(rules.tricks),), totals, None)
    if rules.max_sets and max(standing.sets) >= rules.max_sets:
        still_in = [side for side, sets in enumerate(standing.sets) if sets < rules.max_sets]
        if len(best := _leaders(totals, still_in or range(len(totals)))) == 1:
            return GameEnded(Reason.SETS, best, totals, None)
    has_leader = totals.count(max(totals)) == 1
    if has_leader and max(totals) >= rules.target:
        return on_totals(Reason.TARGET, totals)
    if has_leader and rules.floor is not None and min(totals) <= rules.floor:
        return on_totals(Reason.FLOOR, totals)
    if end := out_of_hands(rules, hand, totals):
        return end
    return on_totals(Reason.TIME, totals) if has_leader and time_called else None


def out_of_hands(rules: Rules, hand: int, totals: Sequence[int]) -> GameEnded | None:
    """The only end that can follow a hand that was thrown in."""
    return on_totals(Reason.MAX_HANDS, totals) if hand >= rules.max_hands else None


def on_totals(reason: Reason, totals: Sequence[int]) -> GameEnded:
    return GameEnded(reason, _leaders(totals, range(len(totals))), tuple(totals), None)


def forfeit(rules: Rules, seat: int, totals: Sequence[int]) -> GameEnded:
    others = [side for side in range(len(totals)) if side != rules.side_of(seat)]
    return GameEnded(Reason.FORFEIT, _leaders(totals, others), tuple(totals), seat)


def _leaders(totals: Sequence[int], sides: Iterable[int]) -> tuple[int, ...]:
    standing = {side: totals[side] for side in sides}
    return tuple(side for side, total in standing.items() if total == max(standing.values()))
