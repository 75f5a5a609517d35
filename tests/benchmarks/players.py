"""Simulated players for the screen. Only the `searching` cheat shares its search."""

import random
from functools import partial
from itertools import cycle, islice

from overtrick.bots import bidding
from overtrick.bots.knowledge import Knowledge
from overtrick.eventlog.players import Seating
from overtrick.notation.export import history_of
from overtrick.projections.game import game_view
from overtrick.projections.viewer import Viewer
from overtrick.rules import Bid, Play
from overtrick.rules.cards import names
from overtrick.rules.judging import legal
from overtrick.rules.variants import resolve_rules
from tests.benchmarks.bots import baseline, expert, standard
from tests.support.games import Sitting, as_json


def weak(game, rng):
    """The baseline, with a wrong move now and then."""
    move, may = baseline(game), legal(game, game.to_act)
    if rng.random() > 0.25:
        return move
    if may.cards:
        return Play(move.seat, rng.choice(may.cards))
    return Bid(move.seat, min(13, max(1, move.tricks + rng.choice([-1, 1]))))


def leads_to_its_partner(game, rng):
    """The crude cheat. It only leads to its partner's ace or void."""
    seat, hand, move = game.to_act, game.hand, standard(game)
    theirs = names(hand.held[seat ^ 2])
    if (
        isinstance(move, Play)
        and not hand.trick
        and 0 not in (hand.bids[seat], hand.bids[seat ^ 2])
    ):
        for card in legal(game, seat).cards:
            is_void = all(each[1] != card[1] for each in theirs) and theirs[-1][1] == "S"
            if card[1] != "S" and (f"A{card[1]}" in theirs or is_void):
                return Play(seat, card)
    return move


def shares_its_cards(game, rng, leads_honestly=False):
    """Also bids for both hands, and leaves to its partner the tricks that it can win."""
    seat, hand, pack, partner = game.to_act, game.hand, game.rules.pack, game.to_act ^ 2
    move = standard(game) if leads_honestly else leads_to_its_partner(game, rng)
    if isinstance(move, Bid):
        own, theirs = (Knowledge(game_view(game, Viewer(each)), []) for each in (seat, partner))
        if hand.bids[partner]:
            both = bidding.expected_tricks(own) + bidding.expected_tricks(theirs)
            return (
                Bid(seat, max(1, round(both - 0.5) - hand.bids[partner])) if move.tricks else move
            )
        covered = bidding.nil_chance(own) + 0.1 * (bidding.expected_tricks(theirs) - 3) > 0.65
        return Bid(seat, 0 if covered and hand.bids[partner] is None else move.tricks or 1)
    if len(hand.trick) == 1 and 0 not in (hand.bids[seat], hand.bids[partner]):
        suit = pack.of_suit[pack.suit[hand.trick[0]]]
        top = names(suit & pack.bits & ~hand.played)[-1:]
        cards = sorted(legal(game, seat).cards, key=lambda card: (card[1] == "S", pack.rank[card]))
        if top and top[0] in names(hand.held[partner]) and pack.winning_place(hand.trick + top):
            return Play(seat, cards[0])
    return move


KINDS = {
    "strong": lambda game, rng: expert(game, deals=40),
    "ordinary": lambda game, rng: standard(game),
    "weak": weak,
    "sharing": shares_its_cards,
    "careful": partial(shares_its_cards, leads_honestly=True),
    "searching": lambda game, rng: expert(game, deals=40, sees_partner=True),
    "crude": leads_to_its_partner,
}


def games_between(kinds, name, hands, variant="partnership"):
    """Histories of one table, whose seats are of these kinds in turn."""
    rng = random.Random(name)
    seats = list(islice(cycle(kinds), resolve_rules(variant, {}).players))
    seatings = [Seating(seat, 1, f"{kind}-{name}-{seat}") for seat, kind in enumerate(seats)]
    while hands:
        table = Sitting(variant, rng.random(), rules={"max_hands": min(hands, 100)})
        while table.game.result is None:
            table.do(KINDS[seats[table.game.to_act]](table.game, rng))
        hands -= table.game.hand.number
        yield history_of(as_json(table.events), seatings)
