"""The score sheet, which is the same for every viewer."""

from collections.abc import Iterable

from overtrick.answers.hands import Adjustment, Scores, Substitution, ThrownIn, TimeCall
from overtrick.eventlog.log import Recorded
from overtrick.rules import events

SCORE_EVENTS = (
    events.GameCreated,
    events.HandScored,
    events.HandThrownIn,
    events.ScoreAdjusted,
    events.PlayerChanged,
    events.TimeCalled,
)
"""All that `scores_view` needs."""


def scores_view(log: Iterable[Recorded]) -> Scores:
    sheet = Scores(
        hands=[],
        time_called=None,
        thrown_in=[],
        adjustments=[],
        substitutions=[],
        totals=(),
        bags=(),
    )
    for recorded in log:
        _add(sheet, recorded.seq, recorded.event)
    return sheet


def _add(sheet: Scores, seq: int, event: events.Event) -> None:
    hand = len(sheet.hands) + len(sheet.thrown_in) + 1
    match event:
        case events.GameCreated():
            sheet.totals = event.scores
            sheet.bags = event.bags
        case events.HandScored():
            sheet.hands.append(event)
            sheet.totals = tuple(side.total for side in event.sides)
            sheet.bags = tuple(side.bags for side in event.sides)
        case events.HandThrownIn():
            sheet.thrown_in.append(ThrownIn(hand=hand, seq=seq, seat=event.seat))
        case events.ScoreAdjusted(side=side, points=points, reason=reason):
            sheet.adjustments.append(
                Adjustment(hand=hand, seq=seq, side=side, points=points, reason=reason)
            )
            totals = list(sheet.totals)
            totals[side] += points
            sheet.totals = tuple(totals)
        case events.PlayerChanged():
            sheet.substitutions.append(Substitution(hand=hand, seq=seq, seat=event.seat))
        case events.TimeCalled():
            sheet.time_called = TimeCall(hand=hand, seq=seq, finish_hand=event.finish_hand)
