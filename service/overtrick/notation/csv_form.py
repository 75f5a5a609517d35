"""Reads a score sheet as a spreadsheet saves it: CSV or TSV, with one row for each hand."""

import csv
import re
from collections.abc import Iterable, Iterator

from overtrick.aliases import Json
from overtrick.notation import csv_scores, words
from overtrick.notation.csv_columns import (
    Column,
    Kind,
    column,
    in_seat_order,
    members,
    player_of,
    with_owners,
)
from overtrick.notation.document import read_document
from overtrick.notation.history import History, Part, Path, Supplied, Unreadable, quote
from overtrick.notation.lines import Line
from overtrick.rules.options import MAX_HANDS, OPTIONS

LONGEST_ROW = 20_000
_SEPARATORS = ",;\t|"
_MAY_BE_A_HEADER = re.compile(r"(?i)bid|bet|contract|call")
_SUMMARY = re.compile(r"(?i)(grand |final )?(totals?|final|sum|score|result|winner|average)\b")
_OPTION = re.compile(r"(?i)\s*(?:rules\s*:)?(?!\s*players\s*[:=]\s*[^\s\d])(([^:=]*)[:=].*)")
_STATED = re.compile(
    r"(?i)(scores|bags|sets|first[ _]hand)\s*[:=]\s*([-+\d\s,]+)|variant\s*[:=]\s*(.*)"
)
_FITS_NEITHER = (
    "the score columns fit neither each hand's points nor the running totals; "
    "head them 'total' or 'hand score' to have them checked as one or the other"
)
_Row = dict[tuple[Kind, str], str]
"""The cells that are filled, by what they hold and whose they are."""


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"))
    except csv.Error:
        return []


def _separator_of(header: str) -> str | None:
    """None if the line is no header."""
    if len(header) <= LONGEST_ROW and _MAY_BE_A_HEADER.search(header):
        for separator in _SEPARATORS:
            kinds = [column(cell[:400]).kind for cell in _cells(header, separator)[:60]]
            if Kind.BID in kinds and (Kind.TRICKS in kinds or kinds.count(Kind.BID) > 1):
                return separator
    return None


def starts(line: str) -> bool:
    return _separator_of(line) is not None


def sheets(lines: Iterable[Line]) -> Iterator[Line | None]:
    """A file is one sheet."""
    yield from lines
    yield None


def read_csv(text: str, first_line: int, supplied: Supplied) -> History:
    lines = text.split("\n")
    at, separator = next((n, s) for n, line in enumerate(lines) if (s := _separator_of(line)))
    titles = [cells for line in lines[:at] if any(cells := _cells(line, separator))]
    columns = [column(cell[:400]) for cell in _cells(lines[at], separator)]
    sheet = _Sheet(with_owners(columns, [*map(str.strip, titles[-1])] if titles else []), supplied)
    reader = csv.reader(
        (f"{line}\n" for line in lines[at + 1 :]),
        delimiter=separator,
        skipinitialspace=separator != "\t",
    )
    header = sheet.lines[()] = first_line + at
    try:
        sheet.check_columns()
        for cells in titles:
            sheet.state(" ".join(cells).strip())
        for cells in reader:
            sheet.read(header + reader.line_num, [cell.strip() for cell in cells])
    except (words.BadWord, csv.Error) as error:
        raise Unreadable(header + reader.line_num, str(error)) from None
    return sheet.history()


class _Sheet:
    def __init__(self, columns: list[Column], supplied: Supplied) -> None:
        self.columns, self.supplied = columns, supplied
        self.rows: list[_Row] = []
        self.stated: Json = {"rules": {}}
        self.lines: dict[Path, int] = {}
        self.start: _Row = {}
        self.unread: list[str] = []
        self.bidders = in_seat_order(self._owners(Kind.BID))
        self.scored_as = next(
            filter(self._owners, (Kind.TOTAL, Kind.POINTS, Kind.SCORE)), Kind.TOTAL
        )

    def _owners(self, kind: Kind) -> list[str]:
        return [each.owner.lower() for each in self.columns if each.kind is kind]

    def check_columns(self) -> None:
        for kind in (Kind.BID, Kind.TRICKS, self.scored_as):
            if len(set(owners := self._owners(kind))) < len(owners):
                raise words.BadWord(f"two columns give the same side's {kind.name.lower()}")
            odd = set(owners) - set(self.bidders)
            if len(owners) == len(self.bidders) and 0 < len(odd) < len(owners):
                raise words.BadWord(f"{quote(min(odd))} has no column of bids; is a name mistyped?")
        if not 2 <= len(self.bidders) <= 4 or not self._owners(Kind.TRICKS):
            raise words.BadWord("each team or player needs a column of bids, and one of tricks")

    def state(self, text: str) -> None:
        """A title or a cell may give the rules, or the scores at the start."""
        for part in text.split(";"):
            if found := _STATED.fullmatch(part.strip()):
                self.stated[words.name(found[1] or "variant")] = found[2] or found[3]
            elif (found := _OPTION.match(part)) and words.name(found[2]) in OPTIONS:
                self.stated["rules"] |= words.rules(found[1])

    def read(self, line: int, cells: list[str]) -> None:
        if any(cells[len(self.columns) :]):
            raise words.BadWord("this row has more cells than the header has")
        cells = [re.sub(r"^\((\d+)\)$", r"-\1", cell) for cell in cells]  # An accountant's minus.
        filled = [(each, cell) for each, cell in zip(self.columns, cells, strict=False) if cell]
        row = {(each.kind, each.owner.lower()): cell for each, cell in filled}
        self.state(row.get((Kind.RULES, ""), ""))
        label, kinds = row.get((Kind.HAND, ""), ""), {kind for kind, _ in row}
        if not filled or _SUMMARY.match(label or filled[0][1]) or (not label and self._sums(row)):
            return
        if not kinds & {Kind.BID, Kind.TRICKS, Kind.ADJUSTMENT, Kind.REDEAL, Kind.DEALER}:
            if self.scored_as in kinds and not self.rows:
                self.start, self.lines["scores",] = row, line
            elif self.scored_as in kinds and not label.isdigit():
                self.unread.append(f"row on line {line}")
            return
        self._number(label)
        for kind in (Kind.TRICKS, self.scored_as):
            if kind in kinds and any((kind, owner) not in row for owner in self._owners(kind)):
                raise words.BadWord(f"a cell of this hand's {kind.name.lower()} is empty")
        self.unread += [
            f"column {quote(each.heading)}"
            for each, cell in filled
            if each.may_change_a_score() and words.name(cell) not in ("0", "no", "false", "_")
        ]
        self.lines["hands", len(self.rows)] = line
        self.rows.append(row)

    def _sums(self, row: _Row) -> bool:
        """Whether the row only adds up the tricks above it."""
        taken = [cell for cell in row if cell[0] is Kind.TRICKS]
        columns = [[each.get(cell, "0") for each in (*self.rows, row)] for cell in taken]
        numbers = [[int(x) for x in each] for each in columns if all(map(str.isdecimal, each))]
        return len(self.rows) > 1 and bool(numbers) and all(sum(n) == 2 * n[-1] for n in numbers)

    def _number(self, label: str) -> None:
        if len(self.rows) == MAX_HANDS:
            raise words.BadWord(f"a history may have at most {MAX_HANDS} hands")
        if found := re.search(r"(?<!/)\d{1,9}", label):
            number, above = int(found[0]), len(self.rows)
            if 0 < number <= above and "first_hand" not in self.stated:
                raise words.BadWord(f"the row above hand {number} is neither a hand nor the header")
            expected = words.number(self.stated.setdefault("first_hand", number - above)) + above
            if number != expected:
                cause = f"hand {number} stands where hand {expected} should (a sheet has one game)"
                raise words.BadWord(cause)

    def history(self) -> History:
        if not self.rows:
            raise Unreadable(self.lines[()], "there is no hand under this header")
        readings = list(self._readings())
        history = next(filter(csv_scores.fits, readings), readings[0])
        if self.unread:
            history.leave_unchecked(f"The {self.unread[0]} was not understood.", Part.SCORE)
        elif self.scored_as is Kind.SCORE and not csv_scores.fits(history):
            if readings[0] != readings[1]:
                raise Unreadable(self.lines[()], _FITS_NEITHER)
        if self.scored_as is Kind.TOTAL and self._owners(Kind.SCORE) + self._owners(Kind.POINTS):
            history.notes.append("The totals were checked, and not each hand's points beside them.")
        return history

    def _readings(self) -> Iterator[History]:
        for seats in self._seatings():
            if self.scored_as is not Kind.POINTS:
                yield self._read(seats)
            if self.scored_as is not Kind.TOTAL:
                yield csv_scores.add_up(self._read(seats))

    def _seatings(self) -> list[list[str]]:
        """The orders of play that the columns allow. Partners sit opposite."""
        teams = [o for kind in (self.scored_as, Kind.TRICKS) if len(o := self._owners(kind)) == 2]
        if len(self.bidders) != 4 or self._are_seats():
            return [self.bidders]
        one, *others = self.bidders
        orders = [
            [one, others[a], others[b], others[c]] for a, b, c in ((0, 1, 2), (1, 0, 2), (0, 2, 1))
        ]
        pairs = [set(members(team, self.bidders)) for each in teams for team in each]
        kinds = [each.kind for each in self.columns if each.kind in (Kind.BID, self.scored_as)]
        pairs += [set(self.bidders[:2])] if kinds[2] is self.scored_as and teams else []
        named = [order for order in orders if set(order[::2]) in pairs or set(order[1::2]) in pairs]
        shared = [order for order in orders if self._share_totals(order)]
        return named[:1] or shared[:1] or (orders if teams else orders[:1])

    def _are_seats(self) -> bool:
        return all(
            re.match(r"seat \d|(north|east|south|west|[nesw])$", each) for each in self.bidders
        )

    def _share_totals(self, seats: list[str]) -> bool:
        """Whether a team's total stands under each of its players."""
        totals = [[row.get((self.scored_as, each)) for each in seats] for row in self.rows]
        return all(each[:2] == each[2:] for each in totals) and any(e[0] != e[1] for e in totals)

    def _in_order(self, kind: Kind, seats: list[str]) -> list[str]:
        owners = self._owners(kind)
        if set(owners) == set(seats):
            return seats[:2] if kind is self.scored_as and self._share_totals(seats) else seats
        is_second = len(owners) == 2 and seats[0] in members(owners[1], seats)
        return owners[::-1] if is_second else owners

    def _read(self, seats: list[str]) -> History:
        takers, sides = self._in_order(Kind.TRICKS, seats), self._in_order(self.scored_as, seats)
        if not set(self._owners(Kind.ADJUSTMENT)) <= set(sides or seats):
            raise Unreadable(self.lines[()], "each column of adjustments must name a side")

        def cells(row: _Row, kind: Kind, owners: list[str]) -> list[str | None] | None:
            return found if any(found := [row.get((kind, each)) for each in owners]) else None

        hands = []
        for row in self.rows:
            adjusted = enumerate(cells(row, Kind.ADJUSTMENT, sides or seats) or ())
            hand: Json = {"bids": cells(row, Kind.BID, seats), "plays": []}
            hand["tricks_won"] = cells(row, Kind.TRICKS, takers)
            hand["totals"] = cells(row, self.scored_as, sides)
            hand["adjustments"] = [
                {"side": side, "points": each} for side, each in adjusted if each
            ]
            for key, kind in (("dealer", Kind.DEALER), ("redeal", Kind.REDEAL)):
                # Other columns need not stand in the order of play, so a name tells no seat.
                cell = row.get((kind, ""), "").lower() if self._are_seats() else ""
                named = (seat for seat, name in enumerate(seats) if cell in (name, name[0]))
                hand[key] = next(named, cell or None)
            hands.append(hand)
        names = {each.owner.lower(): each.owner for each in self.columns}
        players = [player_of(names[owner]) for owner in seats]
        alone = {(3, 3): "three_player", (3, 0): "three_player", (4, 4): "solo"}
        document = {
            "variant": self.supplied.variant or alone.get((len(seats), len(sides))),
            "scores": cells(self.start, self.scored_as, sides),
            "players": players if any(players) else None,
            "hands": hands,
        }
        return read_document(document | self.stated, self._line_of, self.supplied)

    def _line_of(self, path: Path) -> int:
        return self.lines.get(path) or self._line_of(path[:-1])
