"""Events to and from the `data` that is stored."""

import re
import sys
from dataclasses import fields
from typing import Any, NamedTuple, get_args

from overtrick.record.clock import ClockSettings
from overtrick.rules.events import Event, HandScored
from overtrick.rules.options import Rules
from overtrick.rules.scoring import Line, SideScore
from overtrick.rules.setup import Deal, Setup

Json = dict[str, Any]

VERSION = 1
"""Of each event's `data`. A release that changes one must upcast the old form in `decode`."""
REVISION = 1
"""Of the rules and the shuffle. A release that changes either must keep this one for old games."""

CREATED = "game_created"
TYPE_OF = {kind: re.sub(r"\B([A-Z])", r"_\1", kind.__name__).lower() for kind in get_args(Event)}
_KIND_OF = {name: kind for kind, name in TYPE_OF.items()}
_FIELDS = {kind: [each.name for each in fields(kind)] for kind in TYPE_OF}


class NewerFormat(Exception):
    """Written by a later release than this one."""


class Charter(NamedTuple):
    """All that the first event fixes."""

    setup: Setup
    bots: tuple[str | None, ...]
    clock: ClockSettings | None = None
    bot_pace_ms: int = 0


def encode(event: Event) -> Json:
    if isinstance(event, HandScored):
        return {"hand": event.hand, "sides": [encode_score(side) for side in event.sides]}
    return {name: getattr(event, name) for name in _FIELDS[type(event)]}


def encode_score(score: SideScore) -> Json:
    return {**score._asdict(), "lines": [line._asdict() for line in score.lines]}


def decode(stored: Json) -> Event:
    """For events from our own log. The verifier, which trusts nothing, only ever encodes."""
    if stored["version"] != VERSION or stored["type"] not in _KIND_OF:
        raise NewerFormat(f"event {stored['seq']} is of a type or version unknown to this release")
    kind, data = _KIND_OF[stored["type"]], stored["data"]
    if kind is HandScored:
        sides = [{**s, "lines": tuple(Line(**line) for line in s["lines"])} for s in data["sides"]]
        return HandScored(data["hand"], tuple(SideScore(**side) for side in sides))
    event: Event = kind(**{name: _frozen(value) for name, value in data.items()})
    return event


def _frozen(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(sys.intern(each) if type(each) is str else _frozen(each) for each in value)
    return value


def encode_charter(charter: Charter, commitment: str) -> Json:
    setup = charter.setup
    return {
        "revision": REVISION,
        "commitment": commitment,
        "variant": setup.variant,
        "rules": setup.rules.as_dict(),
        "dealer": setup.dealer,
        "scores": setup.scores,
        "bags": setup.bags,
        "scripted": bool(setup.deals),
        "deals": [{"stock": d.stock} if d.stock else {"cards": d.cards} for d in setup.deals],
        "bots": charter.bots,
        "clock": charter.clock._asdict() if charter.clock else None,
        "bot_pace_ms": charter.bot_pace_ms,
    }


def decode_charter(data: Json) -> Charter:
    if data["revision"] != REVISION:
        raise NewerFormat("the game uses a revision of the rules unknown to this release")
    rules = Rules(**data["rules"])
    deals = tuple(
        Deal(_frozen(deal.get("cards") or [()] * rules.players), _frozen(deal.get("stock")))
        for deal in data["deals"]
    )
    scores, bags = tuple(data["scores"]), tuple(data["bags"])
    setup = Setup(data["variant"], rules, data["dealer"], scores, bags, deals)
    clock = ClockSettings(**data["clock"]) if data["clock"] else None
    return Charter(setup, tuple(data["bots"]), clock, data["bot_pace_ms"])
