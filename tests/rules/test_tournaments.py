"""Bids by side, decks as data, blind contracts, set limits, hands thrown in, and claims."""

import random

import pytest

from overtrick.rules import Bid, Claim, InvalidSetup, Look, Play, Redeal
from overtrick.rules.cards import bits, names
from overtrick.rules.judging import legal
from overtrick.rules.scoring import Standing, score_hand
from overtrick.rules.variants import VARIANTS, resolve_rules
from tests.support.games import ONE_SUIT_EACH, Sitting, deal, random_options, suit

BY_SIDE = {"bid_by": "side"}
BLIND = BY_SIDE | {"blind_bid_min": 6, "blind_deficit": 100}


@pytest.mark.parametrize(
    ("before", "bids", "blind", "tricks", "options", "after"),
    [
        ([0, 0], [3, 2, 7, 5], [], [8, 5], BY_SIDE, [71, 50]),
        ([40, 180], [6, 6], [0], [6, 7], BLIND, [160, 241]),
        ([40, 180], [6, 0, 6, 6], [0, 2], [5, 8], BLIND, [-80, 242]),
        ([40, 180], [6, 0, 6, 6], [0], [6, 7], BLIND, [100, 241]),
        ([0, 0], [10, 4], [], [9, 4], {"ten_points": 150, "ten_set_points": 150}, [-150, 40]),
        ([0, 0], [10, 4], [], [9, 4], {"ten_set_points": 9, "set_scoring": "zero"}, [-9, 40]),
        ([0, 0], [10, 2], [], [11, 2], {"ten_points": 150}, [151, 20]),
        ([0, 0], [13, 2], [], [13, 0], {"boston_points": 200, "ten_points": 7}, [200, -20]),
        ([0, 0], [0, 9], [], [0, 13], {}, [0, 94]),
    ],
)
def test_scores(before, bids, blind, tricks, options, after):
    rules, unseen = resolve_rules("partnership", options), [n in blind for n in range(len(bids))]
    score = score_hand(rules, 3, bids, unseen, tricks, Standing(before, [0, 0]))
    assert [side.total for side in score] == after


@pytest.mark.parametrize(
    ("variant", "options", "named"),
    [
        ("solo", BY_SIDE, "bid_by partnerships"),
        ("whiz", BY_SIDE, "bid_by bidding"),
        ("partnership", BY_SIDE | {"blind_nil": True}, "bid_by blind_nil"),
        ("partnership", {"deck": "jokers", "top_trumps": ["2D"]}, "deck top_trumps"),
        ("partnership", {"top_trumps": ["BJ"]}, "left_out top_trumps"),
        ("partnership", {"top_trumps": ["BJ", "2D"], "left_out": ["2D"]}, "left_out top_trumps"),
        ("partnership", {"top_trumps": ["2D", "2D"]}, "top_trumps different"),
        ("partnership", {"blind_bid_min": 6}, "blind_bid_min bid_by"),
        ("two_player", {"blind_bid_min": 6}, "blind_bid_min players"),
        ("partnership", {"ten_points": 150, "ten_for_200": True}, "ten_points ten_for_200"),
        ("partnership", {"min_table_bid": 9, "max_contract": 4}, "min_table_bid max_contract"),
    ],
)
def test_a_contradiction_names_both_options(variant, options, named):
    with pytest.raises(InvalidSetup) as raised:
        resolve_rules(variant, options)
    assert all(name in str(raised.value) for name in named.split())


def test_any_deck_as_data():
    spelt = {"top_trumps": ["BJ", "LJ", "2D", "2S"], "left_out": ["2C", "2H"]}
    assert (
        resolve_rules("solo", spelt).pack is resolve_rules("solo", {"deck": "jokers_deuces"}).pack
    )
    pack = resolve_rules("three_player", {"top_trumps": ["2C", "LJ"], "left_out": ["2S"]}).pack
    assert {"2C", "LJ", "4C"} <= set(pack.cards)
    assert not {"3C", "BJ", "2S"} & set(pack.cards)
    assert (pack.winning_place(["AS", "LJ", "2C"]), pack.suit["2C"]) == (2, "S")


def test_the_limits_apply_to_the_contract_and_not_to_the_hint():
    table = Sitting(rules=BY_SIDE | {"min_contract": 4, "max_contract": 9}, dealer=0)
    assert legal(table.game, 1).bids == tuple(range(14))
    assert legal(table.bid(0, 13).game, 3).bids == tuple(range(4, 10))
    scored = next(e for e in table.bid(4, 9).finish_hand().events if e["type"] == "hand_scored")
    assert [side["contract"] for side in scored["data"]["sides"]] == [9, 4]


def behind():
    return Sitting(rules=BLIND, scores=[40, 180])


def types(written):
    return [(event["type"], event["data"]["seat"]) for event in written]


def test_both_partners_must_agree_to_a_blind_contract():
    table = behind()
    assert (table.refusal(Bid(0, 6)), table.refusal(Bid(0, 5, True))) == (
        "must-look",
        "illegal-bid",
    )
    assert types(table.do(Bid(0, 6, True))) == [("bid_made", 0)]
    assert table.refusal(Bid(1, 6, True)) == "illegal-bid"
    table.bid(3)
    assert types(table.do(Bid(2, 7, True))) == [
        ("bid_made", 2),
        ("cards_seen", 0),
        ("cards_seen", 2),
    ]


@pytest.mark.parametrize("looker", [0, 2])
def test_a_look_by_either_partner_ends_the_blind_contract(looker):
    table = behind()
    table.do(Bid(0, 6, True))
    table.do(Look(looker))
    assert not table.game.hand.withheld[0]
    assert table.bid(3).refusal(Bid(2, 6, True)) == "illegal-bid"
    early = behind()
    early.do(Look(looker))
    assert (early.refusal(Bid(0, 6, True)), legal(early.game, 0).blind_bids) == ("illegal-bid", ())


def test_a_seat_with_no_partner_simply_bids_blind():
    table = Sitting("solo", rules={"blind_bid_min": 5})
    assert types(table.do(Bid(0, 5, True))) == [("bid_made", 0), ("cards_seen", 0)]


@pytest.mark.parametrize(
    ("bids", "scores", "sets", "reason", "winners"),
    [
        ((2, 0, 2, 13), [400, 0], [1, 0], "sets", (1,)),
        ((2, 1, 2, 13), [400, 0], [1, 1], "sets", (0,)),
        ((0, 0, 0, 13), [499, 0], [0, 1], None, None),
        ((7, 1, 7, 13), [0, 0], [1, 1], None, None),
    ],
)
def test_a_side_is_out_at_its_last_set(bids, scores, sets, reason, winners):
    rules = {"max_sets": 2, "zero_bid": "zero"}
    table = Sitting(rules=rules, scores=scores, sets=sets, deals=[ONE_SUIT_EACH]).bid(*bids)
    result = table.finish_hand().game.result
    assert (result and result.reason, result and result.winners) == (reason, winners)


def test_a_hand_that_is_thrown_in_keeps_its_number_and_counts():
    table = Sitting(rules={"min_table_bid": 10, "max_hands": 2}).bid(2, 2, 2, 3)
    assert (table.game.hand.number, table.game.hand.dealer, table.game.scores) == (2, 0, (0, 0))
    result = table.bid(1, 1, 1, 1).game.result
    assert (result.reason, result.winners) == ("max_hands", (0, 1))


@pytest.mark.parametrize(
    ("cards", "rules", "code"),
    [
        ("AH", {"redeal": "no_spades"}, None),
        ("AH", {}, "illegal-redeal"),
        ("AH", {"redeal": "no_spades", "blind_nil": True}, "illegal-redeal"),
        ("2S 2D 3D 4D 2H 3H 4H", {"redeal": "no_spades"}, "illegal-redeal"),
        ("2S 2D 3D 4D 2H 3H 4H", {"redeal": "no_spades_or_no_faces"}, None),
        ("2S 2D 3D 4D 2H 3H TH", {"redeal": "no_spades_or_no_faces"}, None),
        ("2S 2D 3D 4D 2H 3H JH", {"redeal": "no_spades_or_no_faces"}, "illegal-redeal"),
        (
            "2D 3D 4D 2H 3H",
            {"redeal": "no_spades_or_no_faces", "top_trumps": ["2D"]},
            "illegal-redeal",
        ),
    ],
)
def test_who_may_call_a_redeal(cards, rules, code):
    table = Sitting(rules=rules, deals=[deal(cards)])
    assert (table.refusal(Redeal(0)), table.refusal(Redeal(1))) == (code, "not-your-turn")


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_accepted_claim_takes_every_trick_wherever_the_unseen_cards_lie(variant):
    accepted = 0
    for seed in range(60):
        _, rules = random_options(rng := random.Random(seed), variant, max_hands=1)
        table = Sitting(variant, seed, rules=rules | {"claims": True})
        while (seat := table.game.to_act) is not None:
            hand = table.game.hand
            if hand.winners and not hand.trick:
                twin = reshuffled(table, seat, rng)
                code = table.refusal(Claim(seat))
                assert twin.refusal(Claim(seat)) == code
                if code is None:
                    accepted += hand.held[seat].bit_count() > 1
                    played = twin.do(Claim(seat))[1:]
                    won = [e["data"]["winner"] for e in played if e["type"] == "trick_won"]
                    assert won == [seat] * hand.held[seat].bit_count()
                    assert {event["actor"] for event in played} == {"referee"}
            move = table.random_move()
            table.do(Play(seat, legal(table.game, seat).cards[0]) if move == Claim(seat) else move)
    # With two players, half of the deck is never seen.
    assert accepted > 3 or variant == "two_player"


@pytest.mark.parametrize(("break_spades", "code"), [(True, "illegal-claim"), (False, None)])
def test_a_claim_needs_the_right_to_draw_trumps(break_spades, code):
    dealt = deal("AC AD " + " ".join(suit("S")[2:]), "2C", "3C", "4C")
    table = Sitting(rules={"claims": True, "break_spades": break_spades}, deals=[dealt])
    assert table.bid(9, 1, 1, 1).play("AC 2C 3C 4C").refusal(Claim(0)) == code


def reshuffled(table, seat, rng):
    twin = Sitting(start=False)
    twin.log = table.log.copy()
    twin.game, hand = twin.log.game, twin.log.game.hand
    unseen = names(hand.rules.pack.bits & ~hand.held[seat] & ~hand.played)
    rng.shuffle(unseen)
    for other, cards in enumerate(hand.held):
        if other != seat:
            hand.held[other] = bits(unseen.pop() for _ in range(cards.bit_count()))
    return twin


def test_after_a_claim_spades_are_led_from_the_top_and_the_others_play_low():
    table = Sitting(rules={"claims": True}, deals=[ONE_SUIT_EACH]).bid(1, 1, 1, 9)
    assert table.refusal(Claim(0)) == "illegal-claim"
    played = table.play("AC AD AH 2S").do(Claim(3))
    assert [event["data"]["card"] for event in played[1:5]] == ["AS", "2C", "2D", "2H"]
