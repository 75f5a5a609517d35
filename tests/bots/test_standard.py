from collections import Counter

import pytest

from overtrick.rules import Bid, Look, Play
from overtrick.rules.variants import VARIANTS
from tests.benchmarks.bots import match, play_game, standard
from tests.support.games import Sitting, deal, random_sitting, suit


@pytest.mark.parametrize("variant", VARIANTS)
def test_its_moves_are_legal_under_any_options(variant):
    for seed in range(25):
        table = random_sitting(seed, variant)
        while table.game.result is None:
            table.do(standard(table.game), "bot")


@pytest.mark.parametrize("variant", ["partnership", "solo", "two_player", "three_player", "whiz"])
def test_it_makes_most_of_its_contracts(variant):
    tally, sides = Counter(), len(Sitting(variant).game.rules.sides)
    for seed in range(8):
        play_game(seed, [standard] * sides, tally, variant)
    kinds = ("plain", "covering", "attacking")
    sets, hands = (sum(tally[standard, kind, *key] for kind in kinds) for key in (["set"], []))
    assert sets / hands < 0.25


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
