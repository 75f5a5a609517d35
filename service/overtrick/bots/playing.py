"""The play of the cards. Lists of cards here run from low to high."""

from overtrick.bots.knowledge import Knowledge


def choose_card(known: Knowledge, legal: list[str]) -> str:
    legal = known.by_rank(legal)
    if len(legal) == 1:
        return legal[0]
    if known.live_nil(known.seat):
        return _duck(known, legal)
    need = known.needs(known.side)
    # The contract comes first: nils get attention only while there are tricks to spare.
    pressed = 0 < need <= len(known.cards) and _likely_tricks(known) < need + 0.5
    if known.live_nil(known.partner) and (card := _cover(known, legal, pressed)):
        return card
    nils = [seat for seat in known.opponents if known.live_nil(seat)]
    if nils and (card := _attack(known, legal, nils[0], pressed)):
        return card
    return take_trick(known, legal) if _wants_tricks(known, need) else _duck(known, legal)


def _likely_tricks(known: Knowledge) -> float:
    """What the side can still expect, if it tries."""
    tricks = 0.0
    spades = known.held["S"]
    spades_out = len(known.out["S"])
    for place, card in enumerate(reversed(spades)):
        lasts = known.above(card) <= len(spades) - place - 1 or place >= spades_out
        tricks += 1.0 if not known.above(card) else 0.7 if lasts else 0.3
    for suit in "CDH":
        safe = not any(known.may_ruff(seat, suit) for seat in known.opponents)
        tricks += 0.8 * safe * min(2, sum(not known.above(card) for card in known.held[suit]))
    if known.partner is not None:
        tricks += 0.8 * max(0, (known.bids[known.partner] or 0) - known.won[known.partner])
    return tricks


def _wants_tricks(known: Knowledge, need: int) -> bool:
    rules = known.rules
    left = len(known.cards)
    if 0 < need <= left or (need > 0 and rules.set_scoring == "per_trick_short"):
        return True
    if rules.boston_wins and sum(known.won[s] for s in rules.sides[known.side]) == 0:
        return True
    bag_cost = -rules.bag_points + (rules.bag_penalty / rules.bag_limit if rules.bag_limit else 0)
    if bag_cost <= 0:
        return True
    ours = known.sides[known.side]
    rival = known.total_to_beat()
    if rival is not None and (need > left or rival >= (known.total_if_made(known.side) or 0)):
        return True  # Bags no longer matter: only setting them, or passing them, saves the game.
    if rules.bag_limit and need <= 0 and ours.bags - need + left < rules.bag_limit:
        if ours.score + 10 * (ours.contract or 0) >= rules.target:
            return True  # The last hand, and the limit is out of reach.
    theirs = [known.needs(side) for side in range(len(rules.sides)) if side != known.side]
    return any(0 < wanted <= left and left - wanted <= 1 for wanted in theirs)


def _holds_up(known: Knowledge, card: str) -> bool:
    """Whether no opponent who is yet to play is likely to beat the card."""
    suit = known.pack.suit[card]
    led = known.pack.suit[known.trick[0]] if known.trick else suit
    for seat in known.after:
        if seat not in known.opponents or known.live_nil(seat):
            continue
        if known.may_ruff(seat, led) and (suit != "S" or known.above(card)):
            return False
        if suit == led and known.above(card) and led not in known.void[seat]:
            return False
    return True


def _cheapest(known: Knowledge, legal: list[str]) -> str:
    """The card least likely to win a trick later. Shortening a suit opens the way to a ruff."""

    def worth(card: str) -> float:
        cards = known.held[known.pack.suit[card]]
        if known.is_spade(card):
            return 100 + known.pack.rank[card]
        guards_honour = 0 < known.above(cards[-1]) == len(cards) - 1 <= 2
        length = len(cards) if known.held["S"] else 0
        return 20 * (not known.above(card)) + 6 * guards_honour + length + known.pack.rank[card] / 3

    return min(legal, key=worth)


def take_trick(known: Knowledge, legal: list[str]) -> str:
    if not known.trick:
        return max(legal, key=lambda card: _lead_value(known, card))
    seat, card = known.winning()
    beaters = known.beaters(legal)
    sure = [each for each in beaters if _holds_up(known, each)]
    partner_leads = seat == known.partner and not known.rules.is_nil(known.bids[seat])
    if not beaters or (partner_leads and _holds_up(known, card)):
        return _cheapest(known, legal)
    ruffing = known.is_spade(beaters[0]) and not known.is_spade(known.trick[0])
    if ruffing:
        return _cheapest(known, legal) if partner_leads and known.above(card) < 2 else beaters[0]
    if sure:
        return sure[0]
    if partner_leads and known.above(card) <= known.above(beaters[-1]) + 1:
        return legal[0]
    if known.partner in known.after and not known.live_nil(known.partner):
        return beaters[0] if known.above(beaters[0]) > 1 else legal[0]
    return next(each for each in beaters if known.above(each) == known.above(beaters[-1]))


def _lead_value(known: Knowledge, card: str) -> float:
    suit = known.pack.suit[card]
    cards = known.held[suit]
    low = -known.pack.rank[card] / 10
    if suit == "S":
        plenty = len(cards) * (known.rules.players - 1) > len(known.out["S"])
        return (7 if plenty else 3) + low if not known.above(card) else -3 + low
    if any(known.may_ruff(seat, suit) for seat in known.opponents):
        return -2 + low
    if not known.above(card):
        return 10 + len(known.out[suit]) / 10 + low / 10
    if known.partner is not None and known.may_ruff(known.partner, suit):
        return 8 + low
    if len(cards) > 1 and card == cards[-1] and known.above(card) == known.above(cards[-2]) == 1:
        return 6
    wants_ruff = 4 - len(cards) if known.held["S"] and len(cards) <= 2 else 0
    gives_away_king = known.above(cards[-1]) == 1
    return 2 + wants_ruff - 2 * gives_away_king + low


def _duck(known: Knowledge, legal: list[str]) -> str:
    """Loses the trick if it can, with the card that would be most trouble later."""
    if not known.trick:
        return min(legal, key=lambda c: (not known.above(c), known.below(c), -known.above(c)))
    beaters = known.beaters(legal)
    losers = [card for card in legal if card not in beaters]
    partner_wins = known.winning()[0] == known.partner and not known.after
    if partner_wins and beaters and not known.live_nil(known.seat):
        return beaters[-1]
    if not losers:
        return legal[0] if known.after else legal[-1]

    def trouble(card: str) -> float:
        guards = known.held[known.pack.suit[card]].index(card)
        exposure = known.below(card) / (len(known.out[known.pack.suit[card]]) or 1)
        return 2 * known.is_spade(card) + exposure - 0.12 * guards

    if len({known.pack.suit[card] for card in losers}) == 1:
        return losers[-1]
    return max(losers, key=trouble)


def _forces_partner_over(known: Knowledge, card: str) -> float:
    """Roughly, the chance that the partner holds a higher card of the suit, and no lower one."""
    return float((2 / 3) ** known.below(card) * (1 - (2 / 3) ** known.above(card)))


def _cover(known: Knowledge, legal: list[str], pressed: bool) -> str | None:
    """Keeps the partner's nil safe. None leaves the choice to the contract."""
    if not known.trick:
        voids = known.void[known.partner or 0] - {"S"}
        if sure := [card for card in legal if _holds_up(known, card) and not known.above(card)]:
            return min(sure, key=known.is_spade)
        if safe := [card for card in legal if known.pack.suit[card] in voids]:
            return safe[0]
        return min(
            legal, key=lambda card: (_forces_partner_over(known, card), known.is_spade(card))
        )
    seat, card = known.winning()
    beaters = known.beaters(legal)
    if not beaters:
        return _cheapest(known, legal)
    if seat == known.partner:
        return beaters[0]
    if known.partner in known.after:
        led = known.pack.suit[known.trick[0]]
        at_risk = known.pack.suit[card] == led and led not in known.void[known.partner]
        if at_risk and known.above(card):
            if known.pack.suit[beaters[0]] != led:
                return beaters[0]
            if known.above(beaters[-1]) < known.above(card):
                return next(c for c in beaters if known.above(c) == known.above(beaters[-1]))
    # The nil is safe on this trick, so high cards are kept for the next unless they are needed.
    return None if pressed or known.needs(known.side) > 0 else _cheapest(known, legal)


def _attack(known: Knowledge, legal: list[str], nil: int, pressed: bool) -> str | None:
    """Tries to make an opponent's nil take a trick. None leaves the choice to the contract."""
    if known.trick and known.winning()[0] == nil:
        last_chance = known.needs(known.side) == len(known.cards)
        covered = known.rules.partner_of(nil) in known.after
        ducks = len(known.beaters(legal)) < len(legal)
        return (
            _duck(known, legal) if ducks and not last_chance and not (pressed and covered) else None
        )
    if pressed:
        return None
    if not known.trick:
        open_suits = [card for card in legal if known.pack.suit[card] not in known.void[nil]]
        return _duck(known, open_suits) if open_suits else None
    led = known.pack.suit[known.trick[0]]
    winner = known.winning()[1]
    exposed = known.pack.suit[winner] == led and known.below(winner) <= 2
    if nil in known.after and led not in known.void[nil] and exposed:
        return _duck(known, legal)
    return None
