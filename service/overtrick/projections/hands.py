"""Hands and scores. Built from events already filtered for the viewer, so they cannot leak."""

from collections.abc import Iterable

from overtrick.aliases import Json
from overtrick.projections.events import event_view
from overtrick.projections.viewer import Viewer
from overtrick.rules.cards import bits, names

HAND_EVENTS = (
    *("hand_dealt", "card_drawn", "cards_seen", "bid_made"),
    *("cards_passed", "trick_won", "hand_scored", "hand_thrown_in", "tricks_claimed"),
)


def hands_view(stored: Iterable[Json], viewer: Viewer) -> list[Json]:
    """`stored` holds whole hands' `HAND_EVENTS`, the last hand perhaps unfinished."""
    hands: list[Json] = []
    for event in stored:
        data = event_view(event, viewer)["data"]
        if event["type"] == "hand_dealt":
            hands.append(_dealt(data))
        else:
            _note(hands[-1], event["type"], data)
    return hands


def _dealt(data: Json) -> Json:
    seats = len(data["cards"])
    return {
        "hand": data["hand"],
        "dealer": data["dealer"],
        "cards": data["cards"],
        "bids": [None] * seats,
        "blind": [False] * seats,
        "passes": [],
        "tricks": [0] * seats,
        "score": None,
        "thrown_in": False,
        "redeal": None,
        "claim": None,
    }


def _note(hand: Json, type_: str, data: Json) -> None:
    match type_:
        case "card_drawn" if data["card"]:
            seat = data["seat"]
            hand["cards"][seat] = names(bits([*hand["cards"][seat], data["card"]]))
        case "cards_seen":
            hand["cards"][data["seat"]] = data["cards"]
        case "bid_made":
            hand["bids"][data["seat"]], hand["blind"][data["seat"]] = data["tricks"], data["blind"]
        case "cards_passed":
            hand["passes"].append(data)
        case "trick_won":
            hand["tricks"][data["winner"]] += 1
        case "hand_thrown_in":
            hand["thrown_in"], hand["redeal"] = True, data["seat"]
        case "tricks_claimed":
            hand["claim"] = data["seat"]
        case "hand_scored":
            hand["score"] = data
