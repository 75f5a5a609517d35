"""Turns each worksheet of an Excel workbook into rows of cells."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from overtrick.notation.history import Unreadable
from overtrick.notation.lines import MAX_WORKBOOK_BYTES, TooLarge
from overtrick.notation.sheet.grid import Row

_MOST_CELLS = 2_000_000
"""With the empty ones. A tiny file can name a cell a million rows down."""
_NOT_XLSX = "this is not a workbook that can be read; save it as .xlsx or CSV, with no password"
_TOO_LARGE = f"a workbook may unpack to at most {MAX_WORKBOOK_BYTES // 2**20} MiB"


def worksheets(content: bytes) -> list[tuple[str, list[Row]]]:
    """Each one's title and rows. Raises `Unreadable`."""
    if len(content) > MAX_WORKBOOK_BYTES:
        raise TooLarge(None, _TOO_LARGE)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise TooLarge(None, _TOO_LARGE)
        # It warns of styles and extensions that it drops, and none of those holds a score.
        with warnings.catch_warnings(action="ignore"):
            return list(_read(content))
    except Unreadable:
        raise
    except Exception:  # The library has no error of its own for a damaged file.
        raise Unreadable(None, _NOT_XLSX) from None


def _read(content: bytes) -> Iterator[tuple[str, list[Row]]]:
    import openpyxl  # Slow to import, and seldom needed.

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    size = 0
    for sheet in book.worksheets:
        # Some programs state the size wrongly, and rows past it would be lost.
        sheet.reset_dimensions()
        rows: list[Row] = []
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            size += len(values) + 1
            if size > _MOST_CELLS:
                raise TooLarge(number, f"a workbook may have at most {_MOST_CELLS:,} cells")
            cells = [_text(value) for value in values]
            if any(cells) or (rows and any(rows[-1].cells)):
                rows.append(Row(number, cells))
        yield sheet.title, rows


def _text(value: Any) -> str:
    return "" if value is None else str(value).strip().removesuffix(".0")
