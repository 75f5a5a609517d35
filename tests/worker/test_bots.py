import random

import pytest

from overtrick.record.clock import ClockSettings
from overtrick.record.times import parse_time
from overtrick.rules.commands import ChangeController
from overtrick.rules.variants import VARIANTS, resolve_rules
from overtrick.tables.commanding import MAX_HANDOVERS
from overtrick.tables.table import duty
from tests.support.evidence import settled
from tests.support.games import Sitting, random_options

BOT = {"bot": "standard"}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_of_bots_runs_to_its_end(api, second_instance, variant):
    options = [random_options(random.Random(seed), variant)[1] for seed in range(3)]
    seats = [[BOT] * resolve_rules(variant, rules).players for rules in options]
    games = [
        api.new_game(variant=variant, rules=r, seats=s) for r, s in zip(options, seats, strict=True)
    ]
    for game in games:
        game.wait_for("game_ended")
        assert settled(game)["winners"]
        assert {e["actor"] for e in game.events() if e["type"] == "card_played"} == {"bot"}


def test_tables_of_bots_do_not_starve_a_player(api):
    endless = {"max_hands": 500, "target": 1_000_000, "floor": None}
    crowd = [api.new_game(rules=endless, seats=[BOT] * 4) for _ in range(20)]
    game, rng = api.new_game(rules={"max_hands": 1}, seats=[{}, BOT, BOT, BOT]), random.Random(0)
    while (view := game.view())["result"] is None:
        if view["to_act"] == 0:
            game.send(game.next_move(rng)).ok()
        else:
            game.get("events", after=view["seq"], wait=30)
    for table in crowd:
        assert table.post("void").ok()["game"]["turn"] > 0


def test_a_bot_keeps_the_pace_that_the_game_asks_for(api):
    game = api.new_game(seats=[BOT, BOT, {}, {}], bot_pace_ms=300)
    game.wait_for("bid_made", after=4)
    dealt, first, second = (parse_time(event["at"]) for event in game.events()[2:])
    assert min(first - dealt, second - first) >= 300


def test_a_seat_handed_to_a_bot_moves_at_once(api):
    game = api.new_game()
    assert game.token(0).controller(0, "standard").ok()["events"][0]["actor"] == "seat"
    assert game.wait_for("bid_made")["actor"] == "bot"


def test_a_player_cannot_lengthen_the_log_for_ever(api):
    seat = api.new_game().token(2)
    for _ in range(MAX_HANDOVERS):
        assert seat.controller(2, "standard").status == seat.controller(2, None).status == 200
    assert seat.controller(2, "standard").problem == (409, "limit-reached")


def test_other_events_do_not_put_a_paced_bot_off_past_its_turn():
    table = Sitting(clock=ClockSettings(5, 60), bots=["standard", None, None, None])
    table.log.charter = table.log.charter._replace(bot_pace_ms=3000)
    began = table.now
    table.do(ChangeController(1, "standard"), after_ms=2900)
    assert duty(table.log, 0) == ("bot", began + 5000)
