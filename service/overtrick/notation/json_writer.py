"""Writes a history in the JSON form."""

from overtrick.aliases import Json
from overtrick.eventlog.codec import encode
from overtrick.notation.history import HandRecord, History

_WHEN_GIVEN = (
    *("cards", "passes", "stock", "draws", "leader", "tricks_won", "totals", "redeal"),
    *("players", "substituted", "automated"),
)


def to_json(history: History) -> Json:
    document = {
        "variant": history.variant,
        "rules": history.rules.stored(),
        "scores": history.scores,
        "bags": history.bags,
        "first_hand": history.first_hand,
        "hands": [_hand(hand) for hand in history.hands],
    }
    document |= {key: getattr(history, key) for key in ("sets", "players") if getattr(history, key)}
    if history.result:
        claimed = encode(history.result)
        document["result"] = {key: value for key, value in claimed.items() if value is not None}
    return document


def _hand(hand: HandRecord) -> Json:
    written = {"dealer": hand.dealer, "bids": hand.bids, "plays": hand.plays}
    if any(hand.blind):
        written["blind"] = hand.blind
    if hand.adjustments:
        written["adjustments"] = [encode(each) for each in hand.adjustments]
    if hand.time_called:
        written["time_called"] = True
    for key in _WHEN_GIVEN:
        if getattr(hand, key) not in (None, []):
            written[key] = getattr(hand, key)
    return written
