"""Turns a file, gzipped or not, into numbered lines, in bounded memory."""

import gzip
import io
import zlib
from collections.abc import Iterator
from typing import BinaryIO, cast

from charset_normalizer import from_bytes

from overtrick.notation.history import Unreadable

MAX_CHARACTERS = 16 * 2**20
"""In one history or bundle. The longest bundle that this release can issue has 14 million."""
MAX_VERIFIED = 2**30
"""The same for `verify`, since a bundle may be indented, and those of format 1 had no bound."""
MAX_LINE = 2000
"""Characters in a line of the text form, or in any other run of typed words."""
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SAMPLE_BYTES = 2**20

Line = tuple[int, str]


def too_long(most: int) -> str:
    return f"one history or bundle may have at most {most:,} characters"


def read_lines(source: BinaryIO, most: int = MAX_CHARACTERS) -> Iterator[Line | Unreadable]:
    """Lines of up to `most` characters, without their ends."""
    number = 0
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
        while line := text.readline(most + 1):
            number += 1
            if len(line) <= most:
                yield number, line.strip("\ufeff\x1a\n")
                continue
            yield TooLarge(number, too_long(most))
            while line and not line.endswith("\n"):
                line = text.readline(2**20)
            yield number, ""
    except (gzip.BadGzipFile, zlib.error, EOFError):
        yield Unreadable(number + 1, "the gzip file is damaged or cut short here")
    except UnicodeError:
        yield Unreadable(1, "this is not text in UTF-8, UTF-16, UTF-32 or Windows-1252")


class TooLarge(Unreadable):
    pass
