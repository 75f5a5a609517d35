"""Other servers to measure beside, under the same gunicorn."""

import os
import random
import signal
import socket
import subprocess
import sys
import uuid
from contextlib import contextmanager
from types import SimpleNamespace

from overtrick.rules.automatic import next_automatic_event
from overtrick.rules.events import GameStarted
from overtrick.rules.game import Game
from overtrick.rules.judging import judge
from overtrick.rules.setup import set_up
from tests.benchmarks.eventsourcing_app import shuffler
from tests.benchmarks.load import command, drive
from tests.benchmarks.rig import ENDLESS, TABLES, some_move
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


def bare_flask(site, stack):
    """Gives a function that runs one round against Flask doing one INSERT."""
    site.deployment.sql(
        "CREATE TABLE bare (game uuid, seq int, data json, PRIMARY KEY (game, seq))"
    )
    server = stack.enter_context(gunicorn("tests.benchmarks.bare_app:app", site.deployment.url, ""))

    def run(connections):
        tables = [rivals_game(uuid.uuid4()) for _ in range(TABLES)]
        return drive(server, tables, site.rig.postmaster, connections)

    return run
