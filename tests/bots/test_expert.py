import pytest

from overtrick.bots.expert import choices, departure
from overtrick.rules.judging import legal
from tests.benchmarks.blunders import BLUNDERS
from tests.benchmarks.bots import expert, match, position_of, standard
from tests.support.games import Sitting, deal

NO_HEARTS = "2S 3S 9S 2C 3C 4C 5C KC 2D 3D 4D 5D 6D"
NO_HEARTS_EITHER = "4S 5S 6S 7S 8S 6C 7C 8C 9C 7D 8D 9D TD"


def searched(table):
    game = table.game
    return set(choices(position_of(game), legal(game, game.to_act), standard(game)))


@pytest.mark.parametrize(
    ("hands", "bids", "plays", "cards"),
    [
        (("2H", "AH", "3H", NO_HEARTS), (3, 3, 3, 3), "2H AH 3H", "2C 2D"),
        (("2H", "3H", NO_HEARTS_EITHER, NO_HEARTS), (3, 3, 3, 3), "2H 3H 8S", "2C 2D 9S"),
        (("2H", "9H", "3H", NO_HEARTS), (3, 0, 3, 3), "2H 9H 3H", "2S 3S 9S"),
        (("AH", "2H 3H 4H 5H 9H KH", "6H 7H 8H", "TH JH QH"), (3, 0, 3, 3), "AH", "KH"),
        (("AH", "2H 3H 4H 5H 9H KH", "6H 7H 8H", "TH JH QH"), (3, 3, 3, 3), "AH", "2H"),
    ],
)
def test_it_does_not_search_a_card_that_is_plainly_wasted(hands, bids, plays, cards):
    table = Sitting(deals=[deal(*hands)]).bid(*bids).play(plays)
    assert searched(table) == set(cards.split())


def test_between_equal_cards_it_keeps_standards():
    for seed in range(6):
        table = Sitting(seed=seed, deals=[deal("9H 8H 7H")], dealer=3).bid(3, 3, 3, 3)
        for among in (["9H", "8H"], ["8H", "9H"]):
            assert departure(position_of(table.game), among, 40 + seed).place == 0


@pytest.mark.slow
def test_it_beats_standard_without_looking_foolish():
    def hurried(game):
        return expert(game, deals=40)

    wins, tally = match(40, one=hurried, other=standard)
    assert wins >= 27
    for blunder in BLUNDERS:
        assert tally[hurried, blunder] <= 0.05 * tally[hurried, blunder, "chances"], blunder
    assert tally[hurried, BLUNDERS[0], "chances"] > 20
