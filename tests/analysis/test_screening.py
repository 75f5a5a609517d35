"""`overtrick screen`, on simulated tables and on a server's export."""

import json
from dataclasses import replace

import pytest

from overtrick.notation.json_writer import to_json
from tests.api.test_directing import SEATS
from tests.benchmarks.players import games_between
from tests.support.games import as_json
from tests.support.servers import overtrick


def write(path, histories):
    path.write_text("".join(json.dumps(as_json(to_json(each))) + "\n" for each in histories))
    return path


def screen(*arguments):
    done = overtrick("screen", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
def test_the_pair_that_shares_its_cards_is_named_and_its_weak_opponents_are_not(tmp_path):
    histories = list(games_between(("searching", "weak"), "<i>", 70))
    file = write(tmp_path / "games", histories + histories[:1])
    found = screen(file, "--html", tmp_path / "report.html")
    (lead,) = found["leads"]
    assert (lead["kind"], lead["hands"]) == ("collusion", 70)
    assert lead["players"] == ["searching-<i>-0", "searching-<i>-2"]
    assert "not proof" in lead["detail"] and len(lead["look_at"]) == 5
    lost = [player["points_lost_a_hand"] for player in found["players"]]
    assert [player["hands"] for player in found["players"]] == [70] * 4
    assert max(lost[:2]) < min(lost[2:])
    assert not any(player["deals_are_unusual"] for player in found["players"])
    report = (tmp_path / "report.html").read_text()
    assert "searching-&lt;i&gt;-0" in report and "<i>" not in report and "not proof" in report


def test_one_id_in_two_seats_is_a_lead(tmp_path):
    (history,) = games_between(("ordinary",), "twice", 1)
    twice = replace(history, players=("a", "b", "c", "a"))
    (lead,) = screen(write(tmp_path / "games", [twice]))["leads"]
    assert (lead["kind"], lead["players"], lead["hands"]) == ("two_seats", ["a"], 1)


def test_a_bots_moves_are_not_its_players(api, tmp_path):
    game = api.new_game(seats=SEATS, rules={"max_hands": 1}, start=False)
    for seat in range(4):
        game.controller(seat, "standard").ok()
    game.post("start").ok()
    game.wait_for("game_ended")
    (tmp_path / "export").write_text(api.get("/v1/export").ok())
    players = screen(tmp_path / "export")["players"]
    assert {(each["share_by_bots"], each["points_lost_a_hand"]) for each in players} == {(1, None)}
