import subprocess
import time

import pytest

from overtrick.api.app import create_app
from overtrick.eventlog.times import parse_time
from overtrick.postgres.group_commit import GroupCommit
from overtrick.scheduler.moves import run_due_work
from tests.support.evidence import settled
from tests.support.http import Api, InProcess
from tests.support.servers import OVERTRICK, environment, eventually


def clock(on_timeout="autoplay", **times):
    return {"turn_seconds": 1, "on_timeout": on_timeout} | times


def test_autoplay_makes_one_move_once_the_turn_and_the_bank_have_run_out(api):
    game = api.new_game(clock=clock(bank_seconds=1))
    start = game.view(at=3)
    assert parse_time(start["deadline"]) - parse_time(start["updated_at"]) == 2000
    bid = game.wait_for("bid_made")
    assert (bid["actor"], bid["data"]["seat"]) == ("timeout", 0)
    assert bid["at"] >= start["deadline"]
    then = game.view(at=bid["seq"])
    assert (then["clock"]["banks_ms"], then["seats"][0]["bot"]) == ([0, 1000, 1000, 1000], None)
    game.post("void").ok()
    settled(game)


def test_a_timeout_looks_and_never_bids_blind(api):
    games = [
        api.new_game(clock=clock(kind), rules={"blind_nil": True}, scores=[200, 460])
        for kind in ("autoplay", "bot")
    ]
    for game in games:
        bid = game.wait_for("bid_made")
        assert not bid["data"]["blind"]
        assert game.events()[bid["seq"] - 2]["type"] == "cards_seen"
        game.post("void").ok()


def test_a_bot_takes_the_seat_and_the_player_takes_it_back(api):
    game = api.new_game(clock=clock("bot"))
    changed = game.wait_for("controller_changed")
    game.post("pause").ok()
    assert (changed["actor"], changed["data"]) == ("timeout", {"seat": 0, "bot": "standard"})
    assert game.wait_for("bid_made")["actor"] == "bot"
    assert game.token(0).controller(0, None).ok()["game"]["seats"][0]["bot"] is None
    assert game.controller(0, None).ok()["events"] == []
    game.post("void").ok()
    settled(game)


def test_a_timeout_forfeits(api):
    game = api.new_game(clock=clock("forfeit"))
    assert game.wait_for("game_ended")["actor"] == "timeout"
    result = settled(game)
    assert (result["reason"], result["winners"], result["forfeited_seat"]) == ("forfeit", [1], 0)


@pytest.mark.parametrize("winner", ["platform", "timeout"])
def test_a_move_that_races_its_timeout_has_one_winner(own, service, monkeypatch, winner):
    """Both are judged on the same log, and the winner's append comes just before the other's."""
    game = InProcess(create_app(service), own.key()).new_game(clock=clock())
    time.sleep(1.05)
    replies, append = [], GroupCommit.append
    racers = {
        "platform": lambda: replies.append(game.post("bids", {"seat": 0, "tricks": 13, "turn": 0})),
        "timeout": lambda: run_due_work(service, game.id),
    }

    def overtaken(*args):
        monkeypatch.setattr(GroupCommit, "append", append)
        first()
        return append(*args)

    first, (second,) = racers.pop(winner), racers.values()
    monkeypatch.setattr(GroupCommit, "append", overtaken)
    second()
    assert [e["actor"] for e in game.events() if e["type"] == "bid_made"] == [winner]
    assert [reply.code for reply in replies] == [None if winner == "platform" else "stale-turn"]


def test_a_paused_game_does_not_time_out(api):
    paused = api.new_game(clock=clock("forfeit", turn_seconds=2))
    paused.post("pause").ok()
    api.new_game(clock=clock("forfeit", turn_seconds=3)).wait_for("game_ended")
    assert paused.view()["status"] == "paused"
    paused.post("resume").ok()
    assert paused.wait_for("game_ended")["data"]["reason"] == "forfeit"


@pytest.mark.slow
def test_an_outage_extends_open_deadlines_by_its_length(own):
    instance = own.serve()
    api = Api(instance.url, own.key())
    eventually(lambda: own.sql("SELECT 1 FROM heartbeat"))
    game = api.new_game(clock=clock("forfeit", turn_seconds=4))
    promised = parse_time(game.view()["deadline"])
    instance.kill()
    time.sleep(4.5)

    # With only the API back, a move is not charged for the outage.
    alone = api.at(own.serve("--no-worker"))
    other = alone.new_game(clock=clock(bank_seconds=600))
    time.sleep(1.5)
    answer = other.post("bids", {"seat": 0, "tricks": 3}).ok()
    assert answer["game"]["clock"]["banks_ms"][0] == 600_000
    assert game.by(alone).view()["status"] == "active"

    with subprocess.Popen([*OVERTRICK, "worker"], env=environment(**own.env)) as worker:
        try:
            ended = game.by(alone).wait_for("game_ended")
        finally:
            worker.terminate()
    assert worker.returncode == 0
    assert ended["excused_ms"] >= 6000
    assert parse_time(ended["at"]) >= promised + ended["excused_ms"]
    assert settled(game.by(alone))["reason"] == "forfeit"
    assert own.run("check").returncode == 0


def test_idle_and_unstarted_games_expire(own):
    api = Api(own.serve(start_expiry_seconds=1, idle_expiry_seconds=2).url, own.key())
    timed = api.new_game(clock={"turn_seconds": 600})
    games = [api.new_game(start=False), api.new_game(), api.new_game(clock={"turn_seconds": 600})]
    games[2].post("pause").ok()
    for game in games:
        assert game.wait_for("game_ended")["actor"] == "referee"
        assert (settled(game)["reason"], settled(game)["winners"]) == ("expired", [])
    assert timed.view()["status"] == "active"
