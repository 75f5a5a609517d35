"""Reads the text form, which a person can type from a score sheet: one `label: values` a line."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from overtrick.notation import words
from overtrick.notation.document import read_document
from overtrick.notation.history import History, Json, Path, Unreadable, quote
from overtrick.notation.lines import Line
from overtrick.rules.options import MAX_HANDS, OPTIONS
from overtrick.rules.variants import DEFAULT_VARIANT, VARIANTS

MAX_LINE = 2000
_HEADER = ("variant", "rules", "scores", "bags")
_ONCE_A_HAND = ("dealer", "leader", "bids", "stock", "draws", "tricks_won", "totals")
_IN_A_HAND = (*_ONCE_A_HAND, "seat", "pass", "trick")
_LABELS = (*_HEADER, *_IN_A_HAND, "hand", "result")
_ALIASES = {"bid": "bids", "total": "totals", "tricks": "tricks_won"}
_WITH_COLON = re.compile(r"([^\W\d][\w -]*?)\s*(?:(?<![\w])(\d{1,4}))?\s*[:=](.*)")
_NUMBERED = re.compile(r"(hand|seat|trick)\s*#?\s*(\d{1,4})\b\s*[:.)]?(.*)", re.IGNORECASE)
_BARE = re.compile(r"(tricks\s+won|[a-z_]+)\s+(\S.*)", re.IGNORECASE)
_LOOKS_LIKE_DATA = re.compile(r"[-+\u2212]?\d|(nil|blind|keep|discard)\b|.*=|-", re.IGNORECASE)
_COMMENT = re.compile(r"#(?!\s*\d+\s*:?$).*|//.*")
_RULE = re.compile(r"[\s,;]*([a-z][\w -]*?)\s*[=:]\s*([^\s,;]+)[\s,;]*", re.IGNORECASE)
_RESULT_PART = re.compile(r"\b(winners?|scores|forfeited[\s_]seat)\b:?", re.IGNORECASE)

Statement = tuple[str, int | None, str]
"""A line's label, the number after the label, and the rest."""


def _bare(line: str) -> str:
    """Without a comment, or the marks that quote a line in an email."""
    return _COMMENT.sub("", line[: MAX_LINE + 1].lstrip("> \t")).strip()


def _statement(line: str) -> Statement | None:
    numbered = _NUMBERED.fullmatch(line)
    if numbered and not (numbered[1].lower() == "hand" and numbered[3].strip()):
        return numbered[1].lower(), int(numbered[2]), numbered[3].strip()
    if found := _BARE.fullmatch(line):
        label, rest = words.name(found[1]), found[2]
        label = _ALIASES.get(label, label)
        data = _LOOKS_LIKE_DATA.match(rest) or words.is_card(rest.split()[0])
        if label in (*_LABELS, *OPTIONS) and label != "hand" and rest[0] not in ":=":
            if data or words.name(rest) in VARIANTS:
                return label, None, rest
    if found := _WITH_COLON.fullmatch(line):
        label = words.name(found[1])
        return _ALIASES.get(label, label), int(found[2]) if found[2] else None, found[3].strip()
    return None


def _label(line: str) -> str | None:
    statement = _statement(_bare(line))
    return statement[0] if statement else None


def starts(line: str) -> bool:
    """Whether the line is unmistakably of this form, and no title."""
    return _label(line) in _IN_A_HAND


def has_variant(line: str) -> bool:
    return _label(line) == "variant"


def histories(lines: Iterable[Line]) -> Iterator[Line | None]:
    """The lines of each history, followed by None. A `variant:` line begins the next."""
    begun = False
    for number, line in lines:
        label = _label(line)
        if begun and label == "variant":
            begun = False
            yield None
        begun = begun or label in _IN_A_HAND or label == "variant"
        yield number, line
    yield None


def read_text(text: str, first_line: int) -> History:
    sheet = _Sheet(first_line)
    for number, line in enumerate(text.split("\n"), first_line):
        try:
            sheet.read(number, _bare(line))
        except words.BadWord as error:
            raise Unreadable(number, str(error)) from None
    sheet.fill_in_dealers()
    return read_document(sheet.document, sheet.line_of)


class _Sheet:
    """Gathers lines into the JSON form, remembering where each value came from."""

    def __init__(self, first_line: int) -> None:
        self.hands: list[Json] = []
        self.document: Json = {"rules": {}, "hands": self.hands}
        self.lines: dict[Path, int] = {(): first_line}
        self.number = first_line

    def line_of(self, path: Path) -> int:
        return self.lines.get(path) or self.line_of(path[:-1])

    def read(self, number: int, line: str) -> None:
        self.number = number
        if len(line) > MAX_LINE:
            raise words.BadWord(f"a line may have at most {MAX_LINE} characters")
        if not any(character.isalnum() for character in line):
            return
        statement = _statement(line)
        if statement is None:
            if self.hands:
                raise words.BadWord(f"cannot read {quote(line)}; start a remark with #")
            return
        label, index, rest = statement
        if label == "hand" and (index is not None or rest.isdigit()):
            self._begin_hand(words.number(rest) if index is None else index)
        elif label == "result":
            self._set(self.document, ("result",), _result(rest))
        elif label in _IN_A_HAND:
            self._hand_line(label, index, rest)
        elif label == "players" and not rest.isdigit():
            return  # Their names, not the option.
        elif label in _HEADER or label in OPTIONS:
            self._header_line(label, rest)
        else:
            self._tag(label, rest)

    def _set(self, into: Json, path: Path, value: object) -> None:
        if path in self.lines:
            raise words.BadWord(f"{path[-1]} was already given on line {self.lines[path]}")
        into[str(path[-1])], self.lines[path] = value, self.number

    def _header_line(self, label: str, rest: str) -> None:
        if self.hands:
            raise words.BadWord(
                f"{label} belongs above the first hand (the score after a hand is totals:)"
            )
        if label in OPTIONS:
            self._set(self.document["rules"], ("rules", label), rest)
        elif label != "rules":
            self._set(self.document, (label,), rest)
        elif _RULE.sub("", rest) and words.name(rest) not in ("none", "default", "standard"):
            raise words.BadWord("write rules as name=value, such as target=300, blind_nil=true")
        else:
            self.lines.setdefault(("rules",), self.number)
            for name, value in _RULE.findall(rest):
                self._set(self.document["rules"], ("rules", words.name(name)), value)

    def _begin_hand(self, number: int) -> None:
        expected = self.document.setdefault("first_hand", number) + len(self.hands)
        if number != expected:
            raise words.BadWord(
                f"hand {number} stands where hand {expected} should "
                "(another game begins with a variant: line)"
            )
        if number > MAX_HANDS:
            raise words.BadWord(f"a history's hands are numbered from 1 to at most {MAX_HANDS}")
        self.lines["hands", len(self.hands)] = self.number
        self.hands.append({"bids": None, "plays": []})

    def _hand_line(self, label: str, index: int | None, rest: str) -> None:
        if not self.hands:
            self._begin_hand(1)
        hand, path = self.hands[-1], ("hands", len(self.hands) - 1)
        if label in _ONCE_A_HAND:
            self._set(hand, (*path, label), re.sub(r"(?i)^seat\s*", "", rest))
            return
        key = {"seat": "cards", "pass": "passes", "trick": "plays"}[label]
        rows = hand.setdefault(key, [])
        expected = len(rows) + (label != "seat")
        if index not in (None, expected):
            raise words.BadWord(f"{label} {index} stands where {label} {expected} should")
        self.lines.setdefault((*path, key), self.number)
        self.lines[(*path, key, len(rows))] = self.number
        rows.append(words.split(rest))

    def _tag(self, label: str, rest: str) -> None:
        """Labels of the user's own are skipped, unless that could lose part of the game."""
        if close := get_close_matches(label, (*_LABELS, *OPTIONS), n=1, cutoff=0.8):
            if close[0] not in ("hand", "players") or (label == "hand" and self.hands):
                raise words.BadWord(f"cannot read the label {quote(label)}; was {close[0]} meant?")
        values = rest.replace(",", " ").split()
        data = [v for v in values if words.is_card(v) or re.fullmatch(r"(?i)[-+]?\d+|nil", v)]
        if self.hands and len(values) > 1 and data == values:
            raise words.BadWord(f"unknown label {quote(label)}; start a remark with #")

    def fill_in_dealers(self) -> None:
        """A score sheet often names the first dealer only, since the deal moves left."""
        variant = words.name(self.document.get("variant", DEFAULT_VARIANT))
        preset = VARIANTS.get(variant, {}).get("players", OPTIONS["players"].maximum)
        try:
            seats = words.number(self.document["rules"].get("players", preset))
            for earlier, hand in zip(self.hands, self.hands[1:], strict=False):
                hand.setdefault("dealer", (words.number(earlier.get("dealer")) + 1) % seats)
        except (words.BadWord, ZeroDivisionError):
            return  # Reading the document reports the bad value, with its line.


def _result(text: str) -> Json:
    reason, *parts = _RESULT_PART.split(text)
    result: Json = {"reason": reason.strip(" ,;")}
    for label, values in zip(parts[::2], parts[1::2], strict=True):
        key = "winners" if words.name(label) == "winner" else words.name(label)
        if key in result:
            raise words.BadWord(f"the result gives {key} twice")
        result[key] = values.strip(" ,;")
    return result
