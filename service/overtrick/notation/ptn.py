"""Reads PTN, the dialect of bridge's PBN that Trickster Cards exports. A record is one hand."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from overtrick.aliases import Json
from overtrick.notation import words
from overtrick.notation.document import read_document
from overtrick.notation.history import History, Path, Unreadable, quote
from overtrick.notation.lines import Line
from overtrick.rules.cards import JOKERS, Deck, deck_for

_SEATS = ("north", "east", "south", "west")
_MARK = re.compile(r"%\s*PTN\b", re.IGNORECASE)
_TAG = re.compile(r'\[\s*(\w+)\s*["\u201c](.*)["\u201d]\s*\]')
_COMMENT = re.compile(r"^%.*|;.*|\{[^{}]*\}")
_READ = ("event", "gamecode", "gameoptionsjson", "dealer", "deal", "auction", "play")
_SWITCHES = {"tenfortwohundred": "ten_for_200", "firsthandbidsitself": "first_hand_bids_itself"}
_NUMBERS = {"minbid": "min_contract", "nilpass": "nil_pass"}
_JOKERS = {"H": "BJ", "L": "LJ"}
_NOT_PLAYED = ("-", "--", "*")
_MAX_ROWS = 100


class _Tag(NamedTuple):
    line: int
    value: str
    rows: list[Line]


def starts(line: str) -> bool:
    tag = _TAG.fullmatch(line)
    return _MARK.match(line) is not None or (tag is not None and tag[1].lower() in _READ)


def records(lines: Iterable[Line]) -> Iterator[Line | None]:
    """The lines of each record, followed by None. A mark or a repeated tag begins the next."""
    seen: set[str] = set()
    for number, line in lines:
        tag = _TAG.fullmatch(line)
        name = tag[1].lower() if tag else ""
        if seen and (name in seen or _MARK.match(line)):
            seen.clear()
            yield None
        if name in _READ:
            seen.add(name)
        yield number, line
    yield None


def read_ptn(text: str, first_line: int) -> History:
    tags = _tags(text, first_line)
    if "gamecode" in tags and words.name(tags["gamecode"].value) != "spades":
        game = tags["gamecode"]
        raise Unreadable(game.line, f"this is a record of {quote(game.value)}, not of Spades")
    if "dealer" not in tags or not tags.keys() & {"deal", "play"}:
        raise Unreadable(first_line, "a PTN record needs a Dealer tag, and a Deal or a Play")
    dealer = _seat(tags["dealer"].value, tags["dealer"].line)
    rules, notes = _options(tags.get("gameoptionsjson"))
    cards = _deal(tags["deal"]) if "deal" in tags else None
    bids = _auction(tags.get("auction"))
    columns = _columns(tags["play"]) if "play" in tags else []
    in_sight = {card for row in cards or [row for _, row in columns] for card in row}
    if in_sight & set(JOKERS):
        rules["deck"] = "jokers_deuces" if "2D" in in_sight and "2H" not in in_sight else "jokers"
    if any(blind for _, blind in bids):
        rules |= {"blind_nil": True, "blind_nil_pass": rules.get("nil_pass", 0)}
    passes_due = any((bids[seat][0] == 0) != (bids[seat + 2][0] == 0) for seat in (0, 1))
    if rules.get("nil_pass") and passes_due:
        cards = None  # The record does not say what was passed, so the deal cannot be followed.
    plays = _in_order(columns, (dealer + 1) % 4, deck_for(rules.get("deck", "standard"), 4))
    hand: Json = {"dealer": dealer, "cards": cards, "plays": plays}
    hand |= {"bids": [tricks for tricks, _ in bids], "blind": [blind for _, blind in bids]}
    later_hand = rules.get("first_hand_bids_itself") and any(b is not None for b, _ in bids)
    document = {"rules": rules, "first_hand": 2 if later_hand else 1, "hands": [hand]}

    def line_of(path: Path) -> int:
        about_rules = path[:1] == ("rules",) and "gameoptionsjson" in tags
        return tags["gameoptionsjson"].line if about_rules else first_line

    history = read_document(document, line_of)
    history.notes += notes
    return history


def _tags(text: str, first_line: int) -> dict[str, _Tag]:
    tags: dict[str, _Tag] = {}
    rows: list[Line] | None = None
    for number, line in enumerate(text.split("\n"), first_line):
        if found := _TAG.fullmatch(line):
            name = found[1].lower()
            if name in _READ:
                tags[name] = _Tag(number, found[2].strip(), [])
            # A note may stand in the middle of an auction or the play.
            if name != "note":
                rows = tags[name].rows if name in ("auction", "play") else None
        elif line.startswith("["):
            raise Unreadable(number, f'{quote(line)} is not a tag of the form [Name "value"]')
        elif rows is not None and (row := _COMMENT.sub("", line).strip()):
            if len(rows) == _MAX_ROWS or len(row) > 200:
                raise Unreadable(number, "there is more here than a hand can hold")
            rows.append((number, row))
        elif rows is None and len(line) < 200 and len(row_cards := line.split()) == 4:
            if all(map(words.is_card, row_cards)) and "play" in tags:
                raise Unreadable(number, "this trick is cut off from its Play tag by another tag")
    return tags


def _seat(text: str, line: int) -> int:
    for seat, name in enumerate(_SEATS):
        if text.strip().lower() in (name, name[0]):
            return seat
    raise Unreadable(line, f"{quote(text)} is not a seat (N, E, S or W)")


def _options(tag: _Tag | None) -> tuple[Json, list[str]]:
    rules: Json = {"set_scoring": "zero"}
    unknown = []
    for spelling, value in _option_values(tag).items():
        name = spelling.lower()
        if name in _SWITCHES and isinstance(value, bool):
            rules[_SWITCHES[name]] = value
        elif name in _NUMBERS and type(value) is int:
            rules[_NUMBERS[name]] = value
        elif name == "failbidscoring" and value in (0, 1):
            rules["set_scoring"] = "minus_bid" if value else "zero"
        else:
            unknown.append(f"{quote(spelling)} = {quote(value)}")
    return rules, [f"The option {option} was not understood." for option in unknown[:50]]


def _option_values(tag: _Tag | None) -> dict[str, Any]:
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


def _deal(tag: _Tag) -> list[list[str]]:
    first, _, rest = tag.value.partition(":")
    start, holdings = _seat(first, tag.line), rest[:400].upper().replace("10", "T").split()
    if len(holdings) != 4:
        raise Unreadable(tag.line, f"the deal must have cards for 4 seats, and has {len(holdings)}")
    cards: list[list[str]] = [[], [], [], []]
    for place, holding in enumerate(holdings):
        groups = holding.split(".")
        if len(groups) not in (4, 5):
            raise Unreadable(tag.line, f"{quote(holding)} is not spades.hearts.diamonds.clubs")
        for suit, ranks in zip("SHDCJ", groups, strict=False):
            cards[(start + place) % 4] += [_card(suit + r, tag.line) for r in ranks if r != "-"]
    return cards


def _card(word: str, line: int) -> str:
    """Suit first, so JH is the big joker and HJ the jack of hearts."""
    if word.upper() in ("JH", "JL"):
        return _JOKERS[word[1].upper()]
    try:
        return words.card(word)
    except words.BadWord:
        raise Unreadable(line, f"{quote(word)} is not a card (PTN writes SA, H7, JH)") from None


def _auction(tag: _Tag | None) -> list[tuple[int | None, bool]]:
    bids: list[tuple[int | None, bool]] = [(None, False)] * 4
    made = 0
    for number, row in tag.rows if tag else ():
        try:
            for word in words.split(row):
                if tag is None or made == 4:
                    raise words.BadWord("the auction has more than 4 bids")
                bids[(_seat(tag.value, tag.line) + made) % 4] = words.bid(word)
                made += 1
        except words.BadWord as error:
            raise Unreadable(number, str(error)) from None
    return bids


def _columns(tag: _Tag) -> list[tuple[int, list[str]]]:
    """Each trick's line and its cards by seat, with "" for a card not yet played."""
    tricks: list[tuple[int, list[str]]] = []
    for number, row in tag.rows:
        cells = row.replace(",", " ").split()
        # After the last trick may come the next record's title.
        if cells == ["*"] or (len(tricks) == 13 and not any(map(words.is_card, cells))):
            continue
        if len(cells) != 4:
            cause = f"a trick has 4 columns (- for a card not played), and this has {len(cells)}"
            raise Unreadable(number, cause)
        start = _seat(tag.value, tag.line)
        rank_first = [c for c in cells if c[0] in "23456789TQKA1tqka" and words.is_card(c)]
        if rank_first and "JH" in row.upper():
            raise Unreadable(number, "JH is ambiguous beside cards written rank first; write HJ")
        cards = ["" if cell in _NOT_PLAYED else _card(cell, number) for cell in cells]
        tricks.append((number, [cards[(seat - start) % 4] for seat in range(4)]))
    return tricks


def _in_order(tricks: list[tuple[int, list[str]]], leader: int, deck: Deck) -> list[str]:
    """Columns are fixed seats, so the order of play follows from who won each trick."""
    plays: list[str] = []
    gap = False
    for number, by_seat in tricks:
        trick = by_seat[leader:] + by_seat[:leader]
        for card in trick:
            if card and gap:
                raise Unreadable(number, f"{card} is played after a card that is missing")
            gap = gap or not card
            plays += [card] if card else []
        if not gap:
            leader = (leader + deck.winning_place(trick)) % 4
    return plays
