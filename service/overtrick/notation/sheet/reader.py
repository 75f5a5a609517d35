"""Reads one game's table as a history."""

from dataclasses import replace
from typing import NamedTuple

from overtrick.aliases import Json
from overtrick.answers.verdicts import Part
from overtrick.notation.history import Figure, History, Path, Supplied, Unreadable
from overtrick.notation.json.reader import read_document
from overtrick.notation.sheet import bids
from overtrick.notation.sheet.contents import Contents, HandEntry, number_in
from overtrick.notation.sheet.figures import Checker, Checks
from overtrick.notation.sheet.grid import is_figure
from overtrick.notation.sheet.headings import BAG_COUNTS, SCORES, Kind
from overtrick.notation.sheet.layouts import Cell
from overtrick.notation.sheet.seating import Seating, player_of, seatings
from overtrick.notation.sheet.tables import Table
from overtrick.notation.sheet.working import with_tricks_that_fit
from overtrick.rules.options import OPTIONS, Rules
from overtrick.rules.scoring import Nil

_WHO_ARE_PARTNERS = (
    "the scores fit more than one choice of partners equally, and none fully; "
    "name each team after its players, as in 'Ana & Cy total'"
)
_NO_TRICKS = (
    "The sheet has no tricks, so its scores were only checked to be possible. "
    "The tricks shown are one way to get them."
)
_BLIND_NIL = (
    "The sheet has a blind nil and states no rules, so one was allowed at any time, for 200 points."
)
_MOST_NAMED = 10


class _Reading(NamedTuple):
    history: History
    checks: Checks


def read_sheet(table: Table, supplied: Supplied) -> History:
    if table.fault:
        raise table.fault
    sheet = Contents(table)
    variant = sheet.stated.get("variant") or supplied.variant
    readings = [_read(sheet, seating, supplied) for seating in seatings(sheet, variant)]
    (history, checks), *others = sorted(readings, key=lambda each: len(each.checks.slips))
    for other in others:
        if len(other.checks.slips) == len(checks.slips) and other.checks.slips != checks.slips:
            checks.ambiguity = _WHO_ARE_PARTNERS if history.rules.partnerships else None
    if sheet.may_change_the_score:
        why = f"The {sheet.may_change_the_score[0]} was not understood."
        history.leave_unchecked(why, Part.SCORE)
    elif checks.ambiguity:
        raise Unreadable(sheet.line, checks.ambiguity)
    if unread := list(dict.fromkeys(sheet.unread + checks.unread)):
        more = len(unread) - _MOST_NAMED
        named = ", the ".join(unread[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
        history.partly_checked[Part.FIGURES] = f"Not checked: the {named}."
    return history


def _read(sheet: Contents, seating: Seating, supplied: Supplied) -> _Reading:
    history = _Builder(sheet, seating, supplied).history()
    if sheet.owners(Kind.TRICKS):
        return _Reading(history, Checker(sheet, seating, history).run())
    return _without_tricks(sheet, seating, history)


def _without_tricks(sheet: Contents, seating: Seating, history: History) -> _Reading:
    kind = next(filter(sheet.owners, SCORES))
    side_of = Checker(sheet, seating, history).side_of
    written = [
        {side: number_in(cell) for cell in hand.of(kind) if (side := side_of(cell)) is not None}
        for hand in sheet.hands
    ]
    meanings = {Kind.TOTAL: [True], Kind.POINTS: [False], Kind.SCORE: [True, False]}[kind]
    hands = max((with_tricks_that_fit(history, written, each) for each in meanings), key=len)
    missing = history.hands[len(hands) :]
    history.hands = hands
    checks = Checker(sheet, seating, history).run()
    history.partly_checked[Part.SCORE] = _NO_TRICKS
    if missing:
        scores = " / ".join(map(str, written[len(hands)].values()))
        history.hands.append(replace(missing[0], figures=[Figure(scores, None, None)]))
        checks.slips += [(index, 0, "") for index in range(len(hands), len(sheet.hands))]
    return _Reading(history, checks)


class _Builder:
    """Puts a sheet's bids and tricks into the JSON form, for one seating."""

    def __init__(self, sheet: Contents, seating: Seating, supplied: Supplied) -> None:
        self.sheet = sheet
        self.seating = seating
        self.supplied = supplied
        names = {each.owner.lower(): each.owner for each in sheet.columns}
        players = [player_of(names[owner]) for owner in seating.bidders]
        self.document: Json = {
            "variant": seating.variant,
            "players": players if any(players) else None,
            "rules": {name: value for name, value in sheet.stated.items() if name in OPTIONS},
        }
        self.document |= {k: v for k, v in sheet.stated.items() if k not in OPTIONS}

    def history(self) -> History:
        rules = self._read([{"bids": None, "plays": []}]).rules
        allows_blind_nil = self._must_allow_blind_nil(rules)
        if allows_blind_nil:
            self.document["rules"]["blind_nil"] = True
        for key, kinds in (("scores", SCORES), ("bags", BAG_COUNTS)):
            self._start_from(rules, key, kinds)
        hands = [self._hand(rules, entry) for entry in self.sheet.hands]
        history = self._read([hand for hand, _ in hands])
        for record, (_, nils) in zip(history.hands, hands, strict=True):
            record.nils = nils
        if history.players is None and len(self.seating.bidders) == len(rules.sides):
            history.side_names = self.document["players"]
        if allows_blind_nil:
            history.partly_checked[Part.BIDS] = _BLIND_NIL
        return history

    def _read(self, hands: list[Json]) -> History:
        return read_document(self.document | {"hands": hands}, self._line_of, self.supplied)

    def _line_of(self, path: Path) -> int:
        if len(path) > 1 and path[0] == "hands" and isinstance(path[1], int):
            return self.sheet.hands[path[1]].line
        return (
            self.sheet.start.line if self.sheet.start and path == ("scores",) else self.sheet.line
        )

    def _must_allow_blind_nil(self, rules: Rules) -> bool:
        is_stated = self.document["rules"] or self.supplied.rules or "variant" in self.sheet.stated
        if is_stated or rules.bidding == "mirror" or rules.draws_from_stock:
            return False
        return any(bids.is_blind_nil(c) for hand in self.sheet.hands for c in hand.of(Kind.BID))

    def _start_from(self, rules: Rules, key: str, kinds: tuple[Kind, ...]) -> None:
        by_side: dict[int, int] = {}
        start = self.sheet.start
        cells = (
            [each for kind in kinds for each in start.cells if each.column.kind is kind]
            if start
            else []
        )
        for cell in cells:
            places = self.seating.of(cell.column)
            number = number_in(cell)
            is_used = places and by_side.setdefault(rules.side_of(places[0]), number) == number
            if not is_used or key in self.sheet.stated:
                self.sheet.unread.append(f"row on line {cell.line}")
        if by_side and key not in self.sheet.stated:
            self.document[key] = [by_side.get(side, 0) for side in range(len(rules.sides))]

    def _cells(self, entry: HandEntry, kind: Kind) -> list[Cell | None]:
        """By bidder, or by team if the sheet has them only so."""
        widths = [len(each) for (of, _), each in self.seating.places.items() if of is kind]
        width = min(widths, default=1)
        cells: list[Cell | None] = [None] * (len(self.seating.bidders) // width)
        for cell in entry.of(kind):
            places = self.seating.places.get((kind, cell.owner))
            if places and len(places) == width:
                cells[places[0]] = cell
        return cells

    def _hand(self, rules: Rules, entry: HandEntry) -> tuple[Json, list[Nil]]:
        took = self._cells(entry, Kind.TRICKS)
        if any(took) and not all(took):
            raise Unreadable(entry.line, "a cell of this hand's tricks is empty")
        said = self._cells(entry, Kind.BID)
        made = []
        for place, cell in enumerate(said):
            if cell is None:
                made.append(bids.Bid(None))
            elif len(said) == 2 and rules.partnerships:
                made.append(bids.sides_bid(rules, place, cell, took[place]))
            else:
                partners = said[place - 2] if rules.partnerships else None
                made.append(bids.seats_bid(rules, cell, partners))
        hand: Json = {
            "bids": [each.tricks for each in made],
            "blind": [each.is_blind for each in made],
            "plays": [],
            "tricks_won": [sum(bids.tricks_in(cell)) for cell in took if cell] or None,
            "adjustments": [self._adjustment(rules, cell) for cell in entry.of(Kind.ADJUSTMENT)],
            "dealer": self._seat(entry, Kind.DEALER),
            "redeal": self._seat(entry, Kind.REDEAL),
        }
        return hand, [nil for each in made for nil in each.nils]

    def _adjustment(self, rules: Rules, cell: Cell) -> Json:
        places = self.seating.places.get((Kind.ADJUSTMENT, cell.owner))
        if not places:
            raise Unreadable(self.sheet.line, "each column of adjustments must name a side")
        return {"side": rules.side_of(places[0]), "points": number_in(cell)}

    def _seat(self, entry: HandEntry, kind: Kind) -> int | str | None:
        for cell in entry.of(kind):
            if self.seating.is_in_order_of_play:
                text = cell.text.lower()
                names = enumerate(self.seating.bidders)
                return next((seat for seat, name in names if text in (name, name[0])), text)
            if is_figure(cell.text):
                self.sheet.unread.append(f"column {cell.column.heading!r}")
        return None
