"""What the referee does unasked: deal, award tricks, score, and end the game."""

from collections.abc import Callable, Sequence

from overtrick.rules import events
from overtrick.rules.cards import bits, names
from overtrick.rules.ending import ending
from overtrick.rules.game import Game, Status
from overtrick.rules.options import Rules
from overtrick.rules.scoring import score_hand
from overtrick.rules.setup import deal_from
from overtrick.rules.turns import to_act, trick_winner

Shuffler = Callable[[int], Sequence[str]]
"""Gives the shuffled deck for a hand's number."""


def next_automatic_event(game: Game, shuffler: Shuffler) -> events.Event | None:
    """The event that must come next, or None when the game waits for somebody."""
    hand = game.hand
    if game.status is not Status.ACTIVE:
        return None
    if hand is None:
        return _deal(game, 1, game.setup.dealer, shuffler)
    for seat, withheld in enumerate(hand.withheld):
        if withheld and hand.blind[seat]:
            return events.CardsSeen(seat, tuple(names(hand.held[seat])))
    if to_act(hand) is not None:
        return None
    if hand.trick:
        return events.TrickWon(len(hand.winners) + 1, trick_winner(hand))
    if not game.scored:
        sides = score_hand(game.rules, hand.bids, hand.blind, hand.tricks, game.scores, game.bags)
        return events.HandScored(hand.number, sides)
    return ending(game.rules, hand.number, game.scores, hand.tricks) or _deal(
        game, hand.number + 1, game.rules.left_of(hand.dealer), shuffler
    )


def withheld_seats(rules: Rules, hand: int, totals: Sequence[int]) -> tuple[bool, ...]:
    """By seat, whether it is eligible for blind nil and so is dealt its cards face down."""
    if not rules.blind_nil or rules.bids_itself(hand):
        return (False,) * rules.players
    behind = [max(totals) - totals[rules.side_of(seat)] for seat in range(rules.players)]
    return tuple(deficit >= rules.blind_deficit for deficit in behind)


def _deal(game: Game, number: int, dealer: int, shuffler: Shuffler) -> events.HandDealt:
    script = game.setup.deals
    deal = script[number - 1] if number <= len(script) else deal_from(game.rules, shuffler(number))
    no_cards = ((),) * game.rules.players
    return events.HandDealt(
        hand=number,
        dealer=dealer,
        cards=tuple(tuple(names(bits(cards))) for cards in deal.cards or no_cards),
        stock=deal.stock or None,
        withheld=withheld_seats(game.rules, number, game.scores),
        turn=game.turn,
        scores=game.scores,
        bags=game.bags,
        bots=tuple(game.bots),
        entropy=tuple(game.entropy),
        banks_ms=None,
    )
