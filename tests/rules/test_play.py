import pytest

from overtrick.rules import Bid, Draw, Play
from overtrick.rules.judging import judge, legal
from tests.support.games import ONE_SUIT_EACH, Sitting, deal, suit


def playing(*seats, **rules):
    dealt = deal(*seats, deck=rules.get("deck", "standard"))
    return Sitting(rules=rules, deals=[dealt]).bid(3, 3, 3, 3)


def test_a_seat_follows_suit_if_it_can():
    table = playing("2H", "3H AS").play("2H")
    assert table.refusal(Play(1, "AS")) == "must-follow-suit"
    assert legal(table.game, 1).cards == ("3H",)


def test_refusals_come_in_their_order():
    table = Sitting(deals=[ONE_SUIT_EACH])
    assert judge(table.game, Play(1, "AS"), turn=9).code == "stale-turn"
    assert table.refusal(Play(1, "AS")) == "wrong-phase"
    table.bid(1, 1, 1, 1)
    assert table.refusal(Play(1, "AS")) == "not-your-turn"
    assert table.refusal(Play(0, "AS")) == "card-not-held"
    assert table.refusal(Play(0, "BJ")) == "card-not-held"
    assert judge(Sitting(start=False).game, Bid(1, 99), turn=9).code == "game-not-active"


def test_a_spade_is_not_led_until_one_is_played():
    table = playing("AC AS", "2S " + " ".join(suit("D")[1:]), "2C", "3C")
    assert table.refusal(Play(0, "AS")) == "spades-not-broken"
    table.play("AC 2S 2C 3C")
    assert table.game.to_act == 1
    assert table.game.hand.spades_broken
    assert playing("AS", break_spades=False).refusal(Play(0, "AS")) is None


def test_a_leader_with_only_spades_leads_one_and_that_breaks_them():
    table = Sitting(dealer=2, deals=[ONE_SUIT_EACH]).bid(13, 1, 1, 1).play("2S")
    assert table.game.hand.spades_broken


@pytest.mark.parametrize("dealer", range(4))
def test_the_winner_is_counted_from_the_leader(dealer):
    table = Sitting(dealer=dealer, deals=[deal("2H", "3H", "AH", "4H")]).bid(3, 3, 3, 3)
    for _ in range(4):
        table.play(["2H", "3H", "AH", "4H"][table.game.to_act])
    assert table.events[-1]["data"] == {"trick": 1, "winner": 2}
    assert table.game.to_act == 2


def test_a_higher_card_of_another_suit_does_not_win():
    table = Sitting(deals=[deal(" ".join(suit("C")), "", "", "AH KH")]).bid(1, 1, 1, 1)
    assert table.play("2C AD QH AH").game.to_act == 0


def test_the_lowest_club_opens():
    table = playing("", "", "2C 3C", first_lead="two_of_clubs")
    assert table.game.to_act == 2
    assert table.refusal(Play(2, "3C")) == "must-lead-club"


def test_two_players_with_no_club_lead_from_the_left_of_the_dealer():
    kept, lost = suit("H") + suit("D"), suit("C") + suit("S")
    stock = [card for pair in zip(kept, lost, strict=True) for card in pair]
    table = Sitting("two_player", rules={"first_lead": "two_of_clubs"}, deals=[{"stock": stock}])
    for _ in range(26):
        table.do(Draw(table.game.to_act, keep=True))
    assert len(legal(table.bid(1, 1).game, 0).cards) == 13


def test_a_draw_takes_the_top_card_or_the_next():
    stock = suit("C") + suit("D") + suit("H") + suit("S")
    table = Sitting("two_player", deals=[{"stock": stock}])
    table.do(Draw(0, keep=True))
    table.do(Draw(1, keep=False))
    assert (table.held(0), table.held(1)) == (["2C"], ["5C"])


@pytest.mark.parametrize(
    ("variant", "rules", "before", "bids"),
    [
        ("partnership", {}, (), range(14)),
        ("three_player", {}, (), range(18)),
        ("whiz", {}, (), (0, 2)),
        ("mirror", {}, (), (2,)),
        ("mirror", {}, (2,), (0,)),
        ("suicide", {}, (4, 0), (0,)),
        ("suicide", {}, (0, 0), range(1, 14)),
        ("suicide", {"min_contract": 12}, (), (0, 12, 13)),
        ("partnership", {"min_contract": 4}, (0, 1), range(4, 14)),
        ("partnership", {"min_contract": 20}, (), range(7, 14)),
        ("partnership", {"max_contract": 13}, (13, 1), (0,)),
        ("partnership", {"max_contract": 13, "zero_bid": "forbidden"}, (), range(1, 13)),
        ("solo", {"min_contract": 12}, (), (0, 12, 13)),
        ("solo", {"min_contract": 12, "zero_bid": "zero"}, (), (12, 13)),
    ],
)
def test_legal_bids(variant, rules, before, bids):
    deals = [] if variant == "three_player" else [deal("2S 3S")]
    game = Sitting(variant, rules=rules, deals=deals).bid(*before).game
    assert legal(game, game.to_act).bids == tuple(bids)


def test_a_game_ends_though_everyone_bids_thirteen_for_ever():
    table = Sitting(rules={"max_hands": 12})
    while table.game.result is None:
        table.bid(13, 13, 13, 13).finish_hand()
    result = table.game.result
    assert (result.reason, result.winners, result.scores) == ("max_hands", (0, 1), (-3120, -3120))


def test_the_deal_moves_left():
    table = Sitting(dealer=3).bid(3, 3, 3, 3).finish_hand()
    assert (table.game.hand.dealer, table.game.to_act) == (0, 1)
