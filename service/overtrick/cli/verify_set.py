"""Verifying a closed deal set: each of its games, that none is missing, and the standings."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from overtrick.aliases import Json
from overtrick.answers.deal_sets import EntryStanding, Standings
from overtrick.audit.deal_set import (
    SignedResult,
    boards_played_twice,
    completeness_faults,
    verify_set,
)
from overtrick.audit.sheet import describe_finding
from overtrick.audit.signed import SignedSet, Trust
from overtrick.audit.verdict import Finding
from overtrick.cli import inputs
from overtrick.cli.parallel import pieces_of
from overtrick.cli.terminal import in_columns
from overtrick.duplicate.standings import standings
from overtrick.duplicate.tables import Table
from overtrick.rules.scoring import count

_HEADINGS = ("Rank", "Entry", "Share", "Matchpoints", "Boards", "Net", "Bot moves", "Players")
_REMARKS = {"left_out": "was left out", "substitute": "had a substitute"}


@dataclass
class SetCheck:
    signed: SignedSet | None
    findings: list[Finding]
    has_saved_commitment: bool
    results: set[SignedResult] = field(default_factory=set)
    tables: dict[str, Table] = field(default_factory=dict)
    other_games: int = 0
    standings: Standings | None = None

    @classmethod
    def of_file(cls, path: str, trust: Trust) -> "SetCheck":
        """Raises `Unreadable`."""
        document = inputs.document_of(next(pieces_of([path]))[1])
        return cls(*verify_set(document, trust), has_saved_commitment=bool(trust.commitment))

    def conclude(self, are_games_valid: bool) -> None:
        """Standings are given only if nothing at all is wrong."""
        if self.signed is None:
            return
        claims = self.signed.claims
        tables = list(self.tables.values())
        self.findings += completeness_faults(claims, list(self.results))
        self.findings = self.findings or list(boards_played_twice(tables))
        if are_games_valid and not self.findings:
            self.standings = standings(tables, set(claims.left_out), claims.min_boards)

    def to_json(self) -> Json:
        about = None
        if self.signed:
            claims = self.signed.claims
            about = {
                "id": claims.deal_set,
                "commitment": claims.commitment,
                "entropy_source": claims.entropy_source,
                "entropy": claims.entropy,
                "notes": list(self._what_is_proved(self.signed)) if self.standings else [],
            }
        return {"deal_set": about, "standings": self.standings}

    def lines(self) -> Iterator[str]:
        yield from (f"Deal set: {describe_finding(each)}" for each in self.findings)
        if self.signed is None or self.standings is None:
            yield "NOT VALID: the standings are not given, since they could not be verified."
            return
        claims = self.signed.claims
        yield ""
        yield (
            f"Deal set {claims.deal_set}: {count(claims.boards, 'board')} of {claims.variant}. "
            f"All of its {count(claims.games, 'game')} are here, and each deal is the set's."
        )
        yield f"Commitment: {claims.commitment}"
        if claims.entropy_source is not None:
            yield f"Source: {claims.entropy_source}"
            yield f"Value: {claims.entropy}"
        yield from self._what_is_proved(self.signed)
        yield ""
        yield from in_columns([_HEADINGS, *map(_row, self.standings.entries)])
        for remark in self.standings.remarks:
            what = _REMARKS.get(remark.what, f"ended early ({remark.what})")
            yield f"Remark: game {remark.game} {what}."

    def _what_is_proved(self, signed: SignedSet) -> Iterator[str]:
        if self.has_saved_commitment:
            yield "The announced commitment matches."
        else:
            yield "Compare the commitment with the one that was announced, or give --commitment."
        if signed.claims.entropy_source is None:
            yield (
                "The set has no public value. So its deals were fixed beforehand, but nothing "
                "shows that they were random."
            )
        else:
            yield (
                "Nobody chose the deals, if the source was announced with the commitment, and "
                "before its value was known. Check that this is that value."
            )
        if self.other_games:
            yield f"The archive's {count(self.other_games, 'other game')} count for nothing here."


def _row(entry: EntryStanding) -> list[str]:
    return [
        str(entry.rank or "-"),
        str(entry.entry),
        f"{entry.matchpoints / entry.possible:.1%}" if entry.possible else "-",
        f"{entry.matchpoints} of {entry.possible}",
        str(entry.boards),
        f"{entry.net:+}",
        str(entry.bot_moves),
        ", ".join(entry.players),
    ]
