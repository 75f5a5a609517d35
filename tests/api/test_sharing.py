"""No caller takes more than its share. The benchmark `floods` shows what that does for others."""

import socket
from contextlib import ExitStack

import gevent
import pytest

from overtrick.api.limits import Limits
from overtrick.api.server import raise_open_files
from overtrick.app import log_limits
from overtrick.app.access import Caller
from overtrick.app.errors import Problem
from overtrick.app.process_pool import ProcessPool
from overtrick.rules.commands import ChangeController, Pause, Resume
from overtrick.rules.judging import judge
from tests.benchmarks.load import request
from tests.support.evidence import settled
from tests.support.logs import append_unheard, stored_log
from tests.support.servers import eventually


def most_at_once(callers):
    limits, inside, seen = Limits(10**6), [], []

    def ask(caller):
        with limits.under_way(caller):
            inside.append(caller)
            gevent.sleep(0.002)
            seen.append(len(inside))
            inside.remove(caller)

    gevent.joinall([gevent.spawn(ask, caller) for caller in callers], raise_error=True)
    return max(seen)


def test_more_tokens_or_games_gain_no_more_places():
    assert most_at_once([Caller(str(n), 1, (), "game", None) for n in range(100)]) == 4
    assert most_at_once([Caller(str(n), 1, (), str(n), 0) for n in range(100)]) == 32


def test_a_quiet_tenant_does_not_wait_behind_a_flood():
    limits, served = Limits(10**6), []

    def ask(caller):
        with limits.under_way(caller):
            served.append(caller.tenant_id)

    ask(quiet := Caller("quiet", 2, ()))
    flood = [Caller(str(n), 1, (), str(n), 0) for n in range(200)]
    gevent.joinall([gevent.spawn(ask, caller) for caller in (*flood, quiet)], raise_error=True)
    assert served[1:].index(2) < 5


def lengthen(shared, game, *commands, times, actor="platform"):
    log = stored_log(shared.db, game.id)
    written = [
        log.write(judge(log.game, command), actor, log.at)
        for _ in range(times)
        for command in commands
    ]
    append_unheard(shared.db, log, written)


def test_unread_bundles_hold_only_their_seats_share(api, shared, instance):
    game = api.new_game()
    lengthen(shared, game, Pause(), Resume(), times=5000)
    game.post("void").ok()
    tokens = [game.token(0) for _ in range(6)]
    with ExitStack() as stack:
        statuses = []
        for token in tokens:
            reader = stack.enter_context(socket.socket())
            reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            reader.connect(("127.0.0.1", instance.port))
            reader.sendall(request("GET", f"{game.path}/bundle", token.api.credential))
            statuses.append(int(reader.recv(12)[9:]))
        assert statuses == [200] * 4 + [429] * 2
        assert settled(game)["seq"] == 10_004
    eventually(lambda: tokens[0].get("bundle").status == 200)
    zipped = tokens[0].get("bundle", headers={"Accept-Encoding": "gzip"})
    assert (zipped.headers["Content-Encoding"], zipped.body) == ("gzip", game.get("bundle").body)


def test_a_tenants_audits_leave_room_for_anothers(monkeypatch):
    pool, outcomes = ProcessPool(4), []

    def call(function):
        if function == "slow":
            with pytest.raises(Problem, match="rate-limited"):
                pool.call_for(1, "second")
            outcomes.append(pool.call_for(2, "other"))
        return function

    monkeypatch.setattr("overtrick.app.process_pool._QUEUE_SECONDS", 0.01)
    monkeypatch.setattr(pool, "call", call)
    assert (pool.call_for(1, "slow"), outcomes) == ("slow", ["other"])


def test_nothing_can_lengthen_a_log_for_ever(api, shared):
    game, handover = api.new_game(), (ChangeController(1, "standard"), ChangeController(1, None))
    lengthen(shared, game, *handover, times=log_limits.MAX_BY_A_SEAT // 2, actor="seat")
    game.play_out(lambda view: view["hand"] == 2)
    game.post("pause").ok()
    assert game.token(1).controller(1, "standard").problem == (409, "limit-reached")
    game.token(2).controller(2, "standard").ok()
    lengthen(shared, game, Resume(), Pause(), times=log_limits.MAX_BY_THE_PLATFORM - 1)
    assert game.controller(2, None).problem == (409, "limit-reached")
    game.post("resume").ok()
    assert game.post("pause").problem == (409, "limit-reached")
    game.post("void").ok()


@pytest.mark.parametrize("chunk", [b"zz\r\n{}\r\n0\r\n\r\n", b"2\r\n{}xx0\r\n\r\n", b"-1\r\n"])
def test_a_bad_chunk_is_the_callers_fault(api, instance, chunk):
    head = request("POST", "/v1/games", api.credential)[:-2]
    head += b"Content-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n"
    with socket.create_connection(("127.0.0.1", instance.port), timeout=30) as raw:
        raw.sendall(head + chunk)
        assert raw.recv(12) == b"HTTP/1.1 400"


def test_a_browser_may_read_where_a_new_game_is(api):
    made = api.post("/v1/games", {}, headers={"Origin": "https://play.example"})
    assert "Location" in made.headers["Access-Control-Expose-Headers"]


def test_open_files_are_raised_as_far_as_the_system_allows(monkeypatch):
    def as_on_macos(kind, limits):
        if limits[0] > 10_240:
            raise ValueError("not allowed")

    monkeypatch.setattr("resource.getrlimit", lambda kind: (256, -1))
    monkeypatch.setattr("resource.setrlimit", as_on_macos)
    assert 9000 < raise_open_files(30_000) <= 10_240
