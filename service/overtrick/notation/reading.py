"""Tells a file's form by its content, and cuts it into pieces that can be read one by one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import partial
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from overtrick.aliases import Json
from overtrick.notation.history import NOTHING_SUPPLIED, History, Supplied, Unreadable
from overtrick.notation.json import syntax as json_syntax
from overtrick.notation.json.reader import read_document
from overtrick.notation.lines import MAX_CHARACTERS, MAX_LINE, Line, NotText, read_lines, too_long
from overtrick.notation.ptn import reader as ptn_reader
from overtrick.notation.ptn import tags as ptn_tags
from overtrick.notation.sheet import grid, headings, tables, workbook
from overtrick.notation.sheet.reader import read_sheet
from overtrick.notation.text import reader as text_reader

MAX_LINES = 1_000_000
"""In one history or bundle. An indented bundle of 500 hands has about 600,000."""
NO_HISTORY = "there is no hand history here"
_NO_HISTORY = (
    f"{NO_HISTORY}, in JSON, text or PTN, and no score sheet under a heading such as: "
    f"{headings.EXAMPLE}"
)
_TITLE_LINES = 1000


class Form(Enum):
    JSON = auto()
    PTN = auto()
    SHEET = auto()
    TEXT = auto()


class Piece(NamedTuple):
    """One history's text or table. Cheap to cut out and to send to another process."""

    form: Form
    line: int
    text: str = ""
    most: int = MAX_CHARACTERS
    table: tables.Table | None = None
    worksheet: str | None = None

    @property
    def size(self) -> int:
        """In characters, roughly."""
        return 200 * len(self.table.rows) if self.table else len(self.text)


_CUTTERS: dict[Form, Callable[[Iterable[Line]], Iterator[Line | None]]] = {
    Form.PTN: ptn_tags.records,
    Form.TEXT: text_reader.histories,
}
"""Each gives the lines of a history, and then None."""
_READERS = {Form.PTN: ptn_reader.read_ptn, Form.TEXT: text_reader.read_text}


def pieces(
    lines: Iterable[Line | Unreadable], most: int = MAX_CHARACTERS
) -> Iterator[Piece | Unreadable]:
    """Holds one piece at a time, whatever the size of the file."""
    faults: deque[Unreadable] = deque()

    def good_lines() -> Iterator[Line]:
        for line in lines:
            if isinstance(line, Unreadable):
                faults.append(line)
            else:
                yield line

    cut = _recognise(good_lines(), most)
    if faults and isinstance(faults[0], NotText):
        cut = _in_workbook(faults[0].content)
        faults.clear()
    found = False
    for piece in cut:
        while faults and (faults[0].line or 0) < (piece.line or 0):
            yield faults.popleft()
        found = True
        yield piece
    if not found and not faults:
        yield Unreadable(1, _NO_HISTORY)
    yield from faults


def read_pieces(source: BinaryIO, most: int = MAX_CHARACTERS) -> Iterator[Piece | Unreadable]:
    return pieces(read_lines(source, most), most)


def _recognise(lines: Iterator[Line], most: int) -> Iterable[Piece | Unreadable]:
    above: deque[Line] = deque(maxlen=_TITLE_LINES)
    is_text = False
    for seen, (number, line) in enumerate(lines, 1):
        opening = line.strip()[: MAX_LINE + 1]
        if json_syntax.starts(opening):
            return _documents(chain([(number, line)], lines), most)
        if ptn_tags.starts(opening):
            return _cut(Form.PTN, chain([(number, line)], lines), most)
        above.append((number, line[: grid.LONGEST_ROW + 1]))
        separator = tables.separator_of_header(line)
        if not separator and seen == _TITLE_LINES:
            separator = tables.separator_in(above)
        if separator:
            return _sheets(tables.rows_in(chain(above, lines), separator))
        if is_text := text_reader.starts(opening):
            break
    # A header on two lines, or in columns of spaces, shows only with the rows around it.
    ahead = list(islice(lines, 20))
    if separator := tables.separator_in([*above, *ahead], begun_by=above[-1][0] if above else 0):
        return _sheets(tables.rows_in(chain(above, ahead, lines), separator))
    if is_text or any(text_reader.has_variant(line) for _, line in above):
        return _cut(Form.TEXT, chain(above, ahead, lines), most)
    return ()


def _sheets(rows: Iterable[grid.Row], worksheet: str | None = None) -> Iterator[Piece]:
    for table in tables.tables_in(rows):
        yield Piece(Form.SHEET, table.line, table=table, worksheet=worksheet)


def _in_workbook(content: bytes) -> Iterator[Piece | Unreadable]:
    try:
        worksheets = workbook.worksheets(content)
    except Unreadable as fault:
        yield fault
        return
    for title, rows in worksheets:
        games = list(_sheets(rows, title))
        yield from games
        # A worksheet of words alone, such as the club's rules, has nothing to check.
        if not games and any(grid.is_figure(cell) for row in rows for cell in row.cells):
            yield Unreadable(rows[0].line, _NO_HISTORY, title)


def _documents(lines: Iterable[Line], most: int) -> Iterator[Piece | Unreadable]:
    for found in json_syntax.documents(lines, most):
        yield found if isinstance(found, Unreadable) else Piece(Form.JSON, *found, most)


def _cut(form: Form, lines: Iterable[Line], most: int) -> Iterator[Piece | Unreadable]:
    held: list[str] = []
    first = 0
    size = 0
    for item in _CUTTERS[form](lines):
        if item is None:
            if size > most:
                yield Unreadable(first, too_long(most))
            elif len(held) > MAX_LINES:
                yield Unreadable(first, f"one history or bundle may have {MAX_LINES:,} lines")
            elif held:
                yield Piece(form, first, "\n".join(held))
            held = []
            first = 0
            size = 0
        elif first or item[1].strip():
            first = first or item[0]
            size += len(item[1])
            if size <= most and len(held) <= MAX_LINES:
                held.append(item[1])


def read_piece(piece: Piece, supplied: Supplied = NOTHING_SUPPLIED) -> History | Json:
    """A history, or a bundle as it stands. Raises `Unreadable`."""
    if piece.table:
        return read_sheet(piece.table, supplied)
    if piece.form is not Form.JSON:
        return _READERS[piece.form](piece.text, piece.line, supplied)
    document = json_syntax.parse(piece.text, piece.line, piece.most)
    if isinstance(document, dict) and "events" in document and "hands" not in document:
        return document
    return read_document(document, partial(json_syntax.line_of, piece.text, piece.line), supplied)
