"""The score sheet, which is the same for every viewer."""

from collections.abc import Iterable

from overtrick.aliases import Json
from overtrick.projections.events import event_view
from overtrick.projections.viewer import SPECTATOR

SCORE_EVENTS = (
    *("game_created", "hand_scored", "hand_thrown_in"),
    *("score_adjusted", "player_changed", "time_called"),
)
_LISTS = {
    "hand_thrown_in": "thrown_in",
    "score_adjusted": "adjustments",
    "player_changed": "substitutions",
}


def scores_view(stored: Iterable[Json]) -> Json:
    """`stored` holds a log's `SCORE_EVENTS`."""
    sheet: Json = {"hands": [], "time_called": None} | {name: [] for name in _LISTS.values()}
    hand = 1
    for event in stored:
        type_, data = event["type"], event_view(event, SPECTATOR)["data"]
        placed = {"hand": hand, "seq": event["seq"], **data}
        if type_ == "game_created":
            sheet |= {"totals": list(data["scores"]), "bags": data["bags"]}
        elif type_ == "hand_scored":
            sheet["hands"].append(data)
            sheet["totals"] = [side["total"] for side in data["sides"]]
            sheet["bags"] = [side["bags"] for side in data["sides"]]
        elif type_ == "time_called":
            sheet["time_called"] = placed
        else:
            sheet[_LISTS[type_]].append(placed)
        if type_ == "score_adjusted":
            sheet["totals"][data["side"]] += data["points"]
        hand = data.get("hand", hand - 1) + 1
    return sheet
