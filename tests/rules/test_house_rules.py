import itertools

import pytest

from overtrick.rules import Bid, Look, Pass, Play
from overtrick.rules.judging import Legal, legal
from overtrick.rules.turns import phase
from overtrick.rules.variants import resolve_rules
from tests.support.games import ONE_SUIT_EACH, Sitting, deal, suit


def test_a_seat_looks_or_bids_blind():
    table = Sitting(rules={"blind_nil": True})
    assert legal(table.game, 0) == Legal(look=True, blind_nil=True)
    assert legal(table.game, 1) == Legal(look=True)
    assert table.refusal(Bid(0, 0)) == table.refusal(Bid(0, 14)) == "must-look"
    table.do(Look(1))
    assert table.refusal(Look(1)) == "wrong-phase"
    assert [e["type"] for e in table.do(Bid(0, 0, blind=True))] == ["bid_made", "cards_seen"]
    assert table.refusal(Bid(1, 0, blind=True)) == "illegal-bid"
    assert table.game.turn == 1


def test_only_a_side_far_enough_behind_may_bid_blind():
    rules = {"blind_nil": True, "blind_deficit": 100}
    assert Sitting(rules=rules, scores=[100, 0]).game.hand.withheld == [False, True, False, True]
    assert Sitting(rules=rules, scores=[99, 0]).game.hand.withheld == [False] * 4


def test_blind_nil_is_barred_where_nil_is():
    table = Sitting("suicide", rules={"blind_nil": True})
    table.do(Bid(0, 0, blind=True))
    table.do(Bid(1, 0, blind=True))
    assert legal(table.game, 2) == Legal(look=True)
    assert table.refusal(Bid(2, 0, blind=True)) == "illegal-bid"


def test_nil_bidders_swap_with_their_partners_in_bidding_order():
    table = Sitting(rules={"nil_pass": 2}, dealer=0, deals=[ONE_SUIT_EACH]).bid(4, 4, 0, 0)
    assert (phase(table.game.hand), table.game.to_act) == ("passing", 3)
    assert table.refusal(Pass(3, ("AS",))) == table.refusal(Pass(3, ("AS", "AS"))) == "illegal-pass"
    assert table.refusal(Pass(3, ("AS", "AH"))) == "card-not-held"
    for seat, cards in ((3, "AS KS"), (1, "AS 2D"), (0, "AC KC"), (2, "2H 3H")):
        table.do(Pass(seat, tuple(cards.split())))
    assert set(table.held(3)) == {"2D", *suit("S")} - {"KS"}
    assert (phase(table.game.hand), table.game.to_act) == ("playing", 1)


def test_a_side_with_two_nils_does_not_pass():
    assert phase(Sitting(rules={"nil_pass": 2}).bid(0, 4, 0, 4).game.hand) == "playing"


def test_a_blind_nil_has_its_own_pass():
    table = Sitting(rules={"blind_nil": True, "nil_pass": 1, "blind_nil_pass": 3})
    table.do(Bid(0, 0, blind=True))
    for seat in (1, 2, 3):
        table.do(Look(seat))
    assert legal(table.bid(4, 4, 4).game, 0).pass_size == 3


def test_the_lowest_club_is_found_after_the_passing():
    rules = {"nil_pass": 1, "first_lead": "two_of_clubs"}
    table = Sitting(rules=rules, deals=[ONE_SUIT_EACH]).bid(0, 4, 4, 4)
    table.do(Pass(0, ("2C",)))
    table.do(Pass(2, ("2H",)))
    assert table.game.to_act == 2


@pytest.mark.parametrize(
    ("deck", "without", "trumps"),
    [("jokers", "2C 2D", "BJ LJ AS KS"), ("jokers_deuces", "2C 2H", "BJ LJ 2D 2S AS KS")],
)
def test_joker_decks(deck, without, trumps):
    pack = resolve_rules("partnership", {"deck": deck}).pack
    assert len(pack.cards) == 52
    assert not set(without.split()) & set(pack.cards)
    order = trumps.split()
    for higher, lower in itertools.pairwise(order):
        assert pack.winning_place([lower, higher]) == pack.winning_place(["AD", higher]) == 1


def test_the_two_of_diamonds_is_a_spade_for_every_purpose():
    rules, dealt = {"deck": "jokers_deuces"}, deal("3D BJ", "2D", deck="jokers_deuces")
    assert legal(Sitting("mirror", rules=rules, deals=[dealt]).bid(1).game, 1).bids == (1,)
    table = Sitting(rules=rules, deals=[dealt]).bid(3, 3, 3, 3)
    assert table.refusal(Play(0, "BJ")) == "spades-not-broken"
    assert table.play("3D").refusal(Play(1, "2D")) == "must-follow-suit"


@pytest.mark.parametrize(("deck", "left_out"), [("standard", "2C"), ("jokers", "3C")])
def test_three_players_hold_seventeen_without_the_lowest_club(deck, left_out):
    table = Sitting("three_player", rules={"deck": deck})
    held = [table.held(seat) for seat in range(3)]
    assert [len(cards) for cards in held] == [17, 17, 17]
    assert not any(left_out in cards for cards in held)


def test_no_trump_on_the_first_trick_unless_there_is_nothing_else():
    rules = {"trump_first_trick": False, "break_spades": False}
    dealt = deal(" ".join(suit("C")[1:]) + " 3S", "2S " + " ".join(suit("D")[1:]))
    table = Sitting(rules=rules, deals=[dealt]).bid(3, 3, 3, 3)
    assert table.refusal(Play(0, "3S")) == "no-trump-first-trick"
    assert table.play("AC").refusal(Play(1, "2S")) == "no-trump-first-trick"
    table = Sitting(rules=rules, deals=[ONE_SUIT_EACH]).bid(3, 3, 3, 3).play("2C 2D 2H")
    assert table.refusal(Play(3, "2S")) is None


def test_the_first_hand_bids_itself_and_the_second_does_not():
    rules = {"first_hand_bids_itself": True, "blind_nil": True}
    table = Sitting(rules=rules, deals=[ONE_SUIT_EACH])
    assert (phase(table.game.hand), any(table.game.hand.withheld)) == ("playing", False)
    table.finish_hand()
    assert (table.game.scores, table.game.bags) == ((0, 130), (0, 0))
    assert (phase(table.game.hand), all(table.game.hand.withheld)) == ("bidding", True)


def test_a_boston_wins_from_behind():
    table = Sitting(rules={"boston_wins": True}, scores=[400, 0], deals=[ONE_SUIT_EACH])
    result = table.bid(1, 1, 1, 1).finish_hand().game.result
    assert (result.reason, result.winners) == ("boston", (1,))
