"""A hand history, as read. Every form is parsed into this, and written from it."""

from dataclasses import dataclass, field
from typing import Any

from overtrick.rules.events import GameEnded
from overtrick.rules.options import Rules

Path = tuple[str | int, ...]
"""Where a value is in the JSON form: ("hands", 0, "plays", 7)."""


class Unreadable(Exception):
    """The input is broken or ambiguous, which is not the same as recording an illegal game."""

    def __init__(self, line: int | None, cause: str) -> None:
        super().__init__(line, cause)
        self.line, self.cause = line, cause

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}" if self.line else self.cause


def quote(value: Any) -> str:
    """A user's value, made short and safe for a terminal."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    if not isinstance(value, str):
        return "null" if value is None else str(value).lower()[:40]
    return repr(value if len(value) <= 40 else f"{value[:40]}...")


@dataclass(slots=True)
class HandRecord:
    dealer: int
    bids: list[int | None]
    plays: list[str]
    blind: list[bool]
    cards: list[list[str]] | None = None
    passes: list[list[str]] = field(default_factory=list)
    stock: list[str] | None = None
    draws: list[bool] = field(default_factory=list)
    leader: int | None = None
    tricks_won: list[int] | None = None
    totals: list[int] | None = None


@dataclass(slots=True)
class History:
    variant: str
    rules: Rules
    scores: tuple[int, ...]
    bags: tuple[int, ...]
    hands: list[HandRecord]
    first_hand: int = 1
    result: GameEnded | None = None
    notes: list[str] = field(default_factory=list)
