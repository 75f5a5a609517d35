"""Random games with one known fault planted, in each form of history that has the cards."""

import copy
import random

import pytest

from overtrick.notation.text.writer import to_text
from overtrick.rules import Bid, Play
from overtrick.rules.cards import CARDS
from overtrick.rules.events import CardPlayed
from overtrick.rules.turns import Phase, phase
from tests.support.games import Sitting, random_sitting
from tests.support.histories import exported, findings, read_all, verdict
from tests.support.ptn import to_ptn

LOWEST_CLUB = {"first_lead": "two_of_clubs", "lowest_club_first": True}
PTN_TABLES = [
    ({}, {"failBidScoring": 1}),
    ({}, {"gameOverScore": 350, "mercyRule": 1, "tenBagsPenalty": False, "noWatching": True}),
    ({}, {"blindNonNilBids": 4, "failedNilBags": 2}),
    ({}, {"anOptionOfNextYear": 3}),
    ({"deck": "jokers_deuces"}, {"variation": 3}),
    ({"break_spades": False, "min_contract": 4}, {"leadSpades": 2, "minBid": 4}),
]


class Game:
    """A random game's first hand, and the forms in which it can be written."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.ptn_options = None
        if seed % 3:
            self.table = random_sitting(seed)
        else:
            rules, self.ptn_options = self.rng.choice(PTN_TABLES)
            self.table = Sitting(seed=seed, rules=rules | {"max_hands": 1})
        self.hand = self.table.game.hand

    def force(self, event):
        self.table.events += self.table.log.write_all(event, "seat", self.table.now)

    def refused_moves(self):
        """Each turn of the first hand, with what the referee would refuse there."""
        game = self.table.game
        while game.hand is self.hand and game.result is None:
            seat = game.to_act
            if phase(game.hand) is Phase.BIDDING and not game.hand.withheld[seat]:
                moves = [Bid(seat, tricks) for tricks in range(game.rules.tricks + 2)]
            elif phase(game.hand) is Phase.PLAYING:
                moves = [Play(seat, card) for card in self.table.held(seat)]
            else:
                moves = []
            yield [(move, code) for move in moves if (code := self.table.refusal(move))]
            self.table.do(self.table.random_move())

    def history(self):
        return exported(self.table.play_out())

    def forms(self, history):
        yield history
        yield to_text(read_all(history)[0])
        if self.ptn_options:
            yield to_ptn(history["hands"][0], self.hand.played_by, self.ptn_options)


def without_the_deal(history):
    history = copy.deepcopy(history)
    for hand in history["hands"]:
        for key in ("cards", "stock", "draws"):
            hand.pop(key, None)
    return history


def test_with_nothing_planted_there_is_no_finding():
    for seed in range(90):
        game = Game(seed)
        history = game.history()
        for form in (*game.forms(history), *game.forms(without_the_deal(history))):
            assert findings(form) == [], seed


def test_a_club_that_is_not_the_lowest_is_the_only_finding():
    planted = 0
    for seed in range(1, 120, 3):
        game = Game(seed)
        rules = game.table.game.rules.changed | LOWEST_CLUB
        game.table = Sitting(seed=seed, rules=rules)
        game.hand = game.table.game.hand
        code = "must-play-lowest-club"
        moves = (move for refused in game.refused_moves() for move, why in refused if why == code)
        if move := next(moves, None):
            game.force(CardPlayed(move.seat, move.card))
            history = game.history()
            for form in (*game.forms(history), *game.forms(without_the_deal(history))):
                assert findings(form) == [(code, 1, 1, move.seat)], seed
            planted += 1
    assert planted > 25


@pytest.mark.parametrize("code", ["must-follow-suit", "spades-not-broken"])
def test_an_illegal_play_from_which_the_hand_went_on_is_the_only_finding(code):
    planted = 0
    for seed in range(90):
        game = Game(seed)
        for refused in game.refused_moves():
            moves = [move for move, why in refused if why == code]
            if moves and game.rng.random() < 0.4:
                break
        else:
            continue
        move = game.rng.choice(moves)
        expected = [(code, 1, len(game.hand.winners) + 1, move.seat)]
        game.force(CardPlayed(move.seat, move.card))
        history = game.history()
        if code == "spades-not-broken" and "anOptionOfNextYear" in (game.ptn_options or ()):
            game.ptn_options = None
        for form in (*game.forms(history), *game.forms(without_the_deal(history))):
            assert findings(form) == expected, seed
        planted += 1
    assert planted > 30


def test_an_illegal_bid_is_the_first_finding():
    planted = 0
    for seed in range(90):
        game = Game(seed)
        refused = next(filter(None, game.refused_moves()), [])
        bids = [move for move, why in refused if why == "illegal-bid"]
        if not bids:
            continue
        move = game.rng.choice(bids)
        history = game.history()
        if history["hands"][0]["bids"][move.seat] is None:
            continue
        history["hands"][0]["bids"][move.seat] = move.tricks
        if "anOptionOfNextYear" in (game.ptn_options or ()):
            game.ptn_options = None
        for form in game.forms(history):
            assert findings(form)[0] == ("illegal-bid", 1, None, move.seat), seed
        planted += 1
    assert planted > 60


def swapped_in(game, code):
    """A history in which a seat played a card early, and all else stands as if it had not."""
    chances = []
    for refused in game.refused_moves():
        place = len(game.hand.played_by)
        chances += [(place, move) for move, why in refused if why == code]
    history = game.history()
    plays = history["hands"][0]["plays"]
    chances = [(place, move) for place, move in chances if move.card in plays]
    if not chances:
        return None, None
    place, move = game.rng.choice(chances)
    later = plays.index(move.card)
    plays[place], plays[later] = plays[later], plays[place]
    return history, (code, 1, place // game.table.game.rules.players + 1, move.seat)


@pytest.mark.parametrize("code", ["must-follow-suit", "spades-not-broken"])
def test_an_illegal_play_that_the_record_passes_over_blames_that_seat_alone(code):
    planted = 0
    for seed in range(120):
        game = Game(seed)
        history, expected = swapped_in(game, code)
        if history is None:
            continue
        if code == "spades-not-broken" and "anOptionOfNextYear" in (game.ptn_options or ()):
            game.ptn_options = None
        for form in game.forms(history):
            found = findings(form)
            assert found[0] == expected, seed
            assert {seat for *_, seat in found} <= {expected[3], None}, seed
        planted += 1
    assert planted > 50


def test_without_the_deal_a_passed_over_renege_never_blames_two_seats():
    """If the slipped record is legal but for one other seat, nothing can show that it slipped."""
    is_right = []
    for seed in range(90):
        game = Game(seed)
        history, expected = swapped_in(game, "must-follow-suit")
        if history is not None:
            found = findings(without_the_deal(history))
            seats = {seat for _, hand, _, seat in found if hand == 1} - {None}
            assert len(seats) <= 1, seed
            is_right += [seat == expected[3] for seat in seats]
    assert sum(is_right) > 0.9 * len(is_right) > 30


@pytest.mark.parametrize("where", ["plays", "cards", "passes", "stock"])
def test_a_mistyped_card_is_found_and_accuses_nobody_of_breaking_a_rule(where):
    planted = 0
    for seed in range(150 if where == "plays" else 400):
        game = Game(seed)
        rules = game.table.game.rules
        if (where == "passes" and not rules.nil_pass) or (where == "stock" and rules.players > 2):
            continue
        if where == "cards" and seed >= 90:
            break
        history = game.history()
        hand = history["hands"][0]
        if not hand.get(where) or len(hand["plays"]) < rules.tricks * rules.players:
            continue
        cards = hand[where] if where in ("plays", "stock") else game.rng.choice(hand[where])
        place = game.rng.randrange(len(cards))
        others = [card for card in CARDS[:52] if card != cards[place]]
        cards[place] = game.rng.choice(others)
        forms = list(game.forms(history))
        # Two players leave half of the deck unplayed, so without it a wrong card may not show.
        if where == "plays" and rules.players > 2:
            forms += game.forms(without_the_deal(history))
        for form in forms:
            codes = {code for code, *_ in findings(form)}
            assert codes <= {"card-not-held", "misdeal", "illegal-pass"}, seed
            assert codes or verdict(form)["unchecked"], seed
        planted += 1
    assert planted > 10


def mistype(game, plays, places):
    for place in places:
        plays[place] = game.rng.choice([card for card in CARDS[:52] if card != plays[place]])


def accusations(history):
    return [
        each for each in findings(history) if each[0] != "card-not-held" and each[3] is not None
    ]


# In these, one wrong card is one that its seat holds, and another hides where it was really played.
HIDDEN_SLIPS = [565, 668, 904, 1244, 1317, 3458, 9879]


def test_several_mistyped_cards_accuse_nobody_of_breaking_a_rule():
    planted = 0
    for seed in [*range(120), *HIDDEN_SLIPS]:
        game = Game(seed)
        history = game.history()
        plays = history["hands"][0]["plays"]
        if len(plays) < 26:
            continue
        played = sorted(plays)
        mistype(game, plays, sorted(game.rng.sample(range(len(plays)), game.rng.randint(2, 3))))
        # Two cards that change places are just what a renege looks like.
        if sorted(plays) != played:
            assert accusations(history) == [], seed
            planted += 1
    assert planted > 100


@pytest.mark.parametrize(("slips", "share_named"), [(1, 0.85), (2, 0.5)])
def test_a_renege_before_mistyped_cards_is_named_or_said_to_be_unchecked(slips, share_named):
    is_named = []
    for seed in range(240, 330):
        game = Game(seed)
        code = "must-follow-suit"
        moves = (move for refused in game.refused_moves() for move, why in refused if why == code)
        if (move := next(moves, None)) is None:
            continue
        trick = len(game.hand.winners) + 1
        game.force(CardPlayed(move.seat, move.card))
        history = game.history()
        plays = history["hands"][0]["plays"]
        later = range(trick * game.hand.rules.players, len(plays))
        mistype(game, plays, game.rng.sample(later, slips))
        accused = accusations(history)
        assert accused in ([], [(code, 1, trick, move.seat)]), seed
        assert accused or verdict(history)["unchecked"], seed
        is_named.append(bool(accused))
    assert sum(is_named) > share_named * len(is_named) > 30
