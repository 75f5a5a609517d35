"""What the auditor concludes."""

from dataclasses import dataclass, field
from typing import NamedTuple

from overtrick.answers.verdicts import (
    AuditedHand,
    Checked,
    FindingView,
    Part,
    Unchecked,
    VerdictView,
)
from overtrick.duplicate.tables import Table
from overtrick.notation.history import HandRecord, Players
from overtrick.projections.game import tricks_view
from overtrick.rules.cards import names
from overtrick.rules.events import CardPlayed, GameEnded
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
    play: CardPlayed | None = None
    """A bundle's bad event, if it is a play."""

    def view(self) -> FindingView:
        return FindingView(**self._asdict())

    def place(self) -> str:
        parts = {"event": self.seq, "hand": self.hand, "trick": self.trick, "seat": self.seat}
        return ", ".join(f"{name} {n}" for name, n in parts.items() if n is not None)


_NEVER_IN = {Checked.UNSIGNED_BUNDLE: Part.SIGNATURE, Checked.SCORE_SHEET: Part.PLAY}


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

    def view(self, players: Players | None) -> AuditedHand:
        """`players` are those at the game's end."""
        record = self.record
        held = [names(cards) for cards in self.held]
        return AuditedHand(
            hand=self.played.number,
            dealer=record.dealer,
            names=players and (record.players or players),
            cards=record.cards or held,
            held=held,
            bids=record.bids,
            blind=record.blind,
            tricks=self.tricks,
            thrown_in=self.played.thrown_in,
            adjustments=record.adjustments,
            played=tricks_view(self.played),
            points=[side.points for side in self.score] if self.score else None,
            sides=self.score,
        )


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
    """By seat, at the end."""
    side_names: Players | None = None
    game: str | None = None
    """A bundle's id."""
    is_scripted: bool = False
    table: Table | None = None
    """For a valid bundle of a deal set's game."""
    conditions: list[str] = field(default_factory=list)
    """What made a valid bundle's game differ from a plain one."""

    @property
    def valid(self) -> bool:
        return not self.findings

    @property
    def doubts(self) -> list[Part]:
        """What was left unchecked, apart from what this kind of record never has."""
        return [part for part in self.unchecked if part is not _NEVER_IN.get(self.checked)]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def leave_unchecked(self, part: Part, why: str) -> None:
        self.unchecked.setdefault(part, why)
        self.note(why)

    def view(self) -> VerdictView:
        return VerdictView(
            valid=self.valid,
            checked=self.checked,
            unchecked=[Unchecked(part, why) for part, why in self.unchecked.items()],
            players=self.players if self.checked.endswith("bundle") else None,
            names=self.players,
            side_names=self.side_names,
            findings=[finding.view() for finding in self.findings],
            notes=self.notes,
            conditions=self.conditions,
            variant=self.variant,
            rules=self.rules.changed if self.rules else {},
            trumps=self.rules.pack.trumps if self.rules else (),
            sides=self.rules.sides if self.rules else (),
            hands=[hand.view(self.players) for hand in self.hands],
            totals=self.totals,
            bags=self.bags,
            result=self.result,
        )
