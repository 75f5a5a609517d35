"""Whether `standard` should bid nil with two players. It is tried against `standard` itself."""

import statistics
from collections import Counter
from functools import partial

from overtrick.bots.bidding import nil_chance
from overtrick.rules import Bid, Draw
from overtrick.rules.cards import names
from overtrick.rules.judging import legal
from tests.benchmarks.bots import knowledge, play_game, standard

HANDS = 2000


def on_its_weakest_hands(game):
    move = standard(game)
    return Bid(move.seat, 0) if isinstance(move, Bid) and move.tricks <= 3 else move


def after_drawing_for_it(game, least_chance):
    """It keeps low cards for as long as it holds no high spade."""
    seat = game.to_act
    may = legal(game, seat)
    if may.bids and nil_chance(knowledge(game, seat)) >= least_chance:
        return Bid(seat, 0)
    held = names(game.hand.held[seat])
    if may.draw and not any(card[1] == "S" and card[0] in "9TJQKA" for card in held):
        card = game.hand.stock[0]
        return Draw(seat, card[0] in ("234" if card[1] == "S" else "234567"))
    return standard(game)


TRIALS = {
    "Nil where it would bid 3 or less": on_its_weakest_hands,
    "Drawing for nil, and bidding it at 2%": partial(after_drawing_for_it, least_chance=0.02),
    "Drawing for nil, and bidding it at 20%": partial(after_drawing_for_it, least_chance=0.2),
}


def run(report):
    for name, player in TRIALS.items():
        tally = Counter()
        gains = [_gain(seed, player, tally) for seed in range(HANDS)]
        error = statistics.stdev(gains) / HANDS**0.5
        report(
            name,
            f"made {tally[player, 'nils made']} of {tally[player, 'nils']} in {HANDS} hands; "
            f"{statistics.mean(gains):+.1f} points a hand (standard error {error:.1f})",
        )


def _gain(seed, player, tally):
    """Over what `standard` gains in the same seat, from the same stock."""
    side = seed % 2
    margins = []
    for each in (player, standard):
        players = [standard, each] if side else [each, standard]
        scores = play_game(seed, players, tally, "two_player", {"max_hands": 1}).scores
        margins.append(scores[side] - scores[1 - side])
    return margins[0] - margins[1]
