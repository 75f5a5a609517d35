"""Turns a file, gzipped or not, into numbered lines, in bounded memory."""

import gzip
import io
import zlib
from collections.abc import Iterator
from typing import BinaryIO, cast

from charset_normalizer import from_bytes

from overtrick.notation.history import Unreadable

MAX_CHARACTERS = 16 * 2**20
"""In one history or bundle. A bundle of 500 hands has about 10 million."""
TOO_LONG = f"one history or bundle may have at most {MAX_CHARACTERS:,} characters"
MAX_LINE = 2000
"""Characters in a line of the text form, or in any other run of typed words."""
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SAMPLE_BYTES = 2**20

Line = tuple[int, str]


def read_lines(source: BinaryIO, limit: int | None = None) -> Iterator[Line | Unreadable]:
    """Lines without the spaces around them. `limit` bounds their characters, all told."""
    number = read = 0
    try:
        stream = io.BufferedReader(cast(io.RawIOBase, source), _SAMPLE_BYTES)
        if stream.peek()[:2] == b"\x1f\x8b":
            unzipped = cast(io.RawIOBase, gzip.GzipFile(fileobj=stream))
            stream = io.BufferedReader(unzipped, _SAMPLE_BYTES)
        sample = stream.peek()
        while len(sample) > _SAMPLE_BYTES - 100 and sample[-1] > 127:
            sample = sample[:-4]  # Not in the middle of a character.
        # Cards and JSON are not prose, so how odd a reading looks only settles a tie.
        readings = from_bytes(
            sample, cp_isolation=_ENCODINGS, threshold=10.0, preemptive_behaviour=False
        )
        best = min(readings, key=lambda r: ("\0" in str(r), r.encoding != "utf_8", r), default=None)
        text = io.TextIOWrapper(stream, best.encoding if best else "utf-8", "replace")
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
            yield number, ""
    except (gzip.BadGzipFile, zlib.error, EOFError):
        yield Unreadable(number + 1, "the gzip file is damaged or cut short here")
    except UnicodeError:
        yield Unreadable(1, "this is not text in UTF-8, UTF-16, UTF-32 or Windows-1252")


class TooLarge(Unreadable):
    pass
