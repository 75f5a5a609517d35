"""Referees a whole hand history: each hand, the running score, and the end."""

from msgspec.structs import replace

from overtrick.audit.doubts import drop_unchecked, keep_what_both_say
from overtrick.audit.hand import HandAudit
from overtrick.audit.verdict import Checked, Finding, HandReport, Verdict
from overtrick.notation.history import HandRecord, History, Part
from overtrick.rules.automatic import withheld_seats
from overtrick.rules.commands import CALLED_OFF, Reason
from overtrick.rules.ending import ending, forfeit, on_totals, out_of_hands
from overtrick.rules.events import GameEnded
from overtrick.rules.hand import Hand
from overtrick.rules.scoring import SideScore, Standing, score_hand


def audit_history(history: History) -> Verdict:
    audit = _GameAudit(history)
    for number, record in enumerate(history.hands, history.first_hand):
        if end := audit.end:
            detail = f"Play goes on after the game had ended ({end.reason}, {_say(end.scores)})."
            audit.find("game-not-active", detail, number)
            break
        audit.take(number, record)
    verdict = audit.conclude()
    for why, reading in history.other_readings:
        keep_what_both_say(verdict, audit_history(reading), why)
    if history.unchecked:
        drop_unchecked(verdict, history.unchecked)
    if Part.PLAY in verdict.unchecked and not any(hand.plays for hand in history.hands):
        verdict.checked = Checked.SCORE_SHEET
    return verdict


class _GameAudit:
    def __init__(self, history: History) -> None:
        self.history, self.rules = history, history.rules
        self.verdict = Verdict(history.variant, self.rules, players=history.players)
        self.verdict.notes += history.notes
        self.standing = Standing(history.scores, history.bags, history.sets)
        self.end = ending(self.rules, history.first_hand - 1, self.standing, ())
        if history.hands and history.hands[0].moves:
            self.end = None  # A log's hand was dealt, whatever adjustments had done to the totals.
        self.score_known, self.time_called = True, False
        self.last_error: list[int] | None = None

    def find(self, code: str, detail: str, hand: int | None, seat: int | None = None) -> None:
        self.verdict.findings.append(Finding(code, detail, hand, None, seat))

    def take(self, number: int, record: HandRecord) -> None:
        rules, verdict = self.rules, self.verdict
        if verdict.hands and record.dealer != (
            due := rules.left_of(verdict.hands[-1].record.dealer)
        ):
            detail = f"Seat {record.dealer} dealt, but it was seat {due}'s deal."
            self.find("wrong-dealer", detail, number, record.dealer)
        totals = list(self.standing.totals)
        withheld = (
            withheld_seats(rules, number, totals) if self.score_known else [True] * rules.players
        )
        for adjustment in record.adjustments:
            totals[adjustment.side] += adjustment.points
            self.standing = self.standing._replace(totals=tuple(totals))
        self.time_called |= record.time_called
        audit = HandAudit(rules, number, record, withheld, verdict, self.history.unchecked)
        findings_before, score, before = len(verdict.findings), None, self.standing
        if audit.run():
            score = self._score(audit.hand, record)
        elif audit.hand.thrown_in:
            self.end = out_of_hands(rules, number, totals) if self.score_known else None
            self._compare(record.totals, number)
        else:
            explained = not audit.followed and len(verdict.findings) > findings_before
            self._leave_unscored(number, record.totals, explained)
        verdict.hands.append(HandReport(record, audit.hand, audit.held, score, before))

    def _score(self, hand: Hand, record: HandRecord) -> tuple[SideScore, ...] | None:
        if not self.score_known:
            return None
        rules, tricks = self.rules, hand.tricks if record.plays else record.tricks_won or ()
        bids = hand.bids if rules.bids_itself(hand.number) else record.bids
        score = score_hand(rules, hand.dealer, bids, record.blind, tricks, self.standing)
        self.standing = Standing.after(score)
        self.end = ending(rules, hand.number, self.standing, tricks, self.time_called)
        self._compare(record.totals, hand.number)
        return score

    def _compare(self, claimed: list[int] | None, number: int) -> None:
        totals = list(self.standing.totals)
        if self.score_known and claimed is not None and claimed != totals:
            error = [one - other for one, other in zip(claimed, totals, strict=True)]
            carried = " The error is carried over." if error == self.last_error else ""
            detail = f"The totals are {_say(totals)}, not {_say(claimed)}.{carried}"
            self.find("wrong-score", detail, number)
            self.last_error = error

    def _leave_unscored(self, number: int, claimed: list[int] | None, explained: bool) -> None:
        """`explained` is whether a finding already says why the hand cannot be scored."""
        if number < self.history.first_hand + len(self.history.hands) - 1:
            if not explained:
                self.find("unfinished-hand", "The next hand begins before this one ends.", number)
            why = f"Hand {number} cannot be scored, so later totals were not checked."
            self.verdict.leave_unchecked(Part.SCORE, why)
            self.score_known = False
        elif self.score_known and not explained and claimed not in (None, [*self.standing.totals]):
            self.find("wrong-score", "Totals are claimed for a hand that is unfinished.", number)

    def conclude(self) -> Verdict:
        verdict, claim, end = self.verdict, self.history.result, self.end
        verdict.totals, verdict.bags = tuple(self.standing.totals), tuple(self.standing.bags)
        if claim and self.score_known:
            if fault := _wrong_result(self.history, claim, end, verdict.totals):
                self.find("wrong-result", fault, None)
            elif end is None:
                end = replace(claim, scores=verdict.totals)
        verdict.result = end
        return verdict


def _wrong_result(
    history: History, claim: GameEnded, end: GameEnded | None, totals: tuple[int, ...]
) -> str | None:
    if claim.scores and claim.scores != totals:
        return f"The result's scores are {_say(totals)}, not {_say(claim.scores)}."
    if end:
        possible = [end]
    elif claim.reason is Reason.FORFEIT:
        seats = range(history.rules.players)
        quitters = seats if claim.forfeited_seat is None else [claim.forfeited_seat]
        possible = [forfeit(history.rules, seat, totals) for seat in quitters]
    elif claim.reason is Reason.TIME:
        possible = [on_totals(Reason.TIME, totals)]
    elif claim.reason in CALLED_OFF:
        possible = [GameEnded(claim.reason, (), totals, None)]
    else:
        return f"The game is said to have ended by {claim.reason}, but play should go on."
    if any((claim.reason, claim.winners) == (each.reason, each.winners) for each in possible):
        return None
    return f"The result is {describe_end(possible[0])}, not {describe_end(claim)}."


def describe_end(end: GameEnded) -> str:
    if not end.winners:
        return f"no winner ({end.reason})"
    sides = " and ".join(map(str, end.winners))
    return f"a win for side{'s' if len(end.winners) > 1 else ''} {sides} ({end.reason})"


def _say(totals: tuple[int, ...] | list[int]) -> str:
    return " / ".join(map(str, totals))
