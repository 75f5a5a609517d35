"""Tells a file's form by its content, and cuts it into pieces that can be read one by one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import partial
from itertools import chain
from typing import BinaryIO, NamedTuple

from overtrick.aliases import Json
from overtrick.notation import csv_form, json_form, ptn, ptn_tags, text_form
from overtrick.notation.document import read_document
from overtrick.notation.history import NOTHING_SUPPLIED, History, Supplied, Unreadable
from overtrick.notation.lines import MAX_CHARACTERS, MAX_LINE, Line, read_lines, too_long

MAX_LINES = 1_000_000
"""In one history or bundle. An indented bundle of 500 hands has about 600,000."""
_TITLE_LINES = 1000


class Form(Enum):
    JSON = auto()
    PTN = auto()
    CSV = auto()
    TEXT = auto()


class Piece(NamedTuple):
    """One history's text. Cheap to cut out and to send to another process."""

    form: Form
    line: int
    text: str
    most: int = MAX_CHARACTERS


_CUTTERS: dict[Form, Callable[[Iterable[Line]], Iterator[Line | None]]] = {
    Form.PTN: ptn_tags.records,
    Form.CSV: csv_form.sheets,
    Form.TEXT: text_form.histories,
}
"""Each gives the lines of a history, and then None."""
_READERS = {Form.PTN: ptn.read_ptn, Form.CSV: csv_form.read_csv, Form.TEXT: text_form.read_text}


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

    form, rest = _recognise(good_lines())
    found = False
    for piece in _cut(form, rest, most) if form else ():
        while faults and (faults[0].line or 0) < (piece.line or 0):
            yield faults.popleft()
        found = True
        yield piece
    if not found and not faults:
        yield Unreadable(1, "there is no hand history here, in JSON, text, CSV or PTN")
    yield from faults


def read_pieces(source: BinaryIO, most: int = MAX_CHARACTERS) -> Iterator[Piece | Unreadable]:
    return pieces(read_lines(source, most), most)


def _recognise(lines: Iterator[Line]) -> tuple[Form | None, Iterable[Line]]:
    above: deque[Line] = deque(maxlen=_TITLE_LINES)
    for number, line in lines:
        opening = line.strip()[: MAX_LINE + 1]
        if json_form.starts(opening):
            return Form.JSON, chain([(number, line)], lines)
        if ptn_tags.starts(opening):
            return Form.PTN, chain([(number, line)], lines)
        above.append((number, line[: csv_form.LONGEST_ROW + 1]))
        if csv_form.starts(line):
            return Form.CSV, chain(above, lines)
        if text_form.starts(opening):
            return Form.TEXT, chain(above, lines)
    return Form.TEXT if any(text_form.has_variant(line) for _, line in above) else None, above


def _cut(form: Form, lines: Iterable[Line], most: int) -> Iterator[Piece | Unreadable]:
    if form is Form.JSON:
        for found in json_form.documents(lines, most):
            yield found if isinstance(found, Unreadable) else Piece(form, *found, most)
        return
    held: list[str] = []
    first = size = 0
    for item in _CUTTERS[form](lines):
        if item is None:
            if size > most:
                yield Unreadable(first, too_long(most))
            elif len(held) > MAX_LINES:
                yield Unreadable(first, f"one history or bundle may have {MAX_LINES:,} lines")
            elif held:
                yield Piece(form, first, "\n".join(held))
            held, first, size = [], 0, 0
        elif first or item[1].strip():
            first, size = first or item[0], size + len(item[1])
            if size <= most and len(held) <= MAX_LINES:
                held.append(item[1])


def read_piece(piece: Piece, supplied: Supplied = NOTHING_SUPPLIED) -> History | Json:
    """A history, or a bundle as it stands. Raises `Unreadable`."""
    if piece.form is not Form.JSON:
        return _READERS[piece.form](piece.text, piece.line, supplied)
    document = json_form.parse(piece.text, piece.line, piece.most)
    if isinstance(document, dict) and "events" in document and "hands" not in document:
        return document
    return read_document(document, partial(json_form.line_of, piece.text, piece.line), supplied)
