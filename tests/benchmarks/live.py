"""Idle streams, the delay of a push between instances, and how late timeouts fall."""

import re
import resource
import select
import statistics
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.benchmarks.load import connect, in_turn, is_whole, percentile, request
from tests.benchmarks.rig import TABLES, Site
from tests.support.servers import eventually

HEARTBEAT_SECONDS = 15


def _memory(server):
    statuses = [Path(f"/proc/{pid}/status").read_text() for pid in server.workers()]
    return sum(int(re.search(r"VmRSS:\s*(\d+)", status)[1]) for status in statuses)


@contextmanager
def _streams(site, paths):
    with ExitStack() as stack:
        for start in range(0, len(paths), 50):
            some = [
                stack.enter_context(connect(site.server.port)) for _ in paths[start : start + 50]
            ]
            for connection, path in zip(some, paths[start:], strict=False):
                connection.sendall(request("GET", path, site.api.credential))
            for connection in some:
                assert connection.recv(4096).startswith(b"HTTP/1.1 200")
        yield


def streams(report, rig, rounds):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as stack:
        site = rig.site(stack)
        games = [site.api.new_game() for _ in range(2500)]
        paths = [f"{game.path}/stream?as={seat}" for game in games for seat in range(4)]
        memory = {}

        def with_streams(count):
            # A new server each time, since a closed stream is noticed only at its next heartbeat.
            site.server.kill()
            site.server.start()
            site.play(1)
            tables = [site.game(80) for _ in range(TABLES)]
            before = _memory(site.server)
            with _streams(site, paths[:count]):
                memory[count] = (_memory(site.server) - before) / max(count, 1)
                return site.drive(tables, seconds=HEARTBEAT_SECONDS)

        cases = {str(count): lambda n=count: with_streams(n) for count in (0, 5000, 10_000)}
        runs = in_turn(min(rounds, 3), warm_up=False, **cases)
        for count in (5000, 10_000):
            rate = runs[str(count)].rate
            report(f"With {count} idle streams", f"{rate:.0f}/s, {memory[count]:.0f} KB a stream")
            report(f"RATIO with {count} streams to none", f"{rate / runs['0'].rate:.2f}")


def _push_p99s(site, listener):
    requests, answered, shown = site.game(10), [], []
    with connect(listener.server.port) as stream, connect(site.server.port) as sender:
        stream.sendall(request("GET", f"{site.last_game.path}/stream?after=3", site.api.credential))
        for _, each in requests:
            while select.select([stream], [], [], 0.01)[0]:
                stream.recv(2**16)
            began, answer, waiting = time.perf_counter(), b"", [stream, sender]
            sender.sendall(each)
            while waiting:
                for ready in select.select(waiting, [], [])[0]:
                    data = ready.recv(2**16)
                    if is_whole(answer := answer + data) if ready is sender else b"data: " in data:
                        (answered if ready is sender else shown).append(time.perf_counter() - began)
                        waiting.remove(ready)
    return [1000 * percentile(times, 0.99) for times in (answered, shown)]


def push(report, rig, rounds):
    with ExitStack() as stack:
        site = rig.site(stack)
        listener = Site(rig, site.deployment, site.deployment.serve(workers=2))
        runs = [_push_p99s(site, listener) for _ in range(rounds + 1)][1:]
        answered, shown = map(statistics.median, zip(*runs, strict=True))
        report(
            "p99 to the answer, and to another instance's stream",
            f"{answered:.2f} ms, {shown:.2f} ms",
        )
        report("RATIO of the push to the command", f"{shown / answered:.2f}")


def timeouts(report, rig, rounds):
    with ExitStack() as stack:
        site = rig.site(stack)
        endless = {"max_hands": 500, "target": 10**6, "floor": None}
        for _ in range(50):
            site.api.new_game(rules=endless, seats=[{"bot": "standard"}] * 4)
        for _ in range(500):
            site.api.new_game(clock={"turn_seconds": 5, "on_timeout": "forfeit"})
        lateness = """
            SELECT extract(epoch FROM ended.at - dealt.at)::float - 5 FROM events ended
            JOIN events dealt ON dealt.game_id = ended.game_id AND dealt.seq = 3
            WHERE ended.actor = 'timeout'"""
        eventually(lambda: site.deployment.sql("SELECT count(*) FROM results") == [(500,)], 120)
        late = [seconds for (seconds,) in site.deployment.sql(lateness)]
        figures = f"median {statistics.median(late):.2f} s, worst {max(late):.2f} s"
        report("Lateness of 500 timeouts, beside 50 tables of bots", figures)
