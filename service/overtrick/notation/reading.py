"""Tells a file's form by its content, and cuts it into pieces that can be read one by one."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO, NamedTuple

from overtrick.aliases import Json
from overtrick.notation import json_form, ptn, text_form
from overtrick.notation.document import read_document
from overtrick.notation.history import History, Unreadable
from overtrick.notation.lines import MAX_CHARACTERS, MAX_LINE, TOO_LONG, Line, read_lines

MAX_LINES = 1_000_000
"""In one history or bundle. An indented bundle of 500 hands has about 600,000."""
_TITLE_LINES = 1000


class Piece(NamedTuple):
    """One history's text. Cheap to cut out and to send to another process."""

    form: str
    line: int
    text: str


def pieces(lines: Iterable[Line | Unreadable]) -> Iterator[Piece | Unreadable]:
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
    for piece in _cut(form, rest) if form else ():
        while faults and (faults[0].line or 0) < (piece.line or 0):
            yield faults.popleft()
        found = True
        yield piece
    if not found and not faults:
        yield Unreadable(1, "there is no hand history here, in JSON, text or PTN")
    yield from faults


def read_pieces(source: BinaryIO) -> Iterator[Piece | Unreadable]:
    return pieces(read_lines(source))


def _recognise(lines: Iterator[Line]) -> tuple[str | None, Iterable[Line]]:
    above: deque[Line] = deque(maxlen=_TITLE_LINES)
    for number, line in lines:
        opening = line[: MAX_LINE + 1]
        if json_form.starts(opening):
            return "json", chain([(number, line)], lines)
        if ptn.starts(opening):
            return "ptn", chain([(number, line)], lines)
        above.append((number, opening))
        if text_form.starts(opening):
            return "text", chain(above, lines)
    return "text" if any(text_form.has_variant(line) for _, line in above) else None, above


def _cut(form: str, lines: Iterable[Line]) -> Iterator[Piece | Unreadable]:
    if form == "json":
        for found in json_form.documents(lines):
            yield found if isinstance(found, Unreadable) else Piece(form, *found)
        return
    held: list[str] = []
    first = size = 0
    for item in ptn.records(lines) if form == "ptn" else text_form.histories(lines):
        if item is None:
            if size > MAX_CHARACTERS:
                yield Unreadable(first, TOO_LONG)
            elif len(held) > MAX_LINES:
                yield Unreadable(first, f"one history or bundle may have {MAX_LINES:,} lines")
            elif held:
                yield Piece(form, first, "\n".join(held).rstrip())
            held, first, size = [], 0, 0
        elif first or item[1]:
            first, size = first or item[0], size + len(item[1])
            if size <= MAX_CHARACTERS and len(held) <= MAX_LINES:
                held.append(item[1])


def read_piece(piece: Piece) -> History | Json:
    """A history, or a bundle as it stands. Raises `Unreadable`."""
    if piece.form == "text":
        return text_form.read_text(piece.text, piece.line)
    if piece.form == "ptn":
        return ptn.read_ptn(piece.text, piece.line)
    document = json_form.parse(piece.text, piece.line)
    if isinstance(document, dict) and "events" in document and "hands" not in document:
        return document
    return read_document(document, partial(json_form.line_of, piece.text, piece.line))
