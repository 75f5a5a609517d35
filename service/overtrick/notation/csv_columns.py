"""What the columns of a score sheet hold, told from their headings as people write them."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    """Each value is the pattern of its words. The first that fits counts."""

    TOTAL = r"(?:running|cumulative)(?: (?:total|score|points))?|total(?: (?:score|points|pts))?"
    POINTS = r"(?:hand|round) (?:score|points|pts)"
    SCORE = r"scores?|points|pts"
    TRICKS = r"(?:(?:tricks|books) )?(?:took|won|taken|made|got)|tricks|books"
    BID = r"(?:(?:tricks|books) )?(?:bids?|bet|contract|call)"
    BAGS = r"(?:total )?(?:sand ?)?bags?|overtricks"
    ADJUSTMENT = r"adjustments?"
    HAND = r"(?:hand|round|deal|rd)(?: ?(?:#|no\.?|number))?|#|no\.?"
    DEALER = r"dealer"
    REDEAL = r"redeal"
    RULES = r"rules"
    OTHER = r"(?!)"


_OF_SOMEBODY = (Kind.BAGS, *list(Kind)[:5], Kind.ADJUSTMENT)
_PATTERNS = [
    *((kind, re.compile(f"(?:{kind.value})()", re.IGNORECASE)) for kind in Kind),
    # "Ana bid" is tried before "Bid Ana", so that a name may begin with one of the words.
    *((kind, re.compile(rf"(.*?) (?:{kind.value})", re.IGNORECASE)) for kind in _OF_SOMEBODY),
    *((kind, re.compile(rf"(?:{kind.value}) (.*)", re.IGNORECASE)) for kind in _OF_SOMEBODY),
]
_MAY_SCORE = re.compile(r"(?i)nil|blind|penalt|bonus|renege|set\b|extra|fine")
_EVERYBODY = ("total", "all", "table", "sum", "combined")
_COMPASS = ("north", "east", "south", "west")
_SEAT = re.compile(r"seat (\d)(?: \((.*)\))?", re.IGNORECASE)


class Column(NamedTuple):
    kind: Kind
    owner: str
    """A team or a player; empty if the heading names none."""
    heading: str

    def may_change_a_score(self) -> bool:
        return self.kind is Kind.OTHER and _MAY_SCORE.search(self.heading) is not None


def column(heading: str) -> Column:
    text = " ".join(heading.split())
    if exported := re.fullmatch(r"(?i)(seat \d \(.*\)) (bid|took)", text):
        return Column(
            Kind.BID if exported[2].lower() == "bid" else Kind.TRICKS, exported[1], heading
        )
    text = re.sub(r"(?<=[a-z])(?=(?:Bid|Took|Won|Tricks|Books|Total|Score))", " ", text)
    text = " ".join(re.sub(r"['\u2019]s\b|[][()_:*\u2013-]|\.(?=\w)", " ", text).split())
    for kind, pattern in _PATTERNS:
        if found := pattern.fullmatch(text):
            if found[1].lower() in _EVERYBODY:
                break
            return Column(kind, found[1], heading)
    return Column(Kind.OTHER, "", heading)


def with_owners(columns: list[Column], above: Sequence[str]) -> list[Column]:
    """Columns that name nobody take the name in the row above, or else go by their order."""
    names = [*above, *[""] * len(columns)]
    for place in range(1, len(names)):
        names[place] = names[place] or names[place - 1]
    of_kind = {
        kind: [n for n, each in enumerate(columns) if each.kind is kind and not each.owner]
        for kind in _OF_SOMEBODY
    }
    # A title is no row of names: it would give somebody two columns of one kind.
    is_named = bool(of_kind[Kind.BID]) and all(
        len({names[n] for n in places} - {""}) == len(places) for places in of_kind.values()
    )
    owned = list(columns)
    for places in of_kind.values():
        for order, place in enumerate(places, 1):
            owned[place] = columns[place]._replace(owner=names[place] if is_named else f"#{order}")
    return owned


def members(team: str, players: list[str]) -> list[str]:
    """Those that a team's name mentions, as in "Ana & Cy", "N/S" or "NS"."""
    named = [each for each in players if re.search(rf"(?<!\w){re.escape(each)}(?!\w)", team)]
    initials = re.sub(r"\W", "", team)
    return named or [each for each in players if len(initials) == 2 and each[0] in initials]


def in_seat_order(owners: list[str]) -> list[str]:
    """As the columns stand, unless they are named for the points of the compass."""
    places = [next((n for n, p in enumerate(_COMPASS) if o in (p, p[0])), None) for o in owners]
    if len(owners) == 4 and set(places) == {0, 1, 2, 3}:
        return [owners[places.index(seat)] for seat in range(4)]
    return owners


def player_of(owner: str) -> str | None:
    seat = _SEAT.fullmatch(owner)
    return seat[2] if seat else None if owner.startswith("#") else owner
