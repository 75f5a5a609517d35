"""A player's figures for one hand, which a screening adds up."""

from collections import Counter

from overtrick.audit.verdict import HandReport
from overtrick.eventlog.log import Actor
from overtrick.rules.cards import CardSet, bits
from overtrick.rules.options import Rules

KINDS_DEALT = ("spades", "aces", "high_cards")


def _dealt_kinds(rules: Rules) -> dict[str, CardSet]:
    rank = rules.pack.rank
    deck = rules.pack.cards
    return {
        "spades": rules.pack.spades & rules.pack.bits,
        "aces": bits(card for card in deck if card[0] == "A"),
        "high_cards": bits(card for card in deck if rank[card] > rank["TS"]),
    }


def figures(report: HandReport, seat: int, is_shuffled: bool) -> dict[str, float]:
    found = {"hands": 1, **_bid(report, seat), **_moves(report, seat)}
    if is_shuffled and not report.played.rules.draws_from_stock:
        found |= _dealt(report, seat)
    return found


def _bid(report: HandReport, seat: int) -> dict[str, float]:
    rules = report.played.rules
    is_by_seat = len(report.record.bids) == len(report.tricks) == rules.players
    bid = report.record.bids[seat] if is_by_seat else None
    if not report.score or bid is None:
        return {}
    if rules.is_nil(bid):
        return {"nils": 1, "nils_made": not report.tricks[seat]}
    if rules.bid_by == "side":
        return {}
    return {"contracts": 1, "bid": bid, "took": report.tricks[seat]}


def _moves(report: HandReport, seat: int) -> Counter[str]:
    hand = report.played
    bidders = [
        each for each in hand.rules.bidding_order(hand.dealer) if hand.bids[each] is not None
    ]
    counts = Counter[str]()
    for mover, (_, actor) in zip(bidders + hand.played_by, report.record.moves, strict=False):
        if mover == seat and actor != Actor.REFEREE:
            counts.update(("moves", f"by_{actor}"))
    return counts


def _dealt(report: HandReport, seat: int) -> dict[str, float]:
    rules = report.played.rules
    cards = bits(report.record.cards[seat]) if report.record.cards else report.held[seat]
    deck = len(rules.pack.cards)
    found: dict[str, float] = {"deals": 1}
    for kind, wanted in _dealt_kinds(rules).items():
        share = wanted.bit_count() / deck
        expected = rules.tricks * share
        found[kind] = (cards & wanted).bit_count()
        found[f"{kind}_expected"] = expected
        found[f"{kind}_variance"] = expected * (1 - share) * (deck - rules.tricks) / (deck - 1)
    return found
