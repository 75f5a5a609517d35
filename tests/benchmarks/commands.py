"""Commands a second, beside bare Flask and eventsourcing; and what one command costs."""

from contextlib import ExitStack

import urllib3

from tests.benchmarks.baseline import HANDS, bare_flask, gunicorn, rivals_game
from tests.benchmarks.load import Rounds, drive
from tests.benchmarks.rig import TABLES, Site
from tests.support.proxy import in_front_of


def run(report, rig, rounds):
    with ExitStack() as stack:
        site = rig.site(stack)
        url = site.deployment.url
        bare = bare_flask(site, stack)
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
                bare=lambda n=connections: bare(n),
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
