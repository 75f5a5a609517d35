"""The JSON form: finding documents among lines, parsing them, and writing a history."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from overtrick.notation import words
from overtrick.notation.history import HandRecord, History, Json, Path, Unreadable, quote
from overtrick.notation.lines import Line

MAX_VALUES = 1_000_000
"""Bounds the memory of a parsed document. A bundle of 500 hands has about 550,000."""

_START = re.compile(r'\{|\[\s*(\{|\]|$)|.*"(hands|plays)"\s*:', re.IGNORECASE)
_HAS_HANDS = re.compile(r'"\s*(hands|events)\s*"\s*:', re.IGNORECASE)
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_GAP = re.compile(r"[\s,:]*")
_BETWEEN_DOCUMENTS = re.compile(r"[\[\],\s]*|(#|//|```).*")


def starts(line: str) -> bool:
    return _START.match(line) is not None


def _has_hands(line: str) -> bool:
    return '"hands":' in line or _HAS_HANDS.search(line) is not None


def documents(lines: Iterable[Line]) -> Iterator[Line | None]:
    """The lines of each document, followed by None.

    Takes JSON Lines and indented documents alike. A line that is a whole history by itself starts
    afresh, as does a brace where no value can stand, so a broken one cannot swallow the rest.
    """
    depth, expects_value = 0, False
    for number, line in lines:
        if depth and line[:1] == "{" and not expects_value:
            depth = 0
            yield None
        expects_value = line.endswith(("[", ",", ":")) if line else expects_value
        whole = line[:1] == "{" and line.endswith(("}", "},")) and _has_hands(line)
        if whole and line.count("{") == line.count("}"):
            if depth:
                yield None
            depth = 0
        elif depth or not _BETWEEN_DOCUMENTS.fullmatch(line):
            bare = _STRING.sub("", line)
            opened = bare.count("{") + bare.count("[") - bare.count("}") - bare.count("]")
            depth = max(0, depth + opened)
        else:
            continue
        yield number, line if depth else line.rstrip(",")
        if not depth:
            yield None
    if depth:
        yield None


def _no_key_twice(pairs: list[tuple[str, Any]]) -> Json:
    parsed = dict(pairs)
    if len(parsed) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise KeyError(key)
            seen.add(key)
    return parsed


def _number(text: str) -> int | float:
    """Some tools write 3 as 3.0. It is the same JSON value, and has the same canonical form."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


_DECODER = json.JSONDecoder(object_pairs_hook=_no_key_twice, parse_float=_number, strict=False)


def parse(text: str, first_line: int) -> Any:
    if len(text) > MAX_VALUES and sum(map(text.count, ",[{")) > MAX_VALUES:
        raise Unreadable(first_line, f"one document may have at most {MAX_VALUES:,} values")
    try:
        return _DECODER.decode(text.replace("\xa0", " "))
    except json.JSONDecodeError as error:
        curly = text[error.pos : error.pos + 1] in ("\u201c", "\u201d")
        hint = '; it needs straight quotes (")' if curly else ""
        cause = f"this is not valid JSON ({error.msg.removesuffix(' at').lower()}{hint})"
        raise Unreadable(first_line + error.lineno - 1, cause) from None
    except KeyError as error:
        line = first_line + text.count("\n", 0, max(0, text.rfind(f'"{error.args[0]}"')))
        raise Unreadable(line, f"the key {quote(error.args[0])} is given twice") from None
    except RecursionError:
        raise Unreadable(first_line, "the JSON is nested too deeply") from None
    except ValueError:
        raise Unreadable(first_line, "a number has too many digits") from None


def line_of(text: str, first_line: int, path: Path) -> int:
    """The line of the value at `path` in valid JSON, or of the nearest value around it."""
    at = 0
    if "\n" in text:
        text = text.replace("\xa0", " ")
        for step in path:
            inner = next((start for name, start in _members(text, at) if name == step), None)
            if inner is None:
                break
            at = inner
    return first_line + text.count("\n", 0, at)


def _members(text: str, at: int) -> Iterator[tuple[str | int, int]]:
    def skip_gap(position: int) -> int:
        gap = _GAP.match(text, position)
        return gap.end() if gap else position

    opener, index = text[at], 0
    at = skip_gap(at + 1)
    while opener in "[{" and text[at] not in "]}":
        name: str | int = index
        if opener == "{":
            key, at = _DECODER.raw_decode(text, at)
            name, at = words.name(key), skip_gap(at)
        yield name, at
        at, index = skip_gap(_DECODER.raw_decode(text, at)[1]), index + 1


def to_json(history: History) -> Json:
    document = {
        "variant": history.variant,
        "rules": history.rules.as_dict(),
        "scores": history.scores,
        "bags": history.bags,
        "first_hand": history.first_hand,
        "hands": [_hand(hand) for hand in history.hands],
    }
    if history.result:
        claimed = asdict(history.result)
        document["result"] = {key: value for key, value in claimed.items() if value is not None}
    return document


def _hand(hand: HandRecord) -> Json:
    written = {"dealer": hand.dealer, "bids": hand.bids, "plays": hand.plays}
    if any(hand.blind):
        written["blind"] = hand.blind
    for key in ("cards", "passes", "stock", "draws", "leader", "tricks_won", "totals"):
        if getattr(hand, key) not in (None, []):
            written[key] = getattr(hand, key)
    return written
