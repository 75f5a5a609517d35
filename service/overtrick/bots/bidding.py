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
    tricks, spare = 0.0, 0
    for place, card in enumerate(reversed(spades)):
        higher, guards = known.above(card), len(spades) - place - 1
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
    chance = 1.0
    for suit in SUITS:
        cards = known.held[suit]
        for place, card in enumerate(cards if suit == "S" else cards[:3]):
            # Each round of the suit draws about two of the cards that could be ducked under.
            exposure = known.below(card) - 2 * place
            if suit == "S":
                too_long = _LONG_SPADE_WINS[min(place, 4)] + 0.03 * max(0, exposure - 1)
                risk = max(too_long, _HIGH_SPADE_WINS[min(known.above(card), 4)])
            else:
                risk = 0.005 * max(0, exposure) ** 1.8 * (1.0, 1.1, 0.8)[place]
            chance *= max(0.0, 1 - risk)
    if known.partner is None:
        return chance**2
    partner_bid = known.bids[known.partner]
    if known.rules.nil_pass:
        chance **= 0.5
    # A partner who bids more than the usual three gives better cover.
    return float(chance ** ((3 / max(3 if partner_bid is None else partner_bid, 1)) ** 0.7))


def choose_bid(known: Knowledge, legal: Sequence[int]) -> int:
    rules, ours = known.rules, known.sides[known.side]
    expected = expected_tricks(known)
    others = [bid for bid in known.bids if bid is not None]
    # Each bid heard says something about how many tricks are left for us.
    expected -= 0.12 * (sum(others) - len(others) * (rules.tricks - 1) / rules.players)
    limit = rules.bag_limit
    if limit is not None and rules.bag_penalty > 0 and ours["bags"] >= limit - 3:
        expected += 0.2
    partner_bid = None if known.partner is None else known.bids[known.partner]
    contracts = [bid for bid in legal if not rules.is_nil(bid)]
    if not contracts:
        return 0
    # A set costs far more than a bag, and covering a nil costs tricks.
    margin = 0.7 if known.rules.is_nil(partner_bid) else 0.35
    bid = min(contracts, key=lambda each: abs(each - expected + margin))
    contract = bid + (partner_bid or 0)
    wins_anyway = ours["score"] + 10 * contract >= rules.target and _deficit(known) < -60
    if 0 not in legal or not rules.is_nil(0) or rules.nil_points <= 0 or wins_anyway:
        return bid
    if partner_bid == 0:
        return 0 if bid > expected + 3 and nil_chance(known) > 0.5 else bid
    worth_bidding = 10 * bid if bid <= expected + 1 else -10 * bid
    desperate = _deficit(known) > 100 and ours["score"] + _deficit(known) >= rules.target - 70
    chance = nil_chance(known) + (0.2 if desperate else 0)
    if rules.bidding == "suicide":
        return 0 if chance > 0.25 else bid
    return 0 if (2 * chance - 1) * rules.nil_points > worth_bidding else bid


def _deficit(known: Knowledge) -> int:
    """How far the side is behind the best of the others; negative when it leads."""
    scores: list[int] = [side["score"] for side in known.sides]
    ours = scores.pop(known.side)
    return max(scores) - ours


def bids_blind(known: Knowledge) -> bool:
    """Only as a last resort: far behind, with the leaders about to go out."""
    rules, deficit = known.rules, _deficit(known)
    leader = known.sides[known.side]["score"] + deficit
    covered = known.partner is not None and known.bids[known.partner] not in (0, 1, 2)
    return covered and rules.blind_nil_points > 0 and deficit >= 150 and leader >= rules.target - 70


def keeps(known: Knowledge, drawn: str) -> bool:
    return known.is_spade(drawn) or drawn[0] in "AK"


def choose_pass(known: Knowledge, size: int) -> tuple[str, ...]:
    def danger(card: str) -> float:
        cards = known.held[known.pack.suit[card]]
        if known.is_spade(card):
            return known.pack.rank[card] + 4 + 2 * cards.index(card)
        return known.pack.rank[card] - 2.5 * cards.index(card)

    if known.live_nil(known.seat):
        return tuple(sorted(known.cards, key=danger)[-size:])
    return tuple(sorted(known.cards, key=known.is_spade)[:size])
