import random

import pytest

from overtrick.rules import IllegalMove, InvalidSetup, Play, Referee
from overtrick.rules.setup import set_up
from overtrick.rules.variants import VARIANTS
from tests.support.games import ONE_SUIT_EACH, suit


@pytest.mark.parametrize(
    ("variant", "rules", "named"),
    [
        ("partnership", {"players": 3}, "partnerships players"),
        ("solo", {"bidding": "suicide"}, "bidding partnerships"),
        ("solo", {"nil_pass": 1}, "nil_pass partnerships"),
        ("whiz", {"min_contract": 1}, "min_contract bidding"),
        ("mirror", {"max_contract": 13}, "max_contract bidding"),
        ("mirror", {"blind_nil": True}, "blind_nil bidding"),
        ("two_player", {"blind_nil": True}, "blind_nil players"),
        ("whiz", {"zero_bid": "zero"}, "zero_bid bidding"),
        ("partnership", {"zero_bid": "forbidden", "blind_nil": True}, "zero_bid blind_nil"),
        ("partnership", {"min_contract": 5, "max_contract": 4}, "min_contract max_contract"),
        ("partnership", {"zero_bid": "forbidden", "max_contract": 1}, "zero_bid max_contract"),
        ("partnership", {"min_contract": 27}, "min_contract players"),
        ("suicide", {"min_contract": 14}, "min_contract bidding"),
        ("suicide", {"max_contract": 0}, "max_contract bidding"),
        ("partnership", {"target": 0}, "target"),
        ("partnership", {"floor": 0}, "floor"),
        ("partnership", {"max_hands": 501}, "max_hands"),
        ("partnership", {"nil_points": True}, "nil_points"),
        ("partnership", {"targett": 5}, "target"),
    ],
)
def test_bad_options_are_refused_by_name(variant, rules, named):
    with pytest.raises(InvalidSetup) as refused:
        set_up(variant, rules)
    assert all(name in str(refused.value) for name in named.split())


def test_an_option_without_effect_is_accepted():
    assert set_up(rules={"blind_nil_pass": 2, "blind_deficit": 50}).rules.blind_nil is False


@pytest.mark.parametrize(
    ("setup", "field"),
    [
        ({"scores": [500, 0]}, "scores"),
        ({"scores": [0, -200]}, "scores"),
        ({"scores": [0, 0, 0]}, "scores"),
        ({"bags": [10, 0]}, "bags"),
        ({"variant": "three_player", "dealer": 3}, "dealer"),
        ({"deals": [{"cards": [suit("C")] * 4}]}, "deals.0"),
        ({"deals": [{"cards": ONE_SUIT_EACH["cards"][:3]}]}, "deals.0"),
        ({"deals": [ONE_SUIT_EACH], "rules": {"deck": "jokers"}}, "deals.0"),
        ({"variant": "two_player", "deals": [ONE_SUIT_EACH]}, "deals.0"),
        ({"variant": "two_player", "deals": [{"stock": suit("C")}]}, "deals.0"),
    ],
)
def test_a_bad_start_is_refused(setup, field):
    with pytest.raises(InvalidSetup) as refused:
        set_up(**setup)
    assert refused.value.field == field


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_embedded_referee_plays_a_game(variant):
    rng = random.Random(1)
    referee = Referee(variant, {"max_hands": 2}, shuffle=rng.shuffle)
    with pytest.raises(IllegalMove) as refused:
        referee.submit(Play(0, "AS"))
    assert refused.value.code == "wrong-phase"
    while referee.to_act is not None:
        referee.submit(rng.choice(referee.legal_moves()))
    assert referee.scores[referee.winners[0]] == max(referee.scores)
