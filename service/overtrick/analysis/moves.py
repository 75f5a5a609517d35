"""What each bid and play of a hand was worth, beside the best alternative."""

from overtrick.aliases import Json
from overtrick.analysis.decisions import Decision, decisions, why_not
from overtrick.audit.history import audit_history
from overtrick.audit.verdict import HandReport, Verdict
from overtrick.notation.history import History
from overtrick.search.engine import search
from overtrick.search.position import AFTER_LOOKING, Choice

ESTIMATES = (
    "These are estimates, from playing each choice out on deals that fit what the seat could see. "
    "Points are those gained on the other sides in the hand, with each bag charged its share of "
    "the penalty."
)
_DEALS = 300
_DEALS_TO_SHORTLIST, _SHORTLIST = 60, 5


def analyse_hand(verdict: Verdict, report: HandReport) -> Json:
    skipped = why_not(verdict, report)
    moves = [] if skipped else [_weigh(decision) for decision in decisions(report)]
    return {"hand": report.played.number, "note": ESTIMATES, "skipped": skipped, "moves": moves}


def analyse_one(history: History) -> Json:
    """For a server: the history has only the hand that is asked for."""
    verdict = audit_history(history)
    return analyse_hand(verdict, verdict.hands[0])


def _weigh(decision: Decision) -> Json:
    position, (made, *others) = decision.position, decision.choices
    if len(others) > _SHORTLIST:
        roughly = search(position, others, _DEALS_TO_SHORTLIST).points.mean(0)
        others = [others[index] for index in (-roughly).argsort(kind="stable")[:_SHORTLIST]]
    own, *theirs = (
        round(float(each), 1) for each in search(position, [made, *others], _DEALS).points.mean(0)
    )
    best = max(theirs)
    return {
        "seq": decision.seq,
        "seat": position.seat,
        "trick": decision.trick,
        "move": _as_json(made) | ({} if position.known[position.seat] else {"blind": True}),
        "expected": own,
        "best": _as_json(others[theirs.index(best)]),
        "best_expected": best,
        "cost": round(max(0.0, best - own), 1),
    }


def _as_json(choice: Choice) -> Json:
    if isinstance(choice, str):
        return {"card": choice}
    return {"look": True} if choice == AFTER_LOOKING else {"tricks": choice}
