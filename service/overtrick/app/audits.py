"""Refereeing what was played elsewhere. Nothing here is stored."""

from overtrick.aliases import Json
from overtrick.app.access import Caller
from overtrick.app.errors import Problem, invalid
from overtrick.app.service import Service
from overtrick.eventlog.codec import encode
from overtrick.notation.lines import TooLarge
from overtrick.rules.options import Rules
from overtrick.rules.scoring import score_hand
from overtrick.rules.setup import totals_and_bags
from overtrick.rules.variants import DEFAULT_VARIANT, resolve_rules


def audit(service: Service, caller: Caller, body: bytes) -> bytes:
    """The verdict, as JSON."""
    outcome = service.audits.audit(caller.tenant_id, body, service.keys.jwks())
    if isinstance(outcome, bytes):
        return outcome
    if isinstance(outcome, TooLarge):
        raise Problem("body-too-large", f"After decompression, {outcome.cause}.")
    detail = f"The body cannot be read: {outcome}."
    raise Problem("invalid-request", detail, errors={"body": [str(outcome)]}, line=outcome.line)


def score(asked: Json) -> Json:
    rules = resolve_rules(asked.get("variant", DEFAULT_VARIANT), asked.get("rules", {}))
    totals, bags = totals_and_bags(rules, asked.get("scores"), asked.get("bags"))
    by_seat = {"blind": [False] * rules.players} | {
        name: asked[name] for name in ("bids", "blind", "tricks") if name in asked
    }
    for name, values in by_seat.items():
        if len(values) != rules.players:
            raise invalid(name, f"{name} needs one entry for each of the {rules.players} seats.")
    bids, blind, tricks = asked["bids"], by_seat["blind"], asked["tricks"]
    _check_hand(rules, bids, blind, tricks)
    return {"sides": [encode(s) for s in score_hand(rules, bids, blind, tricks, totals, bags)]}


def _check_hand(rules: Rules, bids: list[int | None], blind: list[bool], tricks: list[int]) -> None:
    if sum(tricks) != rules.tricks:
        raise invalid("tricks", f"The tricks must add up to {rules.tricks}, not {sum(tricks)}.")
    if None in bids and not (rules.first_hand_bids_itself and set(bids) == {None}):
        raise invalid("bids", "Bids are null only in a hand that bids itself, and then all are.")
    lowest = 1 if rules.zero_bid == "forbidden" else 0
    if any(bid is not None and not lowest <= bid <= rules.tricks for bid in bids):
        raise invalid("bids", f"A bid is from {lowest} to {rules.tricks} under these rules.")
    if any(
        unseen and not (rules.blind_nil and bid == 0)
        for bid, unseen in zip(bids, blind, strict=True)
    ):
        raise invalid("blind", "A blind bid is a nil, and needs the option blind_nil.")
