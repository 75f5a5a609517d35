"""Turns bytes, however they were saved, into numbered lines, in bounded memory."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import BinaryIO, cast

from overtrick.notation.history import Unreadable

MAX_CHARACTERS = 16 * 2**20
"""In one history or bundle. A bundle of 500 hands has about 10 million."""
TOO_LONG = f"one history or bundle may have at most {MAX_CHARACTERS:,} characters"
MAX_LINE = 2000
"""Characters in a line of the text form, or in any other run of typed words."""

Line = tuple[int, str]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_AS_WINDOWS_1252 = "overtrick-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    bad = cast(UnicodeDecodeError, error)
    return bytes(bad.object[bad.start : bad.end]).decode("cp1252", "replace"), bad.end


codecs.register_error(_AS_WINDOWS_1252, _as_windows_1252)


def _encoding(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if len(start) > 1 and (start[0] == 0) != (start[1] == 0):
        return "utf-16-le" if start[0] else "utf-16-be"
    return "utf-8"


def read_lines(source: BinaryIO, limit: int | None = None) -> Iterator[Line | Unreadable]:
    """Lines without the spaces around them. `limit` bounds their characters, all told."""
    number = read = 0
    try:
        stream = io.BufferedReader(cast(io.RawIOBase, source))
        if stream.peek(2)[:2] == b"\x1f\x8b":
            stream = io.BufferedReader(cast(io.RawIOBase, gzip.GzipFile(fileobj=stream)))
        encoding = _encoding(stream.peek(4)[:4])
        errors = _AS_WINDOWS_1252 if encoding == "utf-8" else "replace"
        text = io.TextIOWrapper(stream, encoding, errors, newline=None)
        while line := text.readline(MAX_CHARACTERS + 1):
            number, read = number + 1, read + len(line)
            if limit is not None and read > limit:
                raise TooLarge(number, TOO_LONG)
            if len(line) <= MAX_CHARACTERS:
                yield number, line.strip().strip("\ufeff\x1a").strip()
                continue
            while line and not line.endswith("\n"):
                line = text.readline(2**20)
            yield Unreadable(number, TOO_LONG)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        yield Unreadable(number + 1, "the gzip file is damaged or cut short here")


class TooLarge(Unreadable):
    pass
