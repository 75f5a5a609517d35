from collections import Counter

import pytest

from overtrick.rules.variants import VARIANTS
from tests.benchmarks.blunders import BLUNDERS
from tests.benchmarks.bots import at_random, beginner, match, standard
from tests.support.games import Sitting, deal, random_sitting


@pytest.mark.parametrize("variant", VARIANTS)
def test_its_moves_are_legal_under_any_options(variant):
    for seed in range(12):
        table = random_sitting(seed, variant)
        while table.game.result is None:
            table.do(beginner(table.game), "bot")


@pytest.mark.slow
def test_it_loses_to_standard_without_looking_foolish_and_beats_random_moves():
    wins, tally = match(200, one=beginner, other=standard)
    assert 30 <= wins <= 60
    for blunder in BLUNDERS:
        assert tally[beginner, blunder] == 0 < tally[beginner, blunder, "chances"], blunder
    assert match(20, one=beginner, other=at_random)[0] == 20


def test_it_misjudges_some_bids_by_a_trick():
    tables = [Sitting(seed=seed).game for seed in range(100)]
    errors = Counter(beginner(game).tricks - standard(game).tricks for game in tables)
    assert min(errors[-1], errors[0], errors[1]) > 5


def test_it_forgets_that_an_ace_has_gone():
    dealt = deal("5H KH 4D 5D AC KC QC", "AH 2C 3C 4C", "3H 5C 6C 7C", "4H 8C 9C TC")
    table = Sitting(deals=[dealt]).bid(6, 1, 1, 1)
    table.play("5H AH 3H 4H 2C 5C 8C QC KC 3C 6C 9C AC 4C 7C TC")
    assert standard(table.game).card == "KH"
    assert beginner(table.game).card != "KH"


def test_it_takes_a_seat_on_a_server(api):
    game = api.new_game(rules={"max_hands": 1}, seats=[{"bot": "beginner"}] * 4)
    assert game.wait_for("game_ended")["data"]["reason"] == "max_hands"
