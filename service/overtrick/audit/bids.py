"""Judges bids of which a record does not say who made them, or in what order."""

from collections.abc import Iterator, Sequence

from overtrick.notation.history import HandRecord
from overtrick.rules.bidding import is_table_total_allowed
from overtrick.rules.hand import Hand
from overtrick.rules.legality import bid_refusal
from overtrick.rules.options import Rules

IN_NO_ORDER = "These bids cannot all be legal, but without the dealer no seat can be blamed."


def could_be_bid_first(hand: Hand, seat: int, tricks: int, blind: bool) -> bool:
    unbid = hand.copy()
    unbid.bids = [None] * hand.rules.players
    return bid_refusal(unbid, seat, tricks, blind) is None


def faults_in_bids_by_side(
    rules: Rules, record: HandRecord, withheld: Sequence[bool]
) -> Iterator[str]:
    bidders = 1 if rules.bid_by == "side" else 2
    least = max(rules.min_contract, bidders * (rules.zero_bid == "forbidden"))
    most = bidders * rules.tricks if rules.max_contract is None else rules.max_contract
    for side, (tricks, blind) in enumerate(zip(record.bids, record.blind, strict=True)):
        if tricks is None:
            continue
        may_be_blind = withheld[side] and rules.blind_bid_min and tricks >= rules.blind_bid_min
        if not least <= tricks <= most:
            yield f"Side {side} bid {tricks}, but a contract is from {least} to {most}."
        elif blind and not may_be_blind:
            yield f"Side {side} could not bid {tricks} blind here."
    if not is_table_total_allowed(rules, record.bids):
        total = sum(filter(None, record.bids))
        yield f"The contracts add up to {total}, which table_total={rules.table_total} bars."
    for nil in record.nils:
        side = rules.side_of(nil.seat)
        if not rules.is_nil(0):
            yield f"Side {side} bid nil in a game without nils."
        elif nil.is_blind and not (rules.blind_nil and withheld[side]):
            yield f"Side {side} could not bid blind nil here."
