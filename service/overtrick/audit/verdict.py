"""What the auditor concludes."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from overtrick.aliases import Json
from overtrick.eventlog.codec import encode
from overtrick.notation.history import HandRecord, Part, Players
from overtrick.projections.game import tricks_view
from overtrick.rules.cards import names
from overtrick.rules.events import GameEnded
from overtrick.rules.hand import Hand
from overtrick.rules.options import Rules
from overtrick.rules.scoring import SideScore, Standing


class Finding(NamedTuple):
    code: str
    detail: str
    hand: int | None = None
    trick: int | None = None
    seat: int | None = None
    seq: int | None = None
    play: Json | None = None
    """The `seat` and `card` of a bundle's bad event, if it is a play."""

    def place(self) -> str:
        parts = {"event": self.seq, "hand": self.hand, "trick": self.trick, "seat": self.seat}
        return ", ".join(f"{name} {n}" for name, n in parts.items() if n is not None)


class Checked(StrEnum):
    """What kind of record a verdict is about, and so how much it says."""

    SIGNED_BUNDLE = "signed_bundle"
    UNSIGNED_BUNDLE = "unsigned_bundle"
    HISTORY = "history"
    SCORE_SHEET = "score_sheet"


class HandReport(NamedTuple):
    record: HandRecord
    played: Hand
    held: list[int]
    """By seat, the cards held when play began, as far as they are known."""
    score: tuple[SideScore, ...] | None
    before: Standing

    @property
    def tricks(self) -> list[int]:
        """By seat, unless the record has them by side."""
        return (
            self.played.tricks
            if self.record.plays
            else self.record.tricks_won or self.played.tricks
        )

    def to_json(self) -> Json:
        record, score = self.record, self.score
        return {
            "hand": self.played.number,
            "dealer": record.dealer,
            "cards": record.cards or [names(cards) for cards in self.held],
            "held": [names(cards) for cards in self.held],
            "bids": record.bids,
            "blind": record.blind,
            "tricks": self.tricks,
            "thrown_in": self.played.thrown_in,
            "adjustments": [encode(each) for each in record.adjustments],
            "played": tricks_view(self.played),
            "points": score and [side.points for side in score],
            "sides": score and [encode(side) for side in score],
        }


@dataclass(slots=True)
class Verdict:
    variant: str | None = None
    rules: Rules | None = None
    totals: tuple[int, ...] = ()
    bags: tuple[int, ...] = ()
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    hands: list[HandReport] = field(default_factory=list)
    result: GameEnded | None = None
    checked: Checked = Checked.HISTORY
    unchecked: dict[Part, str] = field(default_factory=dict)
    players: Players | None = None
    """By seat, at the end. Only a valid bundle's are served."""
    game: str | None = None
    """A bundle's id."""
    is_scripted: bool = False

    @property
    def valid(self) -> bool:
        return not self.findings

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def leave_unchecked(self, part: Part, why: str) -> None:
        self.unchecked.setdefault(part, why)
        self.note(why)

    def to_json(self) -> Json:
        return {
            "valid": self.valid,
            "checked": self.checked,
            "unchecked": [{"part": part, "why": why} for part, why in self.unchecked.items()],
            "players": self.players if self.checked.endswith("bundle") else None,
            "findings": [finding._asdict() for finding in self.findings],
            "notes": self.notes,
            "variant": self.variant,
            "rules": self.rules.changed if self.rules else {},
            "sides": self.rules.sides if self.rules else [],
            "hands": [hand.to_json() for hand in self.hands],
            "totals": self.totals,
            "bags": self.bags,
            "result": self.result and encode(self.result),
        }
