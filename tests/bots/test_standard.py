import json
from collections import Counter

import pytest

from overtrick.bots.registry import STAND_IN
from overtrick.rules import Bid, Look, Play, Redeal
from overtrick.rules.variants import VARIANTS
from tests.benchmarks.bots import match, play_game, standard
from tests.support.games import DATA, Sitting, deal, random_sitting, suit


@pytest.mark.parametrize("variant", VARIANTS)
def test_its_moves_are_legal_under_any_options(variant):
    for seed in range(25):
        table = random_sitting(seed, variant)
        while table.game.result is None:
            table.do(standard(table.game), "bot")


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["partnership", "solo", "two_player", "three_player", "whiz"])
def test_it_makes_most_of_its_contracts(variant):
    tally, sides = Counter(), len(Sitting(variant).game.rules.sides)
    for seed in range(8):
        play_game(seed, [standard] * sides, tally, variant)
    kinds = ("plain", "covering", "attacking")
    sets, hands = (sum(tally[standard, kind, *key] for kind in kinds) for key in (["set"], []))
    assert sets / hands < 0.25


@pytest.mark.slow
def test_it_beats_the_baseline():
    wins, _ = match(100)
    assert wins >= 80


def test_it_bids_from_its_cards():
    strong = Sitting(deals=[deal("AS KS QS JS 9S AH KH AD")])
    weak = Sitting(deals=[deal("2C 3C 4C 6C 2D 3D 5D 7D 2H 3H 4H 7H 2S")])
    assert standard(strong.game).tricks >= 7
    assert standard(weak.game) == Bid(0, 0)


def test_it_bids_blind_only_when_the_game_is_nearly_lost():
    rules = {"blind_nil": True}
    assert standard(Sitting(rules=rules).game) == Look(0)
    assert standard(Sitting(rules=rules, scores=[200, 460]).game) == Bid(0, 0, blind=True)


def test_it_overtakes_its_partners_nil():
    table = Sitting(deals=[deal("9H", "2H", "3H TH AH", "4H")]).bid(0, 4, 4, 4).play("9H 2H")
    assert standard(table.game).card in ("TH", "AH")


def test_it_stays_under_an_opponents_nil():
    table = Sitting(deals=[deal("9H", "2H", "3H", "8H AH")]).bid(0, 4, 4, 4).play("9H 2H 3H")
    assert standard(table.game) == Play(3, "8H")


@pytest.mark.parametrize(("rules", "card"), [({}, "3H"), ({"bag_limit": None}, "AH")])
def test_with_its_contract_made_it_ducks_only_where_bags_cost(rules, card):
    dealt = deal("AD KD 9H", "2D 3D 3H AH", "4D 5D 4H", "QD JD 5H")
    table = Sitting("solo", rules=rules, dealer=0, deals=[dealt])
    table.bid(1, 1, 1, 1)
    table.game.hand.tricks[1] = 1
    table.game.hand.dealer = 1
    table.play("4H 5H 9H")
    assert standard(table.game).card == card


def test_it_takes_the_trick_that_its_contract_needs():
    table = Sitting(deals=[deal("9H", "2H", "3H", " ".join(suit("H")[-2:]) + " 4H")])
    assert standard(table.bid(4, 4, 4, 4).play("9H 2H 3H").game) == Play(3, "KH")


@pytest.mark.parametrize(
    ("name", "bids"), [("last-bid-concedes", [4, 5]), ("no-nil-despite-a-pass", [0])]
)
def test_bids_that_a_partner_would_expect(name, bids):
    position = json.loads((DATA / f"{name}.json").read_text())
    table = Sitting(**position["create"]).bid(
        *(each["body"]["tricks"] for each in position["then"])
    )
    assert standard(table.game).tricks in bids
    if bids == [0]:
        assert "AS" in standard(table.bid(0, 3).game).cards


@pytest.mark.parametrize(("scores", "card"), [([0, 0], "3H"), ([470, 300], "AH")])
def test_with_its_contract_made_it_fights_opponents_who_are_going_out(scores, card):
    dealt = deal("4H", "3H AH", "9H", "5H")
    table = Sitting(scores=scores, dealer=1, deals=[dealt]).bid(2, 1, 2, 1)
    table.game.hand.tricks[1] = 2
    assert standard(table.play("9H 5H 4H").game).card == card


def test_it_does_not_leave_its_nil_partner_a_low_card_to_go_over():
    dealt = deal("9H", "2H TH JH KH AH", "3H", "QH")
    table = Sitting(deals=[dealt]).bid(4, 4, 4, 0).play("9H")
    assert standard(table.game).card in ("KH", "AH")


def test_its_contract_adds_its_own_tricks_to_the_hint():
    hands = [deal("", "", "AS KS QS JS 9S AH KH AD")] * 2
    bids = [standard(Sitting(rules={"bid_by": "side"}, deals=hands).bid(n, 3).game) for n in (0, 3)]
    assert bids[1].tricks - bids[0].tricks == 3


def test_standing_in_it_never_redeals_or_bids_blind():
    for rules, own, careful in (
        ({"redeal": "no_spades", "zero_bid": "forbidden"}, Redeal(0), Bid(0, 1)),
        ({"bid_by": "side", "blind_bid_min": 6}, Bid(0, 6, blind=True), Look(0)),
    ):
        game = Sitting(rules=rules, scores=[200, 460], deals=[deal("2D 3D 4D 2H 3H 4H")]).game
        assert standard(game) == own
        assert STAND_IN.move(game) == careful
