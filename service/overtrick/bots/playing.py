"""The play of the cards. Lists of cards here run from low to high."""

from overtrick.bots.outlook import Outlook


def choose_card(table: Outlook, legal: list[str]) -> str:
    legal = table.by_rank(legal)
    if len(legal) == 1:
        return legal[0]
    if table.live_nil(table.seat):
        return _duck(table, legal)
    need = table.needs(table.side)
    # The contract comes first: nils get attention only while there are tricks to spare.
    pressed = 0 < need <= len(table.cards) and _likely_tricks(table) < need + 0.5
    if table.live_nil(table.partner) and (card := _cover(table, legal, pressed)):
        return card
    nils = [seat for seat in table.opponents if table.live_nil(seat)]
    if nils and (card := _attack(table, legal, nils[0], pressed)):
        return card
    return _take(table, legal) if _wants_tricks(table, need) else _duck(table, legal)


def _likely_tricks(table: Outlook) -> float:
    """What the side can still expect, if it tries."""
    tricks = 0.0
    spades, spades_out = table.held["S"], len(table.out["S"])
    for place, card in enumerate(reversed(spades)):
        lasts = table.above(card) <= len(spades) - place - 1 or place >= spades_out
        tricks += 1.0 if not table.above(card) else 0.7 if lasts else 0.3
    for suit in "CDH":
        safe = not any(table.may_ruff(seat, suit) for seat in table.opponents)
        tricks += 0.8 * safe * min(2, sum(not table.above(card) for card in table.held[suit]))
    if table.partner is not None:
        tricks += 0.8 * max(0, (table.bids[table.partner] or 0) - table.won[table.partner])
    return tricks


def _wants_tricks(table: Outlook, need: int) -> bool:
    rules, left = table.rules, len(table.cards)
    if 0 < need <= left:
        return True
    if rules.boston_wins and sum(table.won[s] for s in rules.sides[table.side]) == 0:
        return True
    bag_cost = -rules.bag_points + (rules.bag_penalty / rules.bag_limit if rules.bag_limit else 0)
    if bag_cost <= 0:
        return True
    ours = table.sides[table.side]
    if rules.bag_limit and need <= 0 and ours["bags"] - need + left < rules.bag_limit:
        if ours["score"] + 10 * ours["contract"] >= rules.target:
            return True  # The last hand, and the limit is out of reach.
    theirs = [table.needs(side) for side in range(len(rules.sides)) if side != table.side]
    return any(0 < wanted <= left and left - wanted <= 1 for wanted in theirs)


def _winning(table: Outlook) -> tuple[int, str]:
    place = table.pack.winning_place(table.trick)
    return table.played_by[place], table.trick[place]


def _beaters(table: Outlook, legal: list[str]) -> list[str]:
    strength = table.pack.strength[table.pack.suit[table.trick[0]]]
    best = strength[_winning(table)[1]]
    return [card for card in legal if strength[card] > best]


def _holds_up(table: Outlook, card: str) -> bool:
    """Whether no opponent who is yet to play is likely to beat the card."""
    suit = table.pack.suit[card]
    led = table.pack.suit[table.trick[0]] if table.trick else suit
    for seat in table.after:
        if seat not in table.opponents or table.live_nil(seat):
            continue
        if table.may_ruff(seat, led) and (suit != "S" or table.above(card)):
            return False
        if suit == led and table.above(card) and led not in table.void[seat]:
            return False
    return True


def _cheapest(table: Outlook, legal: list[str]) -> str:
    """The card least likely to win a trick later. Shortening a suit opens the way to a ruff."""

    def worth(card: str) -> float:
        cards = table.held[table.pack.suit[card]]
        if table.is_spade(card):
            return 100 + table.pack.rank[card]
        guards_honour = 0 < table.above(cards[-1]) == len(cards) - 1 <= 2
        length = len(cards) if table.held["S"] else 0
        return 20 * (not table.above(card)) + 6 * guards_honour + length + table.pack.rank[card] / 3

    return min(legal, key=worth)


def _take(table: Outlook, legal: list[str]) -> str:
    if not table.trick:
        return max(legal, key=lambda card: _lead_value(table, card))
    seat, card = _winning(table)
    beaters = _beaters(table, legal)
    sure = [each for each in beaters if _holds_up(table, each)]
    partner_leads = seat == table.partner and not table.rules.is_nil(table.bids[seat])
    if not beaters or (partner_leads and _holds_up(table, card)):
        return _cheapest(table, legal)
    ruffing = table.is_spade(beaters[0]) and not table.is_spade(table.trick[0])
    if ruffing:
        return _cheapest(table, legal) if partner_leads and table.above(card) < 2 else beaters[0]
    if sure:
        return sure[0]
    if partner_leads and table.above(card) <= table.above(beaters[-1]) + 1:
        return legal[0]
    if table.partner in table.after and not table.live_nil(table.partner):
        return beaters[0] if table.above(beaters[0]) > 1 else legal[0]
    return next(each for each in beaters if table.above(each) == table.above(beaters[-1]))


def _lead_value(table: Outlook, card: str) -> float:
    suit = table.pack.suit[card]
    cards, low = table.held[suit], -table.pack.rank[card] / 10
    if suit == "S":
        plenty = len(cards) * (table.rules.players - 1) > len(table.out["S"])
        return (7 if plenty else 3) + low if not table.above(card) else -3 + low
    if any(table.may_ruff(seat, suit) for seat in table.opponents):
        return -2 + low
    if not table.above(card):
        return 10 + len(table.out[suit]) / 10 + low / 10
    if table.partner is not None and table.may_ruff(table.partner, suit):
        return 8 + low
    if len(cards) > 1 and card == cards[-1] and table.above(card) == table.above(cards[-2]) == 1:
        return 6
    wants_ruff = 4 - len(cards) if table.held["S"] and len(cards) <= 2 else 0
    gives_away_king = table.above(cards[-1]) == 1
    return 2 + wants_ruff - 2 * gives_away_king + low


def _duck(table: Outlook, legal: list[str]) -> str:
    """Loses the trick if it can, with the card that would be most trouble later."""
    if not table.trick:
        return min(legal, key=lambda c: (not table.above(c), table.below(c), -table.above(c)))
    beaters = _beaters(table, legal)
    losers = [card for card in legal if card not in beaters]
    partner_wins = _winning(table)[0] == table.partner and not table.after
    if partner_wins and beaters and not table.live_nil(table.seat):
        return beaters[-1]
    if not losers:
        return legal[0] if table.after else legal[-1]

    def trouble(card: str) -> float:
        guards = table.held[table.pack.suit[card]].index(card)
        exposure = table.below(card) / (len(table.out[table.pack.suit[card]]) or 1)
        return 2 * table.is_spade(card) + exposure - 0.12 * guards

    if len({table.pack.suit[card] for card in losers}) == 1:
        return losers[-1]
    return max(losers, key=trouble)


def _cover(table: Outlook, legal: list[str], pressed: bool) -> str | None:
    """Keeps the partner's nil safe. None leaves the choice to the contract."""
    if not table.trick:
        voids = table.void[table.partner or 0] - {"S"}
        if sure := [card for card in legal if _holds_up(table, card) and not table.above(card)]:
            return min(sure, key=table.is_spade)
        if safe := [card for card in legal if table.pack.suit[card] in voids]:
            return safe[0]
        return min(legal, key=lambda card: (table.above(card), table.is_spade(card)))
    seat, card = _winning(table)
    beaters = _beaters(table, legal)
    if not beaters:
        return _cheapest(table, legal)
    if seat == table.partner:
        return beaters[0]
    if table.partner in table.after:
        led = table.pack.suit[table.trick[0]]
        at_risk = table.pack.suit[card] == led and led not in table.void[table.partner]
        if at_risk and table.above(card) > 1:
            if table.pack.suit[beaters[0]] != led:
                return beaters[0]
            return next(c for c in beaters if table.above(c) == table.above(beaters[-1]))
    # The nil is safe on this trick, so high cards are kept for the next unless they are needed.
    return None if pressed or table.needs(table.side) > 0 else _cheapest(table, legal)


def _attack(table: Outlook, legal: list[str], nil: int, pressed: bool) -> str | None:
    """Tries to make an opponent's nil take a trick. None leaves the choice to the contract."""
    if table.trick and _winning(table)[0] == nil:
        last_chance = table.needs(table.side) == len(table.cards)
        covered = table.rules.partner_of(nil) in table.after
        ducks = len(_beaters(table, legal)) < len(legal)
        return (
            _duck(table, legal) if ducks and not last_chance and not (pressed and covered) else None
        )
    if pressed:
        return None
    if not table.trick:
        open_suits = [card for card in legal if table.pack.suit[card] not in table.void[nil]]
        return _duck(table, open_suits) if open_suits else None
    led = table.pack.suit[table.trick[0]]
    winner = _winning(table)[1]
    exposed = table.pack.suit[winner] == led and table.below(winner) <= 2
    if nil in table.after and led not in table.void[nil] and exposed:
        return _duck(table, legal)
    return None
