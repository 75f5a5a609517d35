"""When a game is over, and who has won it."""

from collections.abc import Iterable, Sequence

from overtrick.rules.commands import Reason
from overtrick.rules.events import GameEnded
from overtrick.rules.options import Rules


def ending(
    rules: Rules, hand: int, totals: Sequence[int], tricks: Sequence[int]
) -> GameEnded | None:
    """The end that follows from a scored hand, if any. `tricks` is by seat."""
    scores = tuple(totals)
    if rules.boston_wins:
        for side, seats in enumerate(rules.sides):
            if sum(tricks[seat] for seat in seats) == rules.tricks:
                return GameEnded(Reason.BOSTON, (side,), scores, None)
    at_target = max(totals) >= rules.target
    at_floor = rules.floor is not None and min(totals) <= rules.floor
    if at_target or at_floor or hand >= rules.max_hands:
        leaders = _leaders(totals, range(len(totals)))
        if len(leaders) == 1 and (at_target or at_floor):
            return GameEnded(Reason.TARGET if at_target else Reason.FLOOR, leaders, scores, None)
        if hand >= rules.max_hands:
            return GameEnded(Reason.MAX_HANDS, leaders, scores, None)
    return None


def forfeit(rules: Rules, seat: int, totals: Sequence[int]) -> GameEnded:
    others = [side for side in range(len(totals)) if side != rules.side_of(seat)]
    return GameEnded(Reason.FORFEIT, _leaders(totals, others), tuple(totals), seat)


def _leaders(totals: Sequence[int], sides: Iterable[int]) -> tuple[int, ...]:
    standing = {side: totals[side] for side in sides}
    return tuple(side for side, total in standing.items() if total == max(standing.values()))
