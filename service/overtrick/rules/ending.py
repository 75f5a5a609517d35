"""When a game is over, and who has won it."""

from collections.abc import Iterable, Sequence

from overtrick.rules.events import GameEnded
from overtrick.rules.options import Rules

PLAYED_OUT = ("target", "floor", "max_hands", "boston")
CALLED_OFF = ("void", "expired")
REASONS = (*PLAYED_OUT, "forfeit", *CALLED_OFF)


def ending(
    rules: Rules, hand: int, totals: Sequence[int], tricks: Sequence[int]
) -> GameEnded | None:
    """The end that follows from a scored hand, if any. `tricks` is by seat."""
    scores = tuple(totals)
    if rules.boston_wins:
        for side, seats in enumerate(rules.sides):
            if sum(tricks[seat] for seat in seats) == rules.tricks:
                return GameEnded("boston", (side,), scores)
    at_target = max(totals) >= rules.target
    at_floor = rules.floor is not None and min(totals) <= rules.floor
    if at_target or at_floor or hand >= rules.max_hands:
        leaders = _leaders(totals, range(len(totals)))
        if len(leaders) == 1 and (at_target or at_floor):
            return GameEnded("target" if at_target else "floor", leaders, scores)
        if hand >= rules.max_hands:
            return GameEnded("max_hands", leaders, scores)
    return None


def forfeit(rules: Rules, seat: int, totals: Sequence[int]) -> GameEnded:
    others = [side for side in range(len(totals)) if side != rules.side_of(seat)]
    return GameEnded("forfeit", _leaders(totals, others), tuple(totals), seat)


def _leaders(totals: Sequence[int], sides: Iterable[int]) -> tuple[int, ...]:
    standing = {side: totals[side] for side in sides}
    return tuple(side for side, total in standing.items() if total == max(standing.values()))
