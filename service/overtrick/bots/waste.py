"""Cards that a partner would wince at. The search rates them too highly now and then."""

from collections.abc import Sequence

from overtrick.rules.cards import Deck
from overtrick.rules.scoring import contracts, tricks_counted
from overtrick.search.position import Position


def without_waste(position: Position, legal: Sequence[str]) -> Sequence[str]:
    rules = position.rules
    pack = rules.pack
    so_far = len(position.plays) % rules.players
    if not so_far:
        return legal
    trick = position.plays[-so_far:]
    cards = [card for _, card in trick]
    winner, best = trick[pack.winning_place(cards)]
    strength = pack.strength[pack.suit[cards[0]]]
    by_rank = sorted(legal, key=pack.rank.__getitem__)
    beaters = [card for card in by_rank if strength[card] > strength[best]]
    losers = [card for card in by_rank if card not in beaters]
    if _is_live_nil(position, position.seat):
        return _first_of_each_suit(pack, losers[::-1]) or legal
    partner = rules.partner_of(position.seat)
    covers = partner is not None and _is_live_nil(position, partner)
    if covers and winner == partner:
        return beaters or _first_of_each_suit(pack, losers)
    if not covers and not _is_short(position):
        return legal
    # Against a nil, it pays to be rid of high cards, so as to lead low ones later.
    attacks = not covers and any(_is_live_nil(position, seat) for seat in range(rules.players))
    is_last = so_far == rules.players - 1
    if not attacks:
        losers = _first_of_each_suit(pack, losers)
        beaters = beaters[:1] if is_last else beaters
    is_won = winner == partner and (is_last or best[0] == "A")
    plain = [card for card in losers if pack.suit[card] != "S"]
    if is_won and plain and not rules.is_nil(position.bids[winner]):
        beaters = [card for card in beaters if pack.suit[card] != "S"]
    return [*(plain or losers), *beaters]


def _first_of_each_suit(pack: Deck, cards: list[str]) -> list[str]:
    return list({pack.suit[card]: card for card in reversed(cards)}.values())


def _is_live_nil(position: Position, seat: int) -> bool:
    return position.rules.is_nil(position.bids[seat]) and not position.won[seat]


def _is_short(position: Position) -> bool:
    """Once a side has its contract, throwing a spade away may save it a bag."""
    rules = position.rules
    side = rules.side_of(position.seat)
    contract = contracts(rules, position.dealer, position.bids)[side]
    return contract is None or tricks_counted(rules, position.bids, position.won)[side] < contract
