"""Reads a score sheet as a spreadsheet saves it: CSV or TSV, with one row for each hand."""

import csv
import re
from collections.abc import Iterable, Iterator

from overtrick.aliases import Json
from overtrick.notation import words
from overtrick.notation.csv_columns import (
    Column,
    Kind,
    column,
    in_seat_order,
    player_of,
    with_owners,
)
from overtrick.notation.document import read_document
from overtrick.notation.history import History, Part, Path, Supplied, Unreadable, quote
from overtrick.notation.lines import Line
from overtrick.rules.options import MAX_HANDS, OPTIONS
from overtrick.rules.scoring import Standing, score_hand

LONGEST_ROW = 20_000
_SEPARATORS = ",;\t|"
_MAY_BE_A_HEADER = re.compile(r"(?i)bid|bet|contract|call")
_SUMMARY = re.compile(r"(?i)(grand |final )?(totals?|final|sum|score|result|winner|average)\b")
_OPTION = re.compile(r"(?i)(?!\s*players\s*[:=]\s*[^\s\d])([^:=]*)[:=]")
_STATED = re.compile(r"(?i)(variant|rules|scores|bags|sets|first[ _]hand)\s*[:=]\s*(.*)")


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
        self.hands: list[Json] = []
        self.document: Json = {"rules": {}, "hands": self.hands}
        self.lines: dict[Path, int] = {}
        self.unread: list[str] = []
        self.bidders = in_seat_order(self._owners(Kind.BID))
        self.takers = in_seat_order(self._owners(Kind.TRICKS))
        self.scored_as = next(
            filter(self._owners, (Kind.TOTAL, Kind.POINTS, Kind.SCORE)), Kind.TOTAL
        )
        self.sides = self._owners(self.scored_as)

    def _owners(self, kind: Kind) -> list[str]:
        return [each.owner.lower() for each in self.columns if each.kind is kind]

    def check_columns(self) -> None:
        """Also puts seats and sides in the order in which the rules count them."""
        for kind in (Kind.BID, Kind.TRICKS, self.scored_as):
            if len(set(owners := self._owners(kind))) < len(owners):
                raise words.BadWord(f"two columns give the same side's {kind.name.lower()}")
        if not 2 <= len(self.bidders) <= 4 or not self.takers:
            raise words.BadWord("each team or player needs a column of bids, and one of tricks")
        if len(self.bidders) == 4 and len(self.sides) == 2:
            self._seat_partners_opposite()
        self.takers, self.sides = self._like_the_bids(self.takers), self._like_the_bids(self.sides)

    def _seat_partners_opposite(self) -> None:
        """A team is known by its players' names, or by its total's standing right after them."""
        names = [re.split(r"\W+|\band\b", side) for side in self.sides]
        teams = [[b for b in self.bidders if b in side or b[:1] in side] for side in names]
        kinds = [each.kind for each in self.columns if each.kind in (Kind.BID, self.scored_as)]
        if kinds[2] is self.scored_as:
            teams = [self._owners(Kind.BID)[:2], self._owners(Kind.BID)[2:]]
        if sorted(teams[0] + teams[1]) == sorted(self.bidders) and len(teams[0]) == 2:
            if self.bidders[0] not in teams[0]:
                teams.reverse()
                self.sides.reverse()
            self.bidders = [teams[0][0], teams[1][0], teams[0][1], teams[1][1]]

    def _like_the_bids(self, owners: list[str]) -> list[str]:
        if set(owners) == set(self.bidders):
            return self.bidders
        if len(owners) == len(self.bidders) and set(owners) & set(self.bidders):
            odd = min(set(owners) - set(self.bidders))
            raise words.BadWord(f"{quote(odd)} has no column of bids; is a name mistyped?")
        return owners

    def state(self, text: str) -> None:
        """A title or a cell may give the rules, or the scores at the start."""
        for part in text.split(";"):
            if found := _STATED.fullmatch(part.strip()):
                key = words.name(found[1])
                self.document[key] = (
                    self.document[key] | dict(words.rules(found[2])) if key == "rules" else found[2]
                )
            elif (found := _OPTION.match(part)) and words.name(found[1]) in OPTIONS:
                self.document["rules"] |= words.rules(part)

    def read(self, line: int, cells: list[str]) -> None:
        if any(cells[len(self.columns) :]):
            raise words.BadWord("this row has more cells than the header has")
        row = {(c.kind, c.owner.lower()): x for c, x in zip(self.columns, cells, strict=False) if x}
        self.state(row.get((Kind.RULES, ""), ""))
        label = row.get((Kind.HAND, ""), "")
        bids = [row.get((Kind.BID, owner)) for owner in self.bidders]
        tricks = [row.get((Kind.TRICKS, owner)) for owner in self.takers]
        scores = [row.get((self.scored_as, owner)) for owner in self.sides]
        if _SUMMARY.match(label or next(filter(None, cells), "")):
            return
        adjusted = [row.get((Kind.ADJUSTMENT, owner)) for owner in self._owners(Kind.ADJUSTMENT)]
        if not any(
            [*bids, *tricks, *adjusted, row.get((Kind.REDEAL, "")), row.get((Kind.DEALER, ""))]
        ):
            if any(scores) and not self.hands:
                self.document["scores"], self.lines["scores",] = scores, line
            return
        self._number(label)
        hand: Json = {"bids": bids, "plays": [], "dealer": self._seat(row.get((Kind.DEALER, "")))}
        hand |= {"redeal": self._seat(row.get((Kind.REDEAL, "")))}
        for key, given in (("tricks_won", tricks), ("totals", scores)):
            if any(given) and None in given:
                raise words.BadWord(f"a cell of this hand's {key.replace('_', ' ')} is empty")
            hand[key] = given if any(given) else None
        hand["adjustments"] = [{"side": n, "points": x} for n, x in enumerate(adjusted) if x]
        self.unread += [
            each.heading
            for each, cell in zip(self.columns, cells, strict=False)
            if each.may_change_a_score() and words.name(cell) not in ("", "0", "no", "false", "_")
        ]
        self.lines["hands", len(self.hands)] = line
        self.hands.append(hand)

    def _number(self, label: str) -> None:
        if len(self.hands) == MAX_HANDS:
            raise words.BadWord(f"a history may have at most {MAX_HANDS} hands")
        if found := re.search(r"\d{1,9}", label):
            expected = words.number(self.document.setdefault("first_hand", int(found[0])))
            if int(found[0]) != (expected := expected + len(self.hands)):
                cause = (
                    f"hand {found[0]} stands where hand {expected} should (a sheet has one game)"
                )
                raise words.BadWord(cause)

    def _seat(self, cell: str | None) -> int | None:
        """By name, or by number where the columns are. A sheet by side does not tell the seats."""
        if cell and len(self.bidders) > 2 and cell.lower() in self.bidders:
            return self.bidders.index(cell.lower())
        is_numbered = all(re.match(r"seat \d", owner) for owner in self.bidders)
        return words.number(cell) if cell and is_numbered else None

    def _line_of(self, path: Path) -> int:
        return self.lines.get(path) or self._line_of(path[:-1])

    def history(self) -> History:
        if not self.hands:
            raise Unreadable(self.lines[()], "there is no hand under this header")
        if not self.supplied.variant:
            alone = {(3, 3): "three_player", (3, 0): "three_player", (4, 4): "solo"}
            self.document.setdefault("variant", alone.get((len(self.bidders), len(self.sides))))
        names = {each.owner.lower(): each.owner for each in self.columns}
        players = [player_of(names[owner]) for owner in self.bidders]
        self.document["players"] = players if any(players) else None
        history = read_document(self.document, self._line_of, self.supplied)
        if self.unread:
            why = f"The column {quote(self.unread[0])} was not understood."
            history.leave_unchecked(why, Part.SCORE)
        elif self.scored_as is Kind.SCORE:
            self._tell_points_from_totals(history)
        if self.scored_as is Kind.POINTS:
            _add_up(history)
        return history

    def _tell_points_from_totals(self, history: History) -> None:
        claimed, right = [hand.totals for hand in history.hands], list(_totals(history))
        if len(right) < len(claimed) or _agree(claimed, right):
            return
        _add_up(history)
        added = [hand.totals for hand in history.hands]
        if added != claimed and not _agree(added, right):
            raise Unreadable(
                self.lines[()],
                "the score columns fit neither each hand's points nor the running totals; "
                "head them 'total' or 'hand score' to have them checked as one or the other",
            )


def _agree(claimed: list[list[int] | None], right: list[list[int]]) -> bool:
    return all(one in (None, other) for one, other in zip(claimed, right, strict=True))


def _add_up(history: History) -> None:
    """Turns each hand's points into running totals, as far as every hand has them."""
    running: list[int] | None = list(history.scores)
    for hand in history.hands:
        for each in hand.adjustments if running else ():
            running[each.side] += each.points  # type: ignore[index]
        if hand.totals and running:
            running = list(map(sum, zip(running, hand.totals, strict=True)))
            hand.totals = running[:]
        elif hand.totals or hand.tricks_won:
            running = hand.totals = None


def _totals(history: History) -> Iterator[list[int]]:
    """After each hand, up to one whose tricks do not add up."""
    rules, standing = history.rules, Standing(history.scores, history.bags)
    for hand in history.hands:
        totals = list(standing.totals)
        for each in hand.adjustments:
            totals[each.side] += each.points
        standing = standing._replace(totals=totals)
        if hand.tricks_won:
            if sum(hand.tricks_won) != rules.tricks:
                return
            played = hand.dealer, hand.bids, hand.blind, hand.tricks_won
            standing = Standing.after(score_hand(rules, *played, standing))
        yield list(standing.totals)
