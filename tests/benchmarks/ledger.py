"""A tenant's endings a second; and exporting and verifying ten times as many games."""

import json
import random
import secrets
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack

import urllib3
from uuid6 import uuid7

from overtrick.app.creation import first_events
from overtrick.app.signer import Signer
from overtrick.eventlog.log import Actor
from overtrick.postgres import appending, credentials
from tests.benchmarks.floods import moves
from tests.benchmarks.load import connect, request
from tests.benchmarks.rig import TABLES, Site, some_move
from tests.benchmarks.waiting import memory
from tests.support.servers import OVERTRICK

_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def _add_games(deployment, count):
    """Of one hand each, written below the API."""
    db, signer, rng = deployment.db, Signer(deployment.keys), random.Random(count)
    tenant, asked = credentials.tenant_id(db, "bench"), {"rules": {"max_hands": 1}}
    for number in range(count):
        seats, secret = [{"player": f"u_{number + n}"} for n in range(4)], secrets.token_bytes(32)
        game = first_events(
            str(uuid7()), tenant, secret, asked | {"seats": seats}, int(time.time() * 1000)
        )
        while game.log.game.result is None:
            game.add(some_move(game.log.game, rng), Actor.SEAT)
        with db.transaction() as transaction:
            appending.create(transaction, game.batch(), game.base.row, secret, b"")
            signer.sign_result(transaction, game.log, game.base.row)


def _export(site, path, limit):
    began, headers = time.perf_counter(), {"Authorization": f"Bearer {site.api.credential}"}
    url = f"{site.api.url}/v1/export?limit={limit}"
    with (
        urllib3.request("GET", url, headers=headers, preload_content=False) as answer,
        path.open("wb") as file,
    ):
        shutil.copyfileobj(answer, file)
    return time.perf_counter() - began


def run(report, rig, rounds):
    with ExitStack() as stack:
        site = rig.site(stack)
        games = [site.api.new_game() for _ in range(60 * TABLES)]
        voids = [
            (0, request("POST", f"{game.path}/void", site.api.credential, b"{}")) for game in games
        ]
        report("Endings of one tenant", site.drive([voids[n::TABLES] for n in range(TABLES)]))
    with ExitStack() as stack:
        site, path = Site(rig, rig.deployment(stack), workers=1), rig.folder / "export.jsonl"
        _add_games(site.deployment, 10_000)
        keys = site.deployment.keys.path
        for count in (1000, 10_000):
            exporting, held = _export(site, path, count), memory(site.server) / 1024
            began, command = (
                time.perf_counter(),
                [*OVERTRICK, "verify", path, "--keys", keys, "--complete", "--json"],
            )
            *_, summary, peak = subprocess.check_output(
                [sys.executable, "-c", _PEAK, *command]
            ).splitlines()
            assert json.loads(summary)["ledgers"][0]["last"] == count
            report(
                f"{count} games",
                f"export {1000 * exporting / count:.2f} ms each, server at {held:.0f} MB; verify "
                f"{1000 * (time.perf_counter() - began) / count:.2f} ms each, "
                f"at most {int(peak) / 1024:.0f} MB",
            )
        requests, connection = iter(site.game(10)), stack.enter_context(connect(site.server.port))
        quiet = statistics.median(moves(connection, requests, 3))
        fetch = [
            "curl",
            "-s",
            "-H",
            f"Authorization: Bearer {site.api.credential}",
            f"{site.api.url}/v1/export",
        ]
        with subprocess.Popen(fetch, stdout=subprocess.DEVNULL) as export:
            during = statistics.median(moves(connection, requests, 3))
            assert export.poll() is None
            export.kill()
        report(
            "A move of the same tenant, quiet and during an export",
            f"{quiet:.1f} ms, {during:.1f} ms",
        )
