"""What Trickster's options mean. It has no specification, so some are known only in part."""

import json
import re
from typing import Any

from overtrick.aliases import Json
from overtrick.notation.history import EVERYTHING, Part, Unreadable
from overtrick.notation.ptn_tags import Tag

JOKERS_ABOVE_THE_ACE: Json = {"top_trumps": ("BJ", "LJ"), "left_out": ("2C", "2H")}
_AS_THEY_ARE = {
    "tenfortwohundred": ("ten_for_200", bool),
    "firsthandbidsitself": ("first_hand_bids_itself", bool),
    "ispartnership": ("partnerships", bool),
    "minbid": ("min_contract", int),
    "nilpass": ("nil_pass", int),
}
_NUMBERED: dict[str, dict[int, Json]] = {
    "failbidscoring": {0: {"set_scoring": "zero"}, 1: {"set_scoring": "minus_bid"}},
    "leadspades": {0: {}, 2: {"break_spades": False}},
    "nilorzero": {0: {}, 1: {"zero_bid": "zero"}},
    "variation": {0: {}, 1: JOKERS_ABOVE_THE_ACE, 3: {"deck": "jokers_deuces"}},
    "players": {3: {}, 4: {}},
}
_AT_STAKE = {"leadspades": (Part.LEADS,), "minbid": (Part.BIDS,), "nilpass": (Part.PASSES,)}
_OTHER_MEANINGS: dict[str, Json] = {
    "tenbonus": {"ten_for_200": False, "ten_points": 999, "ten_set_points": 999},
    "failbidscoring": {"set_scoring": "minus_bid"},
    "nilorzero": {"nil_points": 0},
}
"""Rules that give another score whenever the option, with a value that we do not know, could."""


def read_options(tag: Tag | None) -> tuple[Json, Json]:
    """The rules that the options state, and the options that are not understood."""
    rules, unknown = Json(), Json()
    for spelling, value in _values(tag).items():
        name = spelling.lower()
        if name in _AS_THEY_ARE and type(value) is _AS_THEY_ARE[name][1]:
            rules[_AS_THEY_ARE[name][0]] = value
        elif type(value) is int and value in _NUMBERED.get(name, ()):
            rules |= _NUMBERED[name][value]
        elif len(unknown) < 50:
            unknown[spelling] = value
    return rules, unknown


def other_meaning(option: str) -> Json | None:
    return _OTHER_MEANINGS.get(option.lower())


def at_stake(option: str) -> tuple[Part, ...]:
    return _AT_STAKE.get(option.lower(), EVERYTHING)


def _values(tag: Tag | None) -> dict[str, Any]:
    if tag is None or not tag.value:
        return {}
    try:
        # Older records leave the quotes unescaped; lowering undoes a change of case to "True".
        text = re.sub(r"(?i)\b(true|false|null)\b", lambda m: m[0].lower(), tag.value[:10_000])
        values = json.loads(re.sub(r'\\(["\\])', r"\1", text))
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise Unreadable(tag.line, "GameOptionsJson is not a JSON object")
    return values
