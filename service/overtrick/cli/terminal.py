"""Exit codes, progress, and text that is safe to print."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")
VALID = 0
FINDING = 1
UNREADABLE = 2


class Failure(click.ClickException):
    """The command cannot do its work. The message is one line, and says what to do."""

    exit_code = UNREADABLE

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


def printable(text: object) -> str:
    """With control characters escaped, so that a file's name cannot drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def progress(items: Iterable[T], unit: str, total: int | None = None) -> "tqdm[T]":
    """A bar on standard error, if that is a terminal. Print through its `write`."""
    from tqdm import tqdm

    return tqdm(items, total=total, unit=unit, disable=None)


def in_columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
