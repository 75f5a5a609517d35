"""Referees a whole hand history: each hand, the running score, and the end."""

from collections.abc import Callable

from overtrick.audit.hand import HandAudit
from overtrick.audit.verdict import Finding, HandReport, Verdict
from overtrick.notation.history import History
from overtrick.record.codec import encode
from overtrick.rules.ending import CALLED_OFF, ending, forfeit
from overtrick.rules.events import GameEnded
from overtrick.rules.scoring import score_hand
from overtrick.rules.sequel import withheld_seats


def audit_history(history: History, breathe: Callable[[], None] = lambda: None) -> Verdict:
    """`breathe` is called often, so that a server can let other requests through."""
    rules, first = history.rules, history.first_hand
    verdict = Verdict(history.variant, rules, history.scores, history.bags, notes=history.notes[:])
    end = ending(rules, first - 1, history.scores, (0,) * rules.players)
    score_known, dealer, slipped = True, None, None

    def find(code: str, detail: str, hand: int | None, seat: int | None = None) -> None:
        verdict.findings.append(Finding(code, detail, hand, None, seat))

    for number, record in enumerate(history.hands, first):
        breathe()
        if end:
            detail = f"Play goes on after the game had ended ({end.reason}, {_say(end.scores)})."
            find("game-not-active", detail, number)
            break
        if dealer is not None and record.dealer != rules.left_of(dealer):
            detail = f"Seat {record.dealer} dealt, but it was seat {rules.left_of(dealer)}'s deal."
            find("wrong-dealer", detail, number, record.dealer)
        dealer = record.dealer
        standing = verdict.totals if score_known else None
        withheld = withheld_seats(rules, number, standing) if standing else record.blind
        audit = HandAudit(rules, number, record, withheld, verdict)
        findings_before, score = len(verdict.findings), None
        hand = audit.hand
        if not audit.run():
            explained = not audit.followed and len(verdict.findings) > findings_before
            if number < first + len(history.hands) - 1:
                if not explained:
                    find("unfinished-hand", "The next hand begins before this one ends.", number)
                verdict.note(f"Hand {number} cannot be scored, so later totals were not checked.")
                score_known = False
            elif score_known and record.totals not in (None, list(verdict.totals)):
                if not explained:
                    find("wrong-score", "Totals are claimed for a hand that is unfinished.", number)
        else:
            score = score_hand(
                rules, hand.bids, hand.blind, hand.tricks, verdict.totals, verdict.bags
            )
            verdict.totals = tuple([side.total for side in score])
            verdict.bags = tuple([side.bags for side in score])
            if score_known:
                end = ending(rules, number, verdict.totals, hand.tricks)
                if record.totals is not None and record.totals != list(verdict.totals):
                    claimed, right = _say(record.totals), _say(verdict.totals)
                    slips = [
                        one - other
                        for one, other in zip(record.totals, verdict.totals, strict=True)
                    ]
                    carried = " The error is carried over from before." if slips == slipped else ""
                    find("wrong-score", f"The totals are {right}, not {claimed}.{carried}", number)
                    slipped = slips
        verdict.hands.append(HandReport(record, hand, audit.held, score))
    if history.result and score_known:
        fault = _wrong_result(history, history.result, end, verdict.totals)
        if fault:
            find("wrong-result", fault, None)
        elif end is None:
            end = GameEnded(
                history.result.reason,
                history.result.winners,
                verdict.totals,
                history.result.forfeited_seat,
            )
    verdict.result = encode(end) if end else None
    return verdict


def _wrong_result(
    history: History, claim: GameEnded, end: GameEnded | None, totals: tuple[int, ...]
) -> str | None:
    if claim.scores and claim.scores != totals:
        return f"The result's scores are {_say(totals)}, not {_say(claim.scores)}."
    if end:
        possible = [end]
    elif claim.reason == "forfeit":
        seats = range(history.rules.players)
        quitters = seats if claim.forfeited_seat is None else [claim.forfeited_seat]
        possible = [forfeit(history.rules, seat, totals) for seat in quitters]
    elif claim.reason in CALLED_OFF:
        possible = [GameEnded(claim.reason, (), totals)]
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
