"""What an instance costs while nobody plays."""

import time
from contextlib import ExitStack

from tests.benchmarks.load import cpu_seconds, spread

_SECONDS = 15


def run(report, rig, rounds):
    with ExitStack() as stack:
        site = rig.site(stack)
        site.api.new_game().bid(3)
        time.sleep(5)
        for label in ("With no clock running", "With one clock running"):
            shares = []
            for _ in range(rounds):
                before = cpu_seconds(site.server.process.pid) + cpu_seconds(rig.postmaster)
                time.sleep(_SECONDS)
                after = cpu_seconds(site.server.process.pid) + cpu_seconds(rig.postmaster)
                shares.append(100 * (after - before) / _SECONDS)
            report(f"{label}, % of a core for two workers and PostgreSQL", spread(shares))
            site.api.new_game(clock={"turn_seconds": 3600})
