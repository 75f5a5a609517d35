import pytest

from overtrick.rules.ending import ending, forfeit
from overtrick.rules.scoring import Standing, score_hand
from overtrick.rules.variants import resolve_rules


def side_zero(bags, bids, tricks, total=0, blind=False, **options):
    rules = resolve_rules("partnership", options)
    by_seat = [tricks[0], 13 - sum(tricks), tricks[1], 0]
    bids = [bids[0], 1, bids[1], 1]
    return score_hand(
        rules, 3, bids, [blind, False, False, False], by_seat, Standing([total, 0], [bags, 0])
    )[0]


@pytest.mark.parametrize(
    ("bags", "bids", "tricks", "options", "points", "bags_after"),
    [
        # The worked table of docs/rules.md.
        (0, (4, 3), (5, 4), {}, 72, 2),
        (0, (7, 6), (6, 5), {}, -130, 0),
        (7, (2, 3), (5, 4), {}, -46, 1),
        (7, (2, 3), (5, 4), {"bag_overflow": "reset"}, -46, 0),
        (9, (1, 1), (7, 6), {}, -169, 0),
        (0, (0, 6), (0, 6), {}, 160, 0),
        (0, (0, 4), (2, 5), {}, -57, 3),
        (0, (0, 4), (2, 5), {"failed_nil_tricks": "ignored"}, -59, 1),
        (0, (0, 2), (1, 1), {}, -120, 0),
        (0, (0, 4), (3, 3), {}, -140, 2),
        (0, (0, 2), (1, 1), {"failed_nil_tricks": "bags"}, -120, 1),
        (0, (0, 2), (1, 1), {"failed_nil_tricks": "contract"}, -80, 0),
        (0, (0, 0), (0, 1), {}, 1, 1),
        # Exactly at the limit, and one short of it.
        (8, (2, 2), (3, 3), {}, -58, 0),
        (8, (2, 2), (3, 2), {}, 41, 9),
        (9, (1, 1), (7, 6), {"bag_overflow": "reset"}, -69, 0),
        (9, (1, 1), (7, 6), {"bag_limit": None}, 31, 20),
        (4, (2, 2), (3, 3), {"bag_limit": 5, "bag_penalty": 50, "bag_points": -10}, -30, 1),
        (9, (0, 4), (3, 3), {}, -240, 1),
        (0, (0, 4), (0, 4), {"nil_points": 50}, 90, 0),
        # House options.
        (0, (5, 5), (6, 5), {"ten_for_200": True}, 201, 1),
        (0, (5, 4), (6, 5), {"ten_for_200": True}, 92, 2),
        (0, (5, 5), (5, 4), {"ten_for_200": True}, -100, 0),
        (0, (5, 5), (5, 4), {"set_scoring": "zero"}, 0, 0),
        (0, (0, 4), (2, 2), {"zero_bid": "zero"}, 40, 0),
        (0, (0, 4), (0, 4), {"blind_nil": True, "blind": True}, 240, 0),
        (0, (0, 4), (1, 4), {"blind_nil": True, "blind": True, "blind_nil_points": 150}, -109, 1),
        (3, (None, None), (5, 6), {"first_hand_bids_itself": True}, 110, 3),
    ],
)
def test_a_side_scores(bags, bids, tricks, options, points, bags_after):
    score = side_zero(bags, bids, tricks, **options)
    assert (score.points, score.bags) == (points, bags_after)
    assert sum(line.points for line in score.lines) == points


def test_two_penalties_in_one_hand_are_each_explained():
    lines = side_zero(9, (1, 1), (7, 6)).lines
    assert [(line.rule, line.points) for line in lines] == [
        ("contract", 20),
        ("bags", 11),
        ("bag_penalty", -100),
        ("bag_penalty", -100),
    ]


def test_bags_on_a_negative_score_are_not_its_last_digit():
    score = side_zero(1, (2, 2), (3, 3), total=-139)
    assert (score.total, score.bags) == (-97, 3)


@pytest.mark.parametrize(
    ("variant", "hand", "totals", "expected"),
    [
        ("partnership", 5, (499, -199), None),
        ("partnership", 5, (500, 0), ("target", (0,))),
        ("partnership", 5, (510, 520), ("target", (1,))),
        ("partnership", 5, (510, 510), None),
        ("partnership", 5, (-200, -100), ("floor", (1,))),
        ("partnership", 5, (-260, -260), None),
        ("partnership", 5, (500, -300), ("target", (0,))),
        ("partnership", 100, (10, 20), ("max_hands", (1,))),
        ("partnership", 100, (510, 20), ("target", (0,))),
        ("partnership", 100, (510, 510), ("max_hands", (0, 1))),
        ("solo", 5, (-900, 0, 1, 2), None),
        ("solo", 5, (520, 520, 510, 0), None),
        ("three_player", 100, (7, 3, 7), ("max_hands", (0, 2))),
    ],
)
def test_the_end(variant, hand, totals, expected):
    rules = resolve_rules(variant, {})
    end = ending(rules, hand, Standing(totals, ()), [3] * rules.players)
    assert (end and (end.reason, end.winners)) == expected


def test_boston_comes_before_the_target():
    rules = resolve_rules("partnership", {"boston_wins": True})
    end = ending(rules, 3, Standing((600, 10), ()), [0, 12, 0, 1])
    assert (end.reason, end.winners) == ("boston", (1,))
    assert ending(rules, 3, Standing((100, 10), ()), [1, 12, 0, 0]) is None


def test_a_forfeit_goes_to_the_highest_of_the_other_sides():
    rules = resolve_rules("solo", {})
    assert forfeit(rules, 0, Standing((400, 50, 90, 90), ())).winners == (2, 3)
