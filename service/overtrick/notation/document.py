"""Checks the shape of a history in the JSON form. The other forms are turned into it first."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, TypeVar

from overtrick.aliases import Json
from overtrick.notation import words
from overtrick.notation.history import HandRecord, History, Path, Unreadable, quote
from overtrick.rules.commands import Reason
from overtrick.rules.events import GameEnded
from overtrick.rules.options import MAX_HANDS, OPTIONS, Rules
from overtrick.rules.scoring import count
from overtrick.rules.setup import totals_and_bags
from overtrick.rules.variants import DEFAULT_VARIANT, InvalidSetup, resolve_rules

T = TypeVar("T")
_LONGEST_LIST = 200
_KEYS_SPELL_CHECKED = 12
_HISTORY_KEYS = frozenset(("variant", "rules", "scores", "bags", "hands", "first_hand", "result"))
_HAND_KEYS = frozenset(HandRecord.__slots__)
_RESULT_KEYS = frozenset(GameEnded.__struct_fields__)


class _Fault(Exception):
    def __init__(self, path: Path, cause: str) -> None:
        self.path, self.cause = path, cause


def read_document(document: Any, line_of: Callable[[Path], int]) -> History:
    try:
        return _history(document)
    except _Fault as fault:
        path = fault.path
        in_hand = len(path) > 1 and path[0] == "hands" and isinstance(path[1], int)
        where = f"in hand {int(path[1]) + 1} of the history, " if in_hand else ""
        raise Unreadable(line_of(path), where + fault.cause) from None


def _history(document: Any) -> History:
    notes: list[str] = []
    given = _object(document, (), _HISTORY_KEYS, notes)
    variant = given.get("variant", DEFAULT_VARIANT)
    if variant is not DEFAULT_VARIANT:
        variant = words.name(str(variant) if isinstance(variant, str) else "")
    scores, bags = _list(given, (), "scores", words.number), _list(given, (), "bags", words.number)
    try:
        rules = _rules(variant, given.get("rules", {}))
        totals, counts = totals_and_bags(rules, scores, bags)
    except InvalidSetup as error:
        raise _Fault(tuple(error.field.split(".")), str(error).rstrip(".")) from None
    listed = given.get("hands")
    if not isinstance(listed, list) or not (listed or "result" in given):
        raise _Fault(("hands",), 'this is not a history: it has no list of "hands"')
    first = 1
    if "first_hand" in given:
        first = _word(given["first_hand"], ("first_hand",), words.number)
    if first < 1 or first + len(listed) - 1 > MAX_HANDS:
        raise _Fault(("hands",), f"a history's hands are numbered from 1 to at most {MAX_HANDS}")
    hands = [_hand(rules, hand, ("hands", index), notes) for index, hand in enumerate(listed)]
    result = _result(rules, given["result"], notes) if "result" in given else None
    return History(variant, rules, totals, counts, hands, first, result, notes)


def _rules(variant: str, given: Any) -> Rules:
    """A file's histories mostly share their rules, so the last few are remembered."""
    try:
        return _remembered_rules(variant, **given)
    except TypeError:  # It is no object, or holds a list.
        return _resolved(variant, given)


def _resolved(variant: str, given: Any) -> Rules:
    return resolve_rules(variant, _options(given))


@lru_cache(maxsize=64, typed=True)
def _remembered_rules(variant: str, /, **given: Any) -> Rules:
    return _resolved(variant, given)


def _options(given: Any) -> Json:
    if not isinstance(given, dict) or len(given) > _LONGEST_LIST:
        raise _Fault(("rules",), "rules must be an object of options")
    options = {_key(key): value for key, value in given.items()}
    if len(options) < len(given):
        raise _Fault(("rules",), "an option is given twice")
    return {name: words.option_value(value) for name, value in options.items()}


def _key(key: str) -> str:
    return key if key.isidentifier() and key.islower() else words.name(key)


def _hand(rules: Rules, document: Any, path: Path, notes: list[str]) -> HandRecord:
    given = _object(document, path, _HAND_KEYS, notes)
    if not given.get("plays") and "tricks_won" not in given and "tricks" in document:
        given = given | {"tricks_won": document["tricks"]}  # Its name in the API's answers.
    for key in ("dealer", "bids", "plays"):
        if key not in given and not _excused(key, document, given):
            raise _Fault(path, f"{key} is missing")
    seats = rules.players
    bids = _list(given, path, "bids", words.bid, seats, "seat") or [(None, False)] * seats
    blind = _list(given, path, "blind", words.flag, seats, "seat") or [False] * seats
    hand = HandRecord(
        dealer=_seat(rules, given["dealer"], (*path, "dealer")),
        bids=[tricks for tricks, _ in bids],
        plays=_plays(rules, given.get("plays", []), (*path, "plays")),
        blind=[marked or spelt for marked, (_, spelt) in zip(blind, bids, strict=True)],
        cards=_card_lists(given, path, "cards"),
        passes=_card_lists(given, path, "passes") or [],
        stock=_cards(given["stock"], (*path, "stock")) if "stock" in given else None,
        draws=_list(given, path, "draws", words.flag) or [],
        leader=_seat(rules, given["leader"], (*path, "leader")) if "leader" in given else None,
        tricks_won=_list(given, path, "tricks_won", words.number, seats, "seat"),
        totals=_list(given, path, "totals", words.number, len(rules.sides), "side"),
    )
    if hand.cards is not None and len(hand.cards) != seats:
        raise _Fault((*path, "cards"), f"cards needs one list for each of the {seats} seats")
    if hand.draws and hand.stock is None:
        raise _Fault((*path, "draws"), "draws cannot be followed without the stock")
    if hand.stock is not None and not rules.draws_from_stock:
        raise _Fault((*path, "stock"), "only two players draw from a stock; is the variant right?")
    holdings_known = hand.cards or hand.stock
    if rules.first_lead == "two_of_clubs" and hand.plays and not holdings_known:
        if hand.leader is None:
            raise _Fault(path, "under two_of_clubs, a hand without cards must name its leader")
    return hand


def _excused(key: str, document: Json, given: Json) -> bool:
    if key == "bids":
        return any(_key(each) == "bids" for each in document)
    return key == "plays" and "tricks_won" in given


def _result(rules: Rules, document: Any, notes: list[str]) -> GameEnded:
    path = ("result",)
    given = _object(document, path, _RESULT_KEYS, notes)
    reason = words.name(given["reason"]) if isinstance(given.get("reason"), str) else None
    if reason not in tuple(Reason):
        raise _Fault(path, f"the result's reason must be one of {', '.join(Reason)}")
    winners = _list(given, path, "winners", words.number) or ()
    scores = _list(given, path, "scores", words.number, len(rules.sides), "side") or ()
    seat = _seat(rules, given["forfeited_seat"], path) if "forfeited_seat" in given else None
    return GameEnded(Reason(str(reason)), tuple(sorted(winners)), tuple(scores), seat)


def _object(document: Any, path: Path, known: frozenset[str], notes: list[str]) -> Json:
    """The known keys that are not null. A key that looks like a mistyped one gets a note."""
    if not isinstance(document, dict):
        raise _Fault(path, f"expected an object, not {quote(document)}")
    if len(document) > _LONGEST_LIST:
        raise _Fault(path, f"an object may have at most {_LONGEST_LIST} keys")
    if document.keys() <= known and None not in document.values():
        return document
    given, seen = {}, set()
    for place, (spelling, value) in enumerate(document.items()):
        key = spelling if spelling in known else _key(spelling)
        if key in seen:
            raise _Fault((*path, key), f"{key} is given twice")
        if key in known:
            seen.add(key)
            if value is not None:
                given[key] = value
        elif (
            place < _KEYS_SPELL_CHECKED
            and (meant := _near_miss(key[:40], known))
            and meant not in document
        ):
            note = f"Ignored the key {quote(spelling)}. Was {meant} meant?"
            notes += [note] if note not in notes and len(notes) < 20 else []
    return given


@lru_cache(maxsize=256)
def _near_miss(key: str, known: frozenset[str]) -> str | None:
    if key in OPTIONS and key != "players":
        return f"rules.{key}"
    return next(iter(get_close_matches(key, known, n=1, cutoff=0.8)), None)


def _word(value: Any, path: Path, reading: Callable[[Any], T]) -> T:
    try:
        return reading(value)
    except words.BadWord as error:
        raise _Fault(path, str(error)) from None


def _items(value: Any, path: Path) -> list[Any]:
    if type(value) is list and len(value) <= _LONGEST_LIST:
        return value
    items = _word(value, path, words.split) if isinstance(value, str) else value
    if not isinstance(items, list):
        raise _Fault(path, f"expected a list, not {quote(value)}")
    if len(items) > _LONGEST_LIST:
        raise _Fault(path, f"no list in a hand has more than {_LONGEST_LIST} entries")
    return items


def _list(
    given: Json, path: Path, key: str, reading: Callable[[Any], T], size: int = 0, each: str = ""
) -> list[T] | None:
    if key not in given:
        return None
    path = (*path, key)
    items = _items(given[key], path)
    if size and items and len(items) != size:
        cause = f"{key} needs one entry for each of the {size} {each}s, and has {len(items)}"
        raise _Fault(path, cause)
    try:
        return list(map(reading, items)) or None
    except words.BadWord:
        # Again, slowly, to say which entry it is.
        return [_word(item, (*path, n), reading) for n, item in enumerate(items)]


def _seat(rules: Rules, value: Any, path: Path) -> int:
    try:
        if 0 <= (seat := words.number(value)) < rules.players:
            return seat
    except words.BadWord:
        pass
    raise _Fault(path, f"there is no seat {quote(value)}: seats run from 0 to {rules.players - 1}")


def _cards(value: Any, path: Path) -> list[str]:
    items = _items(value, path)
    return words.clean_cards(items) or [
        _word(item, (*path, n), words.card) for n, item in enumerate(items)
    ]


def _card_lists(given: Json, path: Path, key: str) -> list[list[str]] | None:
    if key not in given:
        return None
    path = (*path, key)
    # The API shows a pass as an object with its cards inside.
    lists = [e.get("cards") if isinstance(e, dict) else e for e in _items(given[key], path)]
    return [_cards(cards, (*path, n)) for n, cards in enumerate(lists)] or None


def _plays(rules: Rules, value: Any, path: Path) -> list[str]:
    """One list of cards, or a list for each trick."""
    items = _items(value, path)
    if not items or not isinstance(items[0], list):
        return _cards(items, path)
    plays = []
    for index, trick in enumerate(items):
        cards = _cards(trick, (*path, index))
        if len(cards) > rules.players or (len(cards) < rules.players and index < len(items) - 1):
            cause = f"trick {index + 1} has {count(len(cards), 'card')}, not {rules.players}"
            raise _Fault((*path, index), cause)
        plays += cards
    return plays
