"""Before the play: drawing, bidding and passing."""

from collections.abc import Sequence

from overtrick.bots.knowledge import Knowledge
from overtrick.rules.cards import SUITS

_SIDE_SUITS = "CDH"
# Chances of a trick, by how many cards outrank this one; then by the length of its suit.
_SIDE_HONOUR = (0.95, 0.7, 0.3)
_SURVIVES = (1.0, 1.0, 1.0, 1.0, 0.85, 0.7, 0.5, 0.35)
# Risks to a nil: by how many spades outrank this one, and by how many of ours are below it.
_HIGH_SPADE_WINS = (1.0, 0.55, 0.3, 0.15, 0.0)
_LONG_SPADE_WINS = (0.0, 0.02, 0.1, 0.55, 0.9)


def expected_tricks(known: Knowledge) -> float:
    spades = known.held["S"]
    # Fewer players hold longer suits, so length and shortness count from a different mark.
    usual = 3 if known.rules.tricks == 13 else 4
    tricks = 0.0
    spare = 0
    for place, card in enumerate(reversed(spades)):
        higher = known.above(card)
        guards = len(spades) - place - 1
        if higher == 0 or place >= usual:
            tricks += 1.0 if higher == 0 else 0.9
        elif higher <= min(guards, 2):
            tricks += (0.85, 0.6)[higher - 1]
        else:
            tricks += 0.15
            spare += 1
    ruffs: list[float] = []
    for suit in _SIDE_SUITS:
        cards = known.held[suit]
        survives = _SURVIVES[min(len(cards) + 3 - usual, len(_SURVIVES) - 1)] if cards else 0
        for place, card in enumerate(reversed(cards[-3:])):
            rounds = place + known.above(card)
            if rounds < 3:
                guarded = len(cards) > rounds
                tricks += (
                    _SIDE_HONOUR[rounds] * survives ** (1 + rounds / 2) * (1 if guarded else 0.3)
                )
        ruffs += (0.75, 0.6, 0.3)[len(cards) + 3 - usual :] if len(cards) <= usual else ()
    tricks += sum(sorted(ruffs, reverse=True)[:spare])
    # With three players, hands are longer and middling cards win tricks too.
    return tricks * {2: 0.95, 3: 1.25, 4: 1.0}[known.rules.players]


def nil_chance(known: Knowledge) -> float:
    """Roughly, the chance that the seat can lose every trick."""
    rules = known.rules
    chance = 1.0
    if rules.players < 4:
        return _nil_chance_at_a_small_table(known)
    partner_bid = None if known.partner is None else known.bids[known.partner]
    passed = _most_dangerous(known, rules.nil_pass if partner_bid != 0 else 0)
    for suit in SUITS:
        cards = [card for card in known.held[suit] if card not in passed]
        for place, card in enumerate(cards if suit == "S" else cards[:3]):
            # Each round of the suit draws about two of the cards that could be ducked under.
            exposure = known.below(card) - 2 * place
            if suit == "S":
                too_long = _LONG_SPADE_WINS[min(place, 4)] + 0.03 * max(0, exposure - 1)
                covers = known.above(card) + sum(map(known.is_spade, passed))
                risk = max(too_long, _HIGH_SPADE_WINS[min(covers, 4)])
            else:
                risk = 0.005 * max(0, exposure) ** 1.8 * (1.0, 1.1, 0.8)[place]
            chance *= max(0.0, 1 - risk)
    if known.partner is None:
        return 0.95 * chance**2
    chance *= 0.95 ** len(passed)  # The cards that come back are low, but may not be safe.
    # A partner who bids more than the usual three gives better cover.
    return float(chance ** ((3 / max(3 if partner_bid is None else partner_bid, 1)) ** 0.7))


def _nil_chance_at_a_small_table(known: Knowledge) -> float:
    """Suits last more rounds, and few cards fall on each, so any gap in a suit can be led into."""
    chance = 0.93
    others = known.rules.players - 1
    for suit in SUITS:
        for place, card in enumerate(known.held[suit][: None if suit == "S" else 5]):
            exposure = max(0.0, known.below(card) - (0.6 * others) * place)
            risk = 0.07 * exposure / others + (0.12 * place if suit == "S" else 0)
            chance *= max(0.0, 1 - risk * (3 - others))
    return chance


def _own_tricks(known: Knowledge) -> float:
    rules = known.rules
    expected = expected_tricks(known)
    heard = [bid for bid, blind in zip(known.bids, known.blind, strict=True) if not blind]
    others = [bid for bid in heard if bid is not None] if rules.bid_by == "seat" else []
    # Each bid heard says something about how many tricks are left for us.
    expected -= 0.12 * (sum(others) - len(others) * (rules.tricks - 1) / rules.players)
    limit = rules.bag_limit
    if limit is not None and rules.bag_penalty > 0 and known.sides[known.side].bags >= limit - 3:
        expected += 0.2
    side = known.sides[known.side]
    limits = (side.sets, rules.max_sets), (side.sets_in_a_row, rules.max_sets_in_a_row)
    if any(most and sets == most - 1 for sets, most in limits):
        expected -= 0.6
    return expected


def choose_bid(known: Knowledge, legal: Sequence[int]) -> int:
    rules = known.rules
    expected = _own_tricks(known)
    partner_bid = None if known.partner is None else known.bids[known.partner]
    contracts = [bid for bid in legal if not rules.is_nil(bid)]
    if not contracts:
        return 0
    already = partner_bid or 0
    hint = 0
    if rules.bid_by == "side" and known.partner is not None:
        # A blind hint says nothing about the partner's cards.
        hint = 3 if known.blind[known.partner] else already
        expected += hint
        already = 0
    # A set costs far more than a bag, and covering a nil costs tricks.
    margin = 0.7 if rules.is_nil(partner_bid) else 0.35
    bid = min(contracts, key=lambda each: abs(each - expected + margin))
    if known.partner is None or partner_bid is not None:
        bid = _stretched(
            known, [n for n in contracts if bid <= n <= expected + 2.5] or [bid], already
        )
    may_bid_nil = 0 in legal and rules.is_nil(0)
    return (
        0 if may_bid_nil and _prefers_nil(known, bid - hint, expected - hint, partner_bid) else bid
    )


def _total_with(known: Knowledge, contract: int) -> int:
    nil = (
        known.nil_stake(known.partner)
        if known.partner is not None and known.live_nil(known.partner)
        else 0
    )
    return known.sides[known.side].score + known.worth(contract) + nil


def _stretched(known: Knowledge, bids: list[int], already: int) -> int:
    """The side's last word goes beyond its natural bid, the first of `bids`, if that pays."""
    rival = known.total_to_beat()
    if rival is not None:
        leading = (bid for bid in bids if _total_with(known, already + bid) > rival)
        return next(leading, bids[0])
    worths = [known.worth(already + bid) for bid in bids[:2]]
    return bids[1] if worths[-1] - worths[0] >= 80 else bids[0]


def _prefers_nil(known: Knowledge, bid: int, expected: float, partner_bid: int | None) -> bool:
    rules = known.rules
    chance = nil_chance(known)
    total = _total_with(known, bid + (partner_bid or 0))
    rival = known.total_to_beat()
    if rules.nil_points <= 0 or (total >= rules.target and _deficit(known) < -60):
        return False
    if partner_bid == 0:
        return bid > expected + 3 and chance > 0.5
    if rules.bidding == "suicide":
        return chance > 0.25
    is_last_word = known.partner is None or partner_bid is not None
    if is_last_word and rival is not None and total <= rival:
        if _total_with(known, partner_bid or 0) + rules.nil_points > rival:
            return chance > 0.3  # Nothing else can win, short of setting them.
    worth_bidding = 10 * bid if bid <= expected + 1 else -10 * bid
    return (2 * chance - 1) * rules.nil_points > worth_bidding


def calls_redeal(known: Knowledge) -> bool:
    has_nil = known.rules.is_nil(0) and nil_chance(known) > 0.6
    return not has_nil and expected_tricks(known) < known.rules.tricks / known.rules.players - 1


def _deficit(known: Knowledge) -> int:
    """How far the side is behind the best of the others; negative when it leads."""
    scores = [side.score for side in known.sides]
    ours = scores.pop(known.side)
    return max(scores) - ours


def blind_bid(known: Knowledge, nil: bool, contracts: Sequence[int]) -> int | None:
    """Only as a last resort, far behind with the leaders about to go out, or to back a partner."""
    rules = known.rules
    deficit = _deficit(known)
    partner = known.partner
    is_desperate = deficit >= 150 and known.sides[known.side].score + deficit >= rules.target - 70
    if contracts and contracts[0] <= rules.tricks / len(rules.sides) + 1:
        if is_desperate or (partner is not None and known.blind[partner]):
            return contracts[0]
    covered = partner is not None and known.bids[partner] not in (0, 1, 2)
    return 0 if nil and is_desperate and covered and rules.blind_nil_points > 0 else None


def keeps(known: Knowledge, drawn: str) -> bool:
    return known.is_spade(drawn) or drawn[0] in "AK"


def _most_dangerous(known: Knowledge, size: int) -> list[str]:
    def danger(card: str) -> float:
        cards = known.held[known.pack.suit[card]]
        if known.is_spade(card):
            return known.pack.rank[card] + 4 + 2 * cards.index(card)
        return known.pack.rank[card] - 2.5 * cards.index(card)

    return sorted(known.cards, key=danger, reverse=True)[:size] if size else []


def choose_pass(known: Knowledge, size: int) -> tuple[str, ...]:
    if known.live_nil(known.seat):
        return tuple(_most_dangerous(known, size))
    return tuple(sorted(known.cards, key=known.is_spade)[:size])
