"""Refereeing what was played elsewhere. Nothing here is stored."""

from overtrick.aliases import Json
from overtrick.app.access import Caller
from overtrick.app.errors import Problem, invalid
from overtrick.app.service import Service
from overtrick.eventlog.codec import encode
from overtrick.notation.lines import TooLarge
from overtrick.notation.supplied import read_supplied
from overtrick.rules.options import Rules
from overtrick.rules.scoring import Standing, score_hand
from overtrick.rules.setup import check_seat, sets_so_far, totals_and_bags
from overtrick.rules.variants import DEFAULT_VARIANT, resolve_rules


def audit(service: Service, caller: Caller, body: bytes, query: Json) -> bytes:
    """The verdict, as JSON."""
    supplied = read_supplied(query.get("variant"), query.get("rule", ()))
    outcome = service.audits.call_for(
        caller.tenant_id, "overtrick.audit.body:audit_body", body, service.keys.jwks(), supplied
    )
    if isinstance(outcome, bytes):
        return outcome
    if isinstance(outcome, TooLarge):
        raise Problem("body-too-large", f"After decompression, {outcome.cause}.")
    detail = f"The body cannot be read: {outcome}."
    raise Problem("invalid-request", detail, errors={"body": [str(outcome)]}, line=outcome.line)


def score(asked: Json) -> Json:
    rules = resolve_rules(asked.get("variant", DEFAULT_VARIANT), asked.get("rules", {}))
    totals, bags = totals_and_bags(rules, asked.get("scores"), asked.get("bags"))
    standing = Standing(totals, bags, sets_so_far(rules, asked.get("sets")))
    dealer, bids, tricks = asked.get("dealer", rules.players - 1), asked["bids"], asked["tricks"]
    check_seat(rules, dealer, "dealer")
    blind = asked.get("blind", [False] * len(bids))
    for name in ("bids", "tricks"):
        if len(asked[name]) not in (rules.players, len(rules.sides)):
            either = ", or for each side" if rules.partnerships else ""
            raise invalid(
                name, f"{name} needs one entry for each of the {rules.players} seats{either}."
            )
    if len(blind) != len(bids):
        raise invalid("blind", "blind needs one entry for each bid.")
    if sum(tricks) != rules.tricks:
        raise invalid("tricks", f"The tricks must add up to {rules.tricks}, not {sum(tricks)}.")
    if len(tricks) < len(bids) and any(map(rules.is_nil, bids)):
        raise invalid("tricks", "With a nil, the tricks must be by seat.")
    _check_bids(rules, dealer, bids, blind)
    return {"sides": [encode(s) for s in score_hand(rules, dealer, bids, blind, tricks, standing)]}


def _check_bids(rules: Rules, dealer: int, bids: list[int | None], blind: list[bool]) -> None:
    if None in bids and not (rules.first_hand_bids_itself and set(bids) == {None}):
        raise invalid("bids", "Bids are null only in a hand that bids itself, and then all are.")
    by_seat = len(bids) == rules.players
    highest = rules.tricks * (1 if by_seat or rules.bid_by == "side" else 2)
    for seat, (bid, unseen) in enumerate(zip(bids, blind, strict=True)):
        is_hint = by_seat and rules.gives_hint(seat, dealer)
        lowest = 1 if rules.zero_bid == "forbidden" and not is_hint else 0
        if bid is not None and not lowest <= bid <= highest:
            raise invalid("bids", f"A bid is from {lowest} to {highest} under these rules.")
        is_blind_nil = by_seat and rules.blind_nil and bid == 0
        if unseen and not (is_blind_nil or (bid or 0) >= (rules.blind_bid_min or highest + 1)):
            raise invalid(
                "blind", "A blind bid is a nil under blind_nil, or at least blind_bid_min."
            )
