"""Stored events as a viewer may see them: hidden cards become null, and no event is left out."""

from collections.abc import Callable

from overtrick.aliases import Json
from overtrick.eventlog.codec import current_data
from overtrick.projections.viewer import Viewer

_PUBLIC = {
    "game_created": (
        *("revision", "commitment", "variant", "rules", "dealer", "scores", "bags"),
        *("scripted", "bots", "clock", "bot_pace_ms", "sets", "seats_may"),
    ),
    "entropy_added": ("seat", "sha256"),
    "game_started": (),
    "hand_dealt": (
        *("hand", "dealer", "withheld", "turn", "scores", "bags"),
        *("bots", "entropy", "banks_ms", "sets", "timeouts", "time_called"),
    ),
    "card_drawn": ("seat", "keep"),
    "cards_seen": ("seat",),
    "bid_made": ("seat", "tricks", "blind"),
    "cards_passed": ("seat", "to"),
    "card_played": ("seat", "card"),
    "tricks_claimed": ("seat",),
    "hand_thrown_in": ("hand", "seat"),
    "trick_won": ("trick", "winner"),
    "hand_scored": ("hand", "sides"),
    "controller_changed": ("seat", "bot"),
    "player_changed": ("seat",),
    "time_called": ("finish_hand",),
    "score_adjusted": ("side", "points", "reason"),
    "game_paused": (),
    "game_resumed": (),
    "game_ended": ("reason", "winners", "scores", "forfeited_seat"),
}


def _script(data: Json, viewer: Viewer) -> Json:
    return {"deals": data["deals"] if viewer.sees_all else None}


def _dealt(data: Json, viewer: Viewer) -> Json:
    by_seat = enumerate(zip(data["cards"], data["withheld"], strict=True))
    return {
        "cards": [cards if viewer.sees(seat, down) else None for seat, (cards, down) in by_seat],
        "stock": data["stock"] if viewer.sees_all else None,
    }


def _drawn(data: Json, viewer: Viewer) -> Json:
    # When the top card is kept, the next is discarded unseen, even by the drawer.
    sees_discard = viewer.sees(data["seat"], withheld=data["keep"])
    return {
        "card": data["card"] if viewer.sees(data["seat"]) else None,
        "discarded": data["discarded"] if sees_discard else None,
    }


def _seen(data: Json, viewer: Viewer) -> Json:
    return {"cards": data["cards"] if viewer.sees(data["seat"]) else None}


def _passed(data: Json, viewer: Viewer) -> Json:
    partner = viewer.sees(data["seat"]) or viewer.sees(data["to"])
    return {"cards": data["cards"] if partner else None}


_GUARDED: dict[str, Callable[[Json, Viewer], Json]] = {
    "game_created": _script,
    "hand_dealt": _dealt,
    "card_drawn": _drawn,
    "cards_seen": _seen,
    "cards_passed": _passed,
}


def event_view(stored: Json, viewer: Viewer) -> Json:
    type_, data = stored["type"], current_data(stored)
    shown = {name: data[name] for name in _PUBLIC[type_] if name in data}
    if type_ in _GUARDED:
        shown |= _GUARDED[type_](data, viewer)
    view = {
        "seq": stored["seq"],
        "type": type_,
        "at": stored["at"],
        "actor": stored["actor"],
        "data": shown,
        "hash": stored["hash"],
    }
    if "excused_ms" in stored:
        view["excused_ms"] = stored["excused_ms"]
    return view
