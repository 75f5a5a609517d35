"""Nil with team bids, who bids first, the table's total, sets, the spread and the lowest club."""

import random
from itertools import product

import pytest

from overtrick.rules import Bid, InvalidSetup, Play
from overtrick.rules.commands import CallTime, Forfeit, Reason
from overtrick.rules.ending import ending
from overtrick.rules.judging import legal
from overtrick.rules.options import FORMAT_1_OPTIONS
from overtrick.rules.scoring import Standing, contracts, score_hand
from overtrick.rules.turns import phase
from overtrick.rules.variants import resolve_rules, stored_rules
from tests.support.games import ONE_SUIT_EACH, Sitting, deal, random_sitting
from tests.support.histories import findings, verdict

SIDE_NIL = {"bid_by": "side", "side_nil": True}


def bids_open(table):
    return list(legal(table.game, table.game.to_act).bids)


@pytest.mark.parametrize(
    ("bids", "made", "points"),
    [
        ((0, 3, 4, 5), [4, 5], [145, -50]),
        ((4, 3, 0, 5), [4, 5], [-140, -50]),
        ((0, 3, 0, 5), [0, 5], [9, -50]),
        ((2, 3, 4, 5), [4, 5], [45, -50]),
    ],
)
def test_either_partner_may_bid_nil_and_the_others_number_is_the_contract(bids, made, points):
    rules = resolve_rules("partnership", SIDE_NIL)
    score = score_hand(rules, 3, bids, [False] * 4, [0, 2, 9, 2], Standing((0, 0), (0, 0)))
    assert [side.contract for side in score] == made
    assert [side.points for side in score] == points


@pytest.mark.parametrize(
    ("hint", "may_bid_nil"), [(0, False), (3, False), (4, True), (9, True), (10, False)]
)
def test_a_hint_becomes_the_contract_only_within_the_limits(hint, may_bid_nil):
    table = Sitting(rules=SIDE_NIL | {"min_contract": 4, "max_contract": 9})
    assert bids_open(table) == list(range(14))
    assert bids_open(table.bid(hint, 5)) == [0] * may_bid_nil + [4, 5, 6, 7, 8, 9]


def test_the_dealer_bids_and_passes_first_but_does_not_lead():
    table = Sitting(rules=SIDE_NIL | {"first_bidder": "dealer", "nil_pass": 1}, dealer=1)
    table.bid(0, 4, 5, 0).play_out(lambda game: game.hand.trick)
    moves = [(each["type"], each["data"]["seat"]) for each in table.events[3:]]
    assert moves == [
        *(("bid_made", seat) for seat in (1, 2, 3, 0)),
        *(("cards_passed", seat) for seat in (1, 3, 0, 2)),
        ("card_played", 2),
    ]
    assert contracts(table.game.rules, 1, table.game.hand.bids) == [4, 5]
    assert Sitting("two_player", rules={"first_bidder": "dealer"}).game.to_act == 0


@pytest.mark.parametrize(
    ("rules", "before", "barred"),
    [
        ({"table_total": "not_all"}, (4, 4), []),
        ({"table_total": "not_all"}, (4, 4, 2), [3]),
        ({"table_total": "not_all"}, (5, 5, 3), [0]),
        ({"table_total": "not_all", "bid_by": "side"}, (4, 4, 8), [5]),
        ({"table_total": "not_all", **SIDE_NIL}, (4, 5, 8), [0, 5]),
        ({"table_total": "at_most_all"}, (10,), range(4, 14)),
        ({"table_total": "at_most_all", "bid_by": "side"}, (13,), []),
        ({"table_total": "at_most_all", "bid_by": "side"}, (13, 13, 11), [*range(3, 14)]),
    ],
)
def test_the_tables_total(rules, before, barred):
    table = Sitting(rules=rules).bid(*before)
    assert bids_open(table) == [bid for bid in range(14) if bid not in barred]


def test_a_refusal_lists_the_bids_on_both_sides_of_a_gap():
    table = Sitting(rules={"table_total": "not_all"}).bid(3, 3, 3)
    history = {"rules": {"table_total": "not_all"}, "hands": [{"dealer": 3, "bids": [3, 3, 3, 4]}]}
    history["hands"][0]["tricks_won"] = [3, 3, 3, 4]
    assert table.refusal(Bid(3, 4)) == "illegal-bid"
    assert "may bid 0 to 3 or 5 to 13" in verdict(history)["findings"][0]["detail"]


@pytest.mark.parametrize(
    ("hand", "seat"),
    [
        ({"dealer": 1, "bids": [3, 3, 3, 4]}, 1),
        ({"bids": [3, 3, 3, 4]}, None),
        ({"dealer": 1, "bids": [6, 7]}, None),
    ],
)
def test_a_wrong_total_is_blamed_on_a_seat_only_if_it_is_known_to_have_bid_last(hand, seat):
    history = {"rules": {"table_total": "not_all"}, "hands": [hand | {"tricks_won": [6, 7]}]}
    assert findings(history) == [("illegal-bid", 1, None, seat)]


@pytest.mark.parametrize(
    "rules",
    [
        {"side_nil": True, "bid_by": "seat"},
        {"side_nil": True, "zero_bid": "zero", "bid_by": "side"},
        {"side_nil": True, "blind_bid_min": 6, "bid_by": "side"},
        {"side_nil": True, "blind_nil": True, "bid_by": "side"},
        {"side_nil": True, "max_contract": 0, "bid_by": "side"},
        {"table_total": "not_all", "bidding": "whiz"},
        {"table_total": "not_all", "max_contract": 7},
        {"table_total": "at_most_all", "min_contract": 1},
        {"table_total": "at_most_all", "zero_bid": "forbidden"},
        {"table_total": "at_most_all", "min_table_bid": 14},
        {"table_total": "at_most_all", **dict(reversed(SIDE_NIL.items()))},
        {"lowest_club_first": True, "first_lead": "left_of_dealer"},
    ],
)
def test_a_clash_names_both_options(rules):
    one, other, *_ = rules
    with pytest.raises(InvalidSetup, match=f"{one}: .* cannot be combined with {other}: "):
        resolve_rules("partnership", rules)


def test_no_bidding_that_is_accepted_leaves_a_seat_without_a_bid():
    rng = random.Random(1)
    accepted = 0
    for total, kind, least, most in product(
        ("not_all", "at_most_all"),
        ({}, {"bid_by": "side"}, SIDE_NIL, {"zero_bid": "forbidden"}),
        (0, 4, 7),
        (None, 6, 7, 14),
    ):
        rules = {"table_total": total, "min_contract": least, "max_contract": most} | kind
        try:
            start = Sitting(rules=rules).game
        except InvalidSetup:
            continue
        accepted += 1
        for _ in range(100):
            game = start.copy()
            for seat in range(4):
                bids = legal(game, seat).bids
                assert bids, (rules, game.hand.bids)
                game.hand.bid(seat, rng.choice([*bids, *bids[:1] * 4, *bids[-1:] * 4]), False)
    assert accepted > 30


@pytest.mark.parametrize(
    ("more", "bids", "points"),
    [({}, [8, 3], -30), ({}, [6, 3], -10), ({"ten_set_points": 200}, [10, 3], -200)],
)
def test_a_set_may_cost_only_the_tricks_short(more, bids, points):
    rules = resolve_rules("partnership", {"set_scoring": "per_trick_short"} | more)
    score = score_hand(rules, 3, bids, [False] * 2, [5, 8], Standing((0, 0), (0, 0)))
    assert score[0].points == points


def sheet(rules, *hands, variant="partnership", **more):
    """Each hand is its bids and its tricks."""
    listed = [{"bids": bids, "tricks_won": tricks} for bids, tricks in hands]
    return {"variant": variant, "rules": rules, "hands": listed, **more}


SET = [5, 3], [4, 9]
MADE = [4, 3], [4, 9]


@pytest.mark.parametrize(
    ("hands", "start", "is_out"),
    [
        ((SET, SET), None, True),
        ((SET, MADE, SET), None, False),
        ((SET,), [1, 0], True),
        ((MADE, SET), [1, 0], False),
    ],
)
def test_only_sets_in_a_row_put_a_side_out(hands, start, is_out):
    result = verdict(sheet({"max_sets_in_a_row": 2}, *hands, sets_in_a_row=start))["result"]
    assert (result and (result["reason"], result["winners"])) == (("sets", [1]) if is_out else None)


def test_a_resumed_run_of_sets_is_in_every_form_of_history(api):
    game = api.new_game(
        rules={"max_sets_in_a_row": 2}, sets_in_a_row=[1, 0], deals=[ONE_SUIT_EACH]
    ).bid(1, 1, 1, 9)
    assert [side["sets_in_a_row"] for side in game.view()["sides"]] == [1, 0]
    assert game.play_out().view()["result"]["reason"] == "sets"
    for form in ("json", "text", "csv"):
        audited = verdict(game.get("history", format=form).ok())
        assert (audited["findings"], audited["result"]["reason"]) == ([], "sets"), form
    conditions = api.post("/v1/audits", game.get("bundle").ok()).ok()["conditions"]
    assert "The starting sets in a row were 1 to 0." in conditions


@pytest.mark.parametrize(
    ("variant", "totals", "reason"),
    [
        ("partnership", (149, 0), None),
        ("partnership", (150, 0), "spread"),
        ("partnership", (0, -200), "floor"),
        ("three_player", (300, 151, -90), None),
        ("three_player", (300, 150, -90), "spread"),
    ],
)
def test_the_spread_is_over_every_other_side_and_comes_after_the_floor(variant, totals, reason):
    end = ending(resolve_rules(variant, {"spread": 150}), 1, Standing(totals, ()), ())
    assert (end and (end.reason, end.winners)) == (reason and (reason, (0,)))


def test_a_handicap_beyond_the_spread_is_no_finding():
    assert findings(sheet({"spread": 100}, MADE, scores=[0, 150])) == []


def test_each_seat_plays_its_lowest_club_to_the_first_trick_only():
    rules = {"first_lead": "two_of_clubs", "lowest_club_first": True}
    dealt = deal("2C 3C 4C 5C", "6C 9C KC AH", "7C 8C", "TC JC QC AC")
    table = Sitting(rules=rules, deals=[dealt]).bid(3, 3, 3, 3).play("2C")
    assert legal(table.game, 1).cards == ("6C",)
    assert table.refusal(Play(1, "KC")) == "must-play-lowest-club"
    assert table.refusal(Play(1, "AH")) == "must-follow-suit"
    assert table.play("6C 7C TC JC 3C").refusal(Play(1, "KC")) is None


OUT_AND_AHEAD = Standing((520, 100, 100), (0, 0, 0), (2, 0, 0))


@pytest.mark.parametrize(
    ("more", "tricks", "before", "now"),
    [
        ({}, (5, 6, 6), ("target", (0,)), None),
        ({"max_hands": 1, "target": 900}, (5, 6, 6), ("max_hands", (0,)), ("max_hands", (1, 2))),
        ({"boston_wins": True}, (17, 0, 0), ("boston", (0,)), None),
    ],
)
def test_a_side_that_is_out_wins_only_under_the_first_revision(more, tricks, before, now):
    rules = resolve_rules("three_player", {"max_sets": 2} | more)
    earlier = stored_rules("three_player", rules.stored(), revision=1)
    ends = [ending(each, 1, OUT_AND_AHEAD, tricks) for each in (earlier, rules)]
    assert [end and (end.reason, end.winners) for end in ends] == [before, now]


@pytest.mark.parametrize(
    ("command", "reason", "winners"),
    [(Forfeit(1), Reason.FORFEIT, (2,)), (CallTime(False), Reason.TIME, (1, 2))],
)
def test_nor_does_it_win_by_a_forfeit_or_on_time(command, reason, winners):
    table = Sitting("three_player", rules={"max_sets": 2}, scores=[400, 100, 100])
    table.game.sets = OUT_AND_AHEAD.sets
    table.do(command, "platform")
    assert (table.game.result.reason, table.game.result.winners) == (reason, winners)


def test_a_side_stays_out_though_it_then_makes_its_contract():
    tied = [9, 6, 6], [5, 6, 6]
    made = [5, 6, 6], [5, 6, 6]
    decided = [5, 5, 6], [5, 6, 6]
    history = sheet(
        {"max_sets_in_a_row": 1}, tied, made, decided, variant="three_player", scores=[450, 0, 0]
    )
    result = verdict(history)["result"]
    assert (result["reason"], result["winners"], result["scores"]) == ("sets", [2], [460, 171, 180])


@pytest.mark.parametrize(
    ("claim", "winners", "found"),
    [(None, [1, 2], []), ([1, 2], [1, 2], []), ([0], [0], []), ([1], [1, 2], ["wrong-result"])],
)
def test_a_history_may_claim_either_revisions_ending(claim, winners, found):
    rules = {"max_sets": 1, "max_hands": 1}
    history = sheet(rules, ([9, 6, 6], [5, 6, 6]), variant="three_player", scores=[400, 0, 0])
    audited = verdict(history | {"result": claim and {"reason": "max_hands", "winners": claim}})
    assert [each["code"] for each in audited["findings"]] == found
    assert audited["result"]["winners"] == winners


@pytest.mark.parametrize(
    ("variant", "rules", "revision"),
    [
        ("solo", {}, 1),
        ("partnership", {"max_sets": 2, "max_sets_in_a_row": 2}, 1),
        ("solo", {"max_sets": 2}, 2),
        ("three_player", {"max_sets_in_a_row": 2}, 2),
    ],
)
def test_only_games_that_need_it_get_the_new_revision(variant, rules, revision):
    created = Sitting(variant, rules=rules).events[0]["data"]
    assert created["revision"] == revision
    assert set(created["rules"]) == {*FORMAT_1_OPTIONS, *rules}


def test_in_random_games_the_table_rules_hold():
    seen = set()
    for seed in range(400):
        table = random_sitting(seed)
        rules = table.game.rules
        hand = table.play_out(lambda game: phase(game.hand) == "playing").game.hand
        if table.game.result or None in hand.bids:
            continue
        total = sum(contracts(rules, hand.dealer, hand.bids))
        assert total != rules.tricks or rules.table_total != "not_all", seed
        assert total <= rules.tricks or rules.table_total != "at_most_all", seed
        seen |= {*rules.changed, rules.table_total, rules.set_scoring}
    assert seen >= {"side_nil", "first_bidder", "not_all", "at_most_all", "per_trick_short"}
    assert seen >= {"max_sets_in_a_row", "spread", "lowest_club_first"}
