"""When a game is over, and who has won it."""

from collections.abc import Sequence

from overtrick.rules.commands import Reason
from overtrick.rules.events import GameEnded
from overtrick.rules.options import OUT_STAYS_OUT, Rules
from overtrick.rules.scoring import Standing, by_side


def ending(
    rules: Rules, hand: int, standing: Standing, tricks: Sequence[int], time_called: bool = False
) -> GameEnded | None:
    """The end that follows from a scored hand, if any."""
    totals = tuple(standing.totals)
    may_win = _may_win(rules, standing)
    if rules.boston_wins and rules.tricks in (taken := by_side(rules, tricks)):
        if (side := taken.index(rules.tricks)) in may_win:
            return GameEnded(Reason.BOSTON, (side,), totals, None)
    if out := _sides_out(rules, standing):
        if len(best := _leaders(totals, _still_in(rules, out))) == 1:
            return GameEnded(Reason.SETS, best, totals, None)
    leaders = _leaders(totals, may_win)
    if len(leaders) > 1:
        return out_of_hands(rules, hand, standing)
    if max(totals) >= rules.target and not rules.is_duplicate:
        return GameEnded(Reason.TARGET, leaders, totals, None)
    if rules.floor is not None and min(totals) <= rules.floor:
        return GameEnded(Reason.FLOOR, leaders, totals, None)
    if rules.spread and max(totals) - sorted(totals)[-2] >= rules.spread:
        return GameEnded(Reason.SPREAD, leaders, totals, None)
    if end := out_of_hands(rules, hand, standing):
        return end
    return GameEnded(Reason.TIME, leaders, totals, None) if time_called else None


def out_of_hands(rules: Rules, hand: int, standing: Standing) -> GameEnded | None:
    """The only end that can follow a hand that was thrown in."""
    return on_totals(rules, Reason.MAX_HANDS, standing) if hand >= rules.max_hands else None


def on_totals(rules: Rules, reason: Reason, standing: Standing) -> GameEnded:
    totals = tuple(standing.totals)
    return GameEnded(reason, _leaders(totals, _may_win(rules, standing)), totals, None)


def forfeit(rules: Rules, seat: int, standing: Standing) -> GameEnded:
    """While a game goes on, at least two sides may still win it."""
    totals = tuple(standing.totals)
    others = [side for side in _may_win(rules, standing) if side != rules.side_of(seat)]
    return GameEnded(Reason.FORFEIT, _leaders(totals, others), totals, seat)


def _sides_out(rules: Rules, standing: Standing) -> set[int]:
    limits = (standing.sets, rules.max_sets), (standing.sets_in_a_row, rules.max_sets_in_a_row)
    return {
        side for sets, most in limits if most for side, count in enumerate(sets) if count >= most
    }


def _still_in(rules: Rules, out: set[int]) -> Sequence[int]:
    """If every side is out, they all count."""
    sides = range(len(rules.sides))
    return [side for side in sides if side not in out] or sides


def _may_win(rules: Rules, standing: Standing) -> Sequence[int]:
    if rules.revision >= OUT_STAYS_OUT or rules.max_sets_in_a_row:
        return _still_in(rules, _sides_out(rules, standing))
    return range(len(rules.sides))


def _leaders(totals: Sequence[int], sides: Sequence[int]) -> tuple[int, ...]:
    best = max([totals[side] for side in sides])
    return tuple([side for side in sides if totals[side] == best])
