import pytest

from tests.support.games import DATA
from tests.support.histories import findings, read_all, verdict

STANDARD, JOKERS = ((DATA / f"{name}.ptn").read_text() for name in ("standard", "jokers"))


def with_options(options):
    return STANDARD.replace(r"{\"failBidScoring\":1}", options)


@pytest.mark.parametrize(
    ("text", "tricks", "deck"),
    [
        (STANDARD, [2, 2, 3, 6], "standard"),
        (JOKERS, [5, 3, 3, 2], "jokers"),
    ],
)
def test_the_samples_are_legal(text, tricks, deck):
    judged = verdict(text)
    assert (judged["valid"], judged["hands"][0]["tricks"], judged["notes"]) == (True, tricks, [])
    assert read_all(text)[0].rules.deck == deck


def test_the_missing_deuces_tell_the_deck():
    deuces = JOKERS.replace("A.Q5432.Q9643.7.L", "A.Q543.Q96432.7.L").replace("H2", "D2")
    assert read_all(deuces)[0].rules.deck == "jokers_deuces"


def test_columns_are_seats_whichever_comes_first():
    head, rows = STANDARD.split('[Play "W"]\n')
    turned = "".join(
        " ".join([*row.split()[1:], row.split()[0]]) + "\n" for row in rows.splitlines()
    )
    assert verdict(f'{head}[Play "N"]\n{turned}') == verdict(STANDARD)


def test_a_set_scores_zero_unless_the_record_says_otherwise():
    assert verdict(STANDARD.replace("3 2 4 3", "3 2 4 4"))["totals"] == [-60, 71]
    assert verdict(with_options("{}").replace("3 2 4 3", "3 2 4 4"))["totals"] == [0, 71]


def test_options_are_read_escaped_or_not_and_unknown_ones_are_noted():
    text = with_options('{"minBid":6,"tenForTwoHundred":true,"variation":3}')
    assert findings(text) == [("illegal-bid", 1, None, 2)]
    assert verdict(text)["notes"] == ["The option 'variation' = 3 was not understood."]


def test_a_hand_with_an_auction_is_not_the_one_that_bids_itself():
    text = with_options('{"firstHandBidsItself":true}')
    assert (verdict(text)["valid"], verdict(text)["totals"]) == (True, [50, 71])
    assert verdict(text.replace('[Auction "W"]\n3 2 4 3\n', ""))["totals"] == [50, 80]


def test_a_pass_that_the_record_leaves_out_is_noted_not_invented():
    judged = verdict(with_options('{"nilPass":2}').replace("3 2 4 3", "3 nil 4 3"))
    assert judged["valid"]
    assert judged["notes"] == ["The passes are not recorded, so they were not checked."]


def test_a_renege_is_found():
    text = STANDARD.replace("H3 HQ HT HA", "H3 HQ HT C6").replace("DQ CK H6 C6", "DQ CK H6 HA")
    assert findings(text)[0] == ("must-follow-suit", 1, 1, 2)


def test_an_unfinished_trick():
    (hand,) = verdict(STANDARD[: STANDARD.index("D4 D3")] + "D4 - - D5\n")["hands"]
    assert [play["card"] for play in hand["played"][1]["plays"]] == ["5D", "4D"]
    assert hand["points"] is None
