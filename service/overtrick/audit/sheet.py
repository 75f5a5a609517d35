"""A verdict as a score sheet that a person can read."""

from collections.abc import Iterator

from overtrick.audit.history import describe_end
from overtrick.audit.verdict import Finding, Verdict
from overtrick.notation.text_writer import bid_word
from overtrick.rules.options import Rules
from overtrick.rules.scoring import count


def score_sheet(verdict: Verdict) -> str:
    lines = list(_table(verdict, verdict.rules)) if verdict.rules and verdict.hands else []
    if verdict.result:
        lines.append(f"Result: {describe_end(verdict.result)}.")
    lines += [f"Note: {note}" for note in verdict.notes]
    if verdict.hands and not verdict.result and not any(h.record.totals for h in verdict.hands):
        lines.append("Note: No totals are claimed, so none were compared.")
    lines += map(describe_finding, verdict.findings)
    found = count(len(verdict.findings), "finding")
    return "\n".join([*lines, "Valid." if verdict.valid else f"NOT VALID: {found}."])


def describe_finding(finding: Finding) -> str:
    place = f"{finding.place().capitalize()}: " if finding.place() else ""
    return f"{place}{finding.detail} [{finding.code}]"


def _table(verdict: Verdict, rules: Rules) -> Iterator[str]:
    rows = [["Hand", "Side", "Seats", "Bids", "Tricks", "Points", "Total", "Bags", "How"]]
    for report in verdict.hands:
        hand, record = report.played, report.record
        for side, seats in enumerate(rules.sides):
            row = [
                "" if side else str(hand.number),
                str(side),
                "+".join(map(str, seats)),
                "+".join(bid_word(rules, record.bids[s], record.blind[s]) for s in seats),
                "+".join(str(hand.tricks[seat]) for seat in seats),
            ]
            if report.score:
                score = report.score[side]
                how = ", ".join(f"{n.rule.replace('_', ' ')} {n.points:+}" for n in score.lines)
                rows.append([*row, f"{score.points:+}", str(score.total), str(score.bags), how])
            else:
                rows.append([*row, "", "", "", "unfinished"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *figures, how in rows:
        yield "  ".join([*map(str.rjust, figures, widths), how]).rstrip()
