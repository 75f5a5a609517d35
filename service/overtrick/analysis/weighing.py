"""What the search makes of one move: its cost, and how well it suits cards that were unseen."""

import numpy as np

from overtrick.analysis.decisions import Decision
from overtrick.bots import expert
from overtrick.rules.cards import bits
from overtrick.search.bits import SPADES
from overtrick.search.engine import Array, card_bits, play_out, possible_deals, search
from overtrick.search.position import Choice

_DEALS = 32
_POINTS_OF_INDIFFERENCE = 6.0
_BIDS_WEIGHED = 3
_CLEAR_ERRORS = 2


class Weighing:
    def __init__(self, decision: Decision) -> None:
        self._decision = decision
        self._position = decision.position
        self._choices = _sensible(decision.choices)
        # One set of deals picks the likely choices and another prices them, or else the luck of the
        # sample would count as a player's loss, and as a pair's gain.
        self._picking = search(self._position, self._choices, _DEALS // 2, seed=1).points.mean(0)
        self._unseen = search(self._position, self._choices, _DEALS, seed=2).points.mean(0)

    def points_lost(self) -> float:
        return float(self._unseen[self._picking.argmax()] - self._unseen[0])

    def deals_revealing(self, seat: int) -> Array:
        revealed = self._position.revealing(seat, self._decision.held[seat])
        return possible_deals(revealed, _DEALS, seed=3)

    def gain_from(self, deals: Array) -> float:
        """How much more these deals add to the move than to the honest alternatives."""
        added = play_out(self._position, self._choices, deals).points.mean(0) - self._unseen
        return self._over_the_likely(added)

    def gain_from_opponents(self, partner: int) -> float:
        """How much more the opponents' cards add to the move, once the partner's are known.

        A card is judged by this trick alone. Over the whole hand, one who sees every card steers
        the play so that an honest partner's cards come out lucky too.
        """
        rules = self._position.rules
        deals = self.deals_revealing(partner)
        real = np.array([[card_bits(rules, cards) for cards in self._decision.held]])
        if not self._decision.trick:
            return self.gain_from(real) - self.gain_from(deals)
        luck = [
            self._takes_the_trick(str(card), real) - self._takes_the_trick(str(card), deals)
            for card in self._choices
        ]
        return self._over_the_likely(np.array(luck))

    def _takes_the_trick(self, card: str, deals: Array) -> float:
        """The share of the deals in which the side wins, if later seats play their best cards."""
        position = self._position
        rules = position.rules
        so_far = len(position.plays) % rules.players
        trick = [*position.plays[len(position.plays) - so_far :], (position.seat, card)]
        led = card_bits(rules, rules.pack.of_suit[rules.pack.suit[trick[0][1]]] & rules.pack.bits)
        cards = deals.copy()
        for seat, played in trick:
            cards[:, seat] = card_bits(rules, bits([played]))
        # Higher cards have higher bits and spades the highest, so the greatest set wins.
        winners = np.where(cards & led, cards & led, cards & SPADES).argmax(1)
        return float((winners % 2 == position.seat % 2).mean())

    def _over_the_likely(self, added: Array) -> float:
        likely = np.exp((self._picking - self._picking.max()) / _POINTS_OF_INDIFFERENCE)
        return float(added[0] - added @ likely / likely.sum())


def _sensible(choices: list[Choice]) -> list[Choice]:
    made = choices[0]
    if isinstance(made, str):
        return choices
    near = made or _BIDS_WEIGHED - 1
    return [bid for bid in choices if not bid or abs(int(bid) - near) <= _BIDS_WEIGHED]


def follows_the_expert(decision: Decision) -> bool | None:
    """None unless `expert` clearly departs from `standard`, whose moves many people would make."""
    choices = decision.experts_choices
    if len(choices) < 2:
        return None
    place, errors = expert.departure(decision.position, choices)
    return choices[place] == decision.choices[0] if errors > _CLEAR_ERRORS else None
