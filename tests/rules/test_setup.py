import pytest

from overtrick.rules import InvalidSetup
from overtrick.rules.setup import set_up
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


TWO_ACES = {"cards": [["AS", *suit("C")[1:]], *ONE_SUIT_EACH["cards"][1:]]}


@pytest.mark.parametrize(
    ("setup", "field", "said"),
    [
        ({"variant": "hearts"}, "variant", "three_player, not 'hearts'"),
        ({"rules": {"targett": 5}}, "rules.targett", "'targett'. Did you mean target?"),
        ({"rules": {"claims": 1}}, "rules.claims", "claims must be true or false."),
        ({"rules": {"floor": 0}}, "rules.floor", "from -1000000 to -1, or null."),
        ({"rules": {"bid_by": "team"}}, "rules.bid_by", "one of seat, side."),
        ({"rules": {"left_out": ["2C", "2C"]}}, "rules.left_out", "different cards among 2C, "),
        ({"rules": {"players": 3}}, "rules.partnerships", "true cannot be combined with players"),
        ({"rules": {"top_trumps": ["BJ"]}}, "rules.left_out", "deuce for each joker."),
        ({"scores": [500, 0]}, "scores", "above the floor (-200) and below the target (500)."),
        ({"scores": [0, -200]}, "scores", "above the floor"),
        ({"variant": "solo", "scores": [500, 0, 0, 0]}, "scores", "must be below the target"),
        ({"scores": [0, 0, 0]}, "scores", "scores needs one number for each of the 2 sides."),
        ({"bags": [10, 0]}, "bags", "bags must be whole numbers from 0 to 9."),
        ({"rules": {"max_sets": 2}, "sets": [0, 2]}, "sets", "from 0 to 1."),
        ({"variant": "three_player", "dealer": 3}, "dealer", "dealer must be from 0 to 2"),
        ({"deals": [ONE_SUIT_EACH, TWO_ACES]}, "deals.1", "hand 2 is wrong: AS is dealt 2 times."),
        ({"deals": [{"cards": ONE_SUIT_EACH["cards"][:3]}]}, "deals.0", "for 3 seats, not 4."),
        ({"deals": [{"cards": [["AS"]] * 4}]}, "deals.0", "seat 0 has 1 card, not 13."),
        ({"deals": [ONE_SUIT_EACH], "rules": {"deck": "jokers"}}, "deals.0", "2C is not in"),
        ({"variant": "two_player", "deals": [ONE_SUIT_EACH]}, "deals.0", "gives stock alone"),
        ({"variant": "two_player", "deals": [{"stock": suit("C")}]}, "deals.0", "13 cards, not 52"),
    ],
)
def test_a_bad_start_is_refused_with_its_cause(setup, field, said):
    with pytest.raises(InvalidSetup) as refused:
        set_up(**setup)
    assert refused.value.field == field
    assert said in str(refused.value)
