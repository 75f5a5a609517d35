"""Refereeing what was played elsewhere. Nothing here is stored."""

import io
import threading
from collections.abc import Iterator
from itertools import islice

from overtrick.audit.bundle import Trust
from overtrick.audit.pieces import audit_piece
from overtrick.notation.history import Unreadable
from overtrick.notation.lines import MAX_CHARACTERS, Line, TooLarge, read_lines
from overtrick.notation.reading import pieces
from overtrick.record.codec import Json, encode_score
from overtrick.record.signing import public_keys
from overtrick.rules.options import Rules
from overtrick.rules.scoring import score_hand
from overtrick.rules.setup import standing
from overtrick.rules.variants import DEFAULT_VARIANT, resolve_rules
from overtrick.tables.fairness import breathe
from overtrick.tables.problems import Problem, invalid
from overtrick.tables.service import Service

# A large bundle takes some 100 MB to hold, so a process takes on only a few.
_AUDITS_AT_ONCE = threading.BoundedSemaphore(4)
_LINES_A_BODY = 1_000_000


def audit(service: Service, body: bytes) -> Json:
    if not _AUDITS_AT_ONCE.acquire(timeout=2):
        raise Problem("rate-limited", "Too many audits are under way; try again.")
    try:
        return _audit(body, Trust(public_keys(service.keys.jwks())))
    except TooLarge as error:
        raise Problem("body-too-large", f"After decompression, {error.cause}.") from None
    except Unreadable as error:
        detail = f"The body cannot be read: {error}."
        raise Problem(
            "invalid-request", detail, errors={"body": [str(error)]}, line=error.line
        ) from None
    finally:
        _AUDITS_AT_ONCE.release()


def _audit(body: bytes, trust: Trust) -> Json:
    def lines() -> Iterator[Line | Unreadable]:
        for number, line in enumerate(read_lines(io.BytesIO(body), MAX_CHARACTERS)):
            if number > _LINES_A_BODY:
                raise TooLarge(number, f"a body may have at most {_LINES_A_BODY:,} lines")
            breathe()
            yield line

    outcomes = (each for piece in pieces(lines()) for each in audit_piece(piece, trust, breathe))
    verdicts = []
    for outcome in islice(outcomes, 2):
        if isinstance(outcome, Unreadable):
            raise outcome
        verdicts.append(outcome)
    if len(verdicts) > 1:
        raise Unreadable(None, "it holds more than one history; send one at a time")
    return verdicts[0].to_json(breathe)


def score(asked: Json) -> Json:
    rules = resolve_rules(asked.get("variant", DEFAULT_VARIANT), asked.get("rules", {}))
    totals, bags = standing(rules, asked.get("scores"), asked.get("bags"))
    by_seat = {"blind": [False] * rules.players} | {
        name: asked[name] for name in ("bids", "blind", "tricks") if name in asked
    }
    for name, values in by_seat.items():
        if len(values) != rules.players:
            raise invalid(name, f"{name} needs one entry for each of the {rules.players} seats.")
    bids, blind, tricks = asked["bids"], by_seat["blind"], asked["tricks"]
    _check_hand(rules, bids, blind, tricks)
    return {
        "sides": [encode_score(s) for s in score_hand(rules, bids, blind, tricks, totals, bags)]
    }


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
