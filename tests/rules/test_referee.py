"""The rules as a library, and what their refusals say."""

import random

import pytest

from overtrick.rules import Bid, Draw, IllegalMove, Look, Pass, Play, Referee
from overtrick.rules.cards import names
from overtrick.rules.judging import judge
from overtrick.rules.variants import VARIANTS
from tests.support.games import ONE_SUIT_EACH, Sitting, random_options, random_sitting


def in_order(deck):
    """Leaves each seat one suit."""


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_listed_move_is_accepted_under_any_options(variant):
    for seed in range(15):
        rng = random.Random(seed)
        referee = Referee(*random_options(rng, variant, max_hands=2), shuffle=rng.shuffle)
        while referee.to_act is not None:
            assert referee.winners is None
            move = rng.choice(referee.legal_moves())
            assert move.seat == referee.to_act
            referee.submit(move)
        assert (referee.legal_moves(), bool(referee.winners)) == ([], True)


def test_the_moves_that_are_listed():
    assert Referee("two_player", shuffle=in_order).legal_moves() == [Draw(0, True), Draw(0, False)]
    blind = Referee(rules={"blind_nil": True, "blind_nil_pass": 1}, shuffle=in_order)
    assert blind.legal_moves() == [Look(0), Bid(0, 0, blind=True)]
    blind.submit(Bid(0, 0, blind=True))
    for seat in (1, 2, 3):
        blind.submit(Look(seat))
        assert blind.legal_moves() == [Bid(seat, tricks) for tricks in range(14)]
        blind.submit(Bid(seat, 3))
    assert blind.cards(0) == ONE_SUIT_EACH["cards"][0]
    assert blind.legal_moves() == [Pass(0, (card,)) for card in blind.cards(0)]
    solo = Referee("solo", {"blind_bid_min": 13}, shuffle=in_order)
    assert solo.legal_moves() == [Look(0), Bid(0, 13, blind=True)]


@pytest.mark.parametrize(
    ("move", "error", "said"),
    [
        (Bid(4, 3), ValueError, "seat must be from 0 to 3"),
        (Bid(0, "3"), ValueError, "a bid is a whole number, not '3'"),
        (Play(0, "10H"), ValueError, "'10H' is not a card"),
        (Pass(0, ("AS", "X")), ValueError, "'X' is not a card"),
        (Bid(1, 3), IllegalMove, "It is seat 0's turn."),
        (Play(0, "2C"), IllegalMove, "cannot be made during the bidding."),
    ],
)
def test_a_bad_move_is_named(move, error, said):
    with pytest.raises(error, match=said):
        Referee(shuffle=in_order).submit(move)


@pytest.mark.parametrize(
    ("variant", "rules", "before", "may_bid"),
    [
        ("partnership", {}, [], "0 to 13"),
        ("partnership", {"max_contract": 1}, [], "0 or 1"),
        ("partnership", {"max_contract": 2}, [], "0 to 2"),
        ("suicide", {"min_contract": 4}, [], "0 or 4 to 13"),
        ("whiz", {}, [0, 0, 0], "0 or 13"),
        ("mirror", {}, [], "0"),
    ],
)
def test_a_refused_bid_says_what_may_be_bid(variant, rules, before, may_bid):
    game = Sitting(variant, rules=rules, deals=[ONE_SUIT_EACH]).bid(*before).game
    assert judge(game, Bid(game.to_act, 14)).detail.endswith(f"the seat may bid {may_bid}.")


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_turn_counts_moves_and_a_seat_remembers_the_cards_that_it_let_go(variant):
    for seed in range(10):
        table = random_sitting(seed, variant)
        while table.game.result is None:
            hand = table.game.hand
            turn = table.game.turn
            move = table.random_move()
            let_go = set(names(hand.let_go[move.seat]))
            if isinstance(move, Draw) and not move.keep:
                let_go.add(hand.stock[0])
            let_go.update(move.cards if isinstance(move, Pass) else ())
            written = table.do(move)
            played_out = sum(event["type"] == "card_played" for event in written[1:])
            assert table.game.turn == turn + (not isinstance(move, Look)) + played_out
            assert set(names(hand.let_go[move.seat])) == let_go
