"""Tells what a sheet's scores mean, by which reading of them the rules bear out."""

from collections.abc import Iterator

from overtrick.notation.history import History
from overtrick.rules.scoring import Standing, score_hand


def fits(history: History) -> bool:
    pairs = zip(history.hands, _totals(history), strict=False)
    return all(hand.totals in (None, totals) for hand, totals in pairs)


def add_up(history: History) -> History:
    """Turns each hand's points into running totals, as far as every hand has them."""
    running = list(history.scores)
    for hand in history.hands:
        for each in hand.adjustments if running else ():
            running[each.side] += each.points
        if hand.totals and running:
            running = list(map(sum, zip(running, hand.totals, strict=True)))
            hand.totals = running[:]
        elif hand.totals or hand.tricks_won:
            running, hand.totals = [], None
    return history


def _totals(history: History) -> Iterator[list[int]]:
    """After each hand, up to one whose tricks do not add up."""
    rules, standing = history.rules, Standing(history.scores, history.bags)
    for hand in history.hands:
        totals = list(standing.totals)
        for each in hand.adjustments:
            totals[each.side] += each.points
        standing = standing._replace(totals=totals)
        if hand.tricks_won:
            if sum(hand.tricks_won) != rules.tricks:
                return
            played = hand.dealer, hand.bids, hand.blind, hand.tricks_won
            standing = Standing.after(score_hand(rules, *played, standing))
        yield list(standing.totals)
