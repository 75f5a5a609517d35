"""Which bids the rules allow."""

from functools import lru_cache

from overtrick.rules.options import Rules


def allowed_bids(rules: Rules, spades: int, partner_bid: int | None) -> tuple[int, ...]:
    """The bids of a seat with this many spades, whose partner has bid this (None: not yet).

    Where a side makes one contract, these are its contracts.
    """
    if rules.bidding == "mirror":
        return (spades,)
    if rules.bidding == "whiz":
        return (0, spades) if spades else (0,)
    return _bids_within_limits(rules, partner_bid)


@lru_cache(maxsize=1024)
def _bids_within_limits(rules: Rules, partner_bid: int | None) -> tuple[int, ...]:
    def fits(contract: int) -> bool:
        too_high = rules.max_contract is not None and contract > rules.max_contract
        return contract >= rules.min_contract and not too_high

    def fit_together(one: int, other: int) -> bool:
        one_nil = (one == 0) != (other == 0)
        return fits(one + other) and (one_nil or rules.bidding != "suicide")

    bids = range(1 if rules.zero_bid == "forbidden" else 0, rules.tricks + 1)
    if not rules.partnerships or rules.bid_by == "side":
        return tuple(bid for bid in bids if fits(bid) or rules.is_nil(bid))
    partner_bids = bids if partner_bid is None else (partner_bid,)
    return tuple(bid for bid in bids if any(fit_together(bid, other) for other in partner_bids))
