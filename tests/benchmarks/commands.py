"""Commands a second, beside bare Flask and eventsourcing; and what one command costs."""

import os
import random
import signal
import socket
import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import urllib3

from overtrick.rules.automatic import next_automatic_event
from overtrick.rules.events import GameStarted
from overtrick.rules.game import Game
from overtrick.rules.judging import judge
from overtrick.rules.setup import set_up
from tests.benchmarks.eventsourcing_app import shuffler
from tests.benchmarks.load import Rounds, command, drive
from tests.benchmarks.rig import ENDLESS, TABLES, Site, some_move
from tests.support.proxy import in_front_of
from tests.support.servers import ROOT, environment

HANDS = 3


@contextmanager
def gunicorn(app, url, setup):
    env = environment(DATABASE_URL=url)
    subprocess.run([sys.executable, "-c", setup], env=env, cwd=ROOT, check=True)
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        flags = ["-w2", "-kgevent", "--keep-alive=75", "--log-level=error", "--no-control-socket"]
        line = [sys.executable, "-m", "gunicorn", *flags, f"-bfd://{listener.fileno()}", app]
        options = {"pass_fds": [listener.fileno()], "start_new_session": True}
        with subprocess.Popen(line, env=env, cwd=ROOT, **options) as process:
            try:
                yield SimpleNamespace(port=listener.getsockname()[1], process=process)
            finally:
                os.killpg(process.pid, signal.SIGKILL)


def rivals_game(game_id):
    game, event, rng, requests = Game(set_up(rules=ENDLESS)), GameStarted(), random.Random(), []
    while len(requests) < 56 * HANDS:
        while event:
            game.apply(event)
            event = next_automatic_event(game, shuffler)
        move = some_move(game, rng)
        requests.append(command(game_id, "ott_" + "x" * 43, move, game.turn))
        event = judge(game, move)
    return requests


def run(report, rig, rounds):
    with ExitStack() as stack:
        site = rig.site(stack)
        url = site.deployment.url
        site.deployment.sql(
            "CREATE TABLE bare (game uuid, seq int, data json, PRIMARY KEY (game, seq))"
        )
        bare = stack.enter_context(gunicorn("tests.benchmarks.bare_app:app", url, ""))
        module = "tests.benchmarks.eventsourcing_app"
        rival = stack.enter_context(
            gunicorn(
                f"{module}:create_app()", url, f"import {module} as m; m.application().close()"
            )
        )

        def new_rival_game():
            address = f"http://127.0.0.1:{rival.port}/v1/games"
            return urllib3.request("POST", address, headers={"Connection": "close"}).data.decode()

        for connections, label in ((1, "a connection a table"), (4, "a connection a seat")):

            def against(server, new_game, connections=connections):
                tables = [rivals_game(new_game()) for _ in range(TABLES)]
                return drive(server, tables, rig.postmaster, connections)

            runs = Rounds(
                rounds,
                overtrick=lambda n=connections: site.play(HANDS, n),
                bare=lambda: against(bare, uuid.uuid4),
                eventsourcing=lambda: against(rival, new_rival_game),
                clocked=lambda n=connections: site.play(HANDS, n, clock={"turn_seconds": 60}),
            )
            for name in ("overtrick", "clocked", "bare", "eventsourcing"):
                report(f"{name}, {label}", runs.median(name))
            for name in ("bare", "eventsourcing"):
                report(f"RATIO to {name}, {label}", runs.ratio("overtrick", name))
        _round_trips(report, rig, site, stack)


def _round_trips(report, rig, site, stack):
    proxy, url = in_front_of(rig.postgres, site.deployment.url)
    stack.enter_context(proxy)
    counted = Site(rig, site.deployment, "--no-worker", DATABASE_URL=url)
    for connections, label in ((1, "a connection a table"), (4, "a connection a seat")):
        tables = [counted.game(3) for _ in range(TABLES)]
        before, turns = proxy.round_trips, _turns(site)
        counted.drive(tables, connections=connections)
        each = (proxy.round_trips - before) / (_turns(site) - turns)
        report(f"Round trips a command, notifications included, {label}", f"{each:.2f}")


def _turns(site):
    return site.deployment.sql("SELECT count(*) FROM idempotency_keys")[0][0]
