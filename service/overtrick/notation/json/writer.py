"""Writes a history in the JSON form."""

from typing import TypeVar

from msgspec import UNSET, UnsetType

from overtrick.answers.histories import HistoryHand, HistoryResult, HistoryView
from overtrick.notation.history import HandRecord, History
from overtrick.rules.events import GameEnded

T = TypeVar("T")


def to_json(history: History) -> HistoryView:
    return HistoryView(
        variant=history.variant,
        rules=history.rules.stored(),
        scores=history.scores,
        bags=history.bags,
        first_hand=history.first_hand,
        hands=[_hand(hand) for hand in history.hands],
        sets=history.sets or UNSET,
        sets_in_a_row=history.sets_in_a_row or UNSET,
        players=history.players or UNSET,
        result=_result(history.result) if history.result else UNSET,
    )


def _result(end: GameEnded) -> HistoryResult:
    return HistoryResult(
        reason=end.reason,
        winners=end.winners,
        scores=end.scores,
        forfeited_seat=_unless_none(end.forfeited_seat),
    )


def _hand(hand: HandRecord) -> HistoryHand:
    return HistoryHand(
        dealer=hand.dealer,
        bids=hand.bids,
        plays=hand.plays,
        blind=hand.blind if any(hand.blind) else UNSET,
        adjustments=hand.adjustments or UNSET,
        time_called=hand.time_called or UNSET,
        cards=hand.cards or UNSET,
        passes=hand.passes or UNSET,
        stock=hand.stock or UNSET,
        draws=hand.draws or UNSET,
        leader=_unless_none(hand.leader),
        tricks_won=hand.tricks_won or UNSET,
        totals=hand.totals or UNSET,
        redeal=_unless_none(hand.redeal),
        players=hand.players or UNSET,
        substituted=hand.substituted or UNSET,
        automated=hand.automated or UNSET,
    )


def _unless_none(value: T | None) -> T | UnsetType:
    return UNSET if value is None else value
