"""Whether a long game, or a large database, slows anything down; and the bytes a game takes."""

from contextlib import ExitStack

from tests.benchmarks.load import Rounds, request
from tests.benchmarks.rig import TABLES

_COPY = """
WITH copies AS (
    SELECT g.id AS old, overlay(gen_random_uuid()::text PLACING '00' FROM 1)::uuid AS new,
        (SELECT max(position) FROM results) + row_number() OVER () AS position
    FROM games g, generate_series(1, %(times)s) WHERE g.id = ANY(%(models)s::uuid[])),
copied AS (
    INSERT INTO games (id, tenant_id, secret, request, scripted, status, seq, hash,
        last_event_at, timed, created_at)
    SELECT new, tenant_id, secret, request, scripted, status, seq, hash, last_event_at, timed,
        created_at
    FROM copies JOIN games ON id = old RETURNING id, tenant_id, number),
summarised AS (
    INSERT INTO summaries SELECT new, version, hash, summary
    FROM copies JOIN summaries ON game_id = old),
seated AS (
    INSERT INTO players SELECT id, seat, tenant_id, number, 'u_' || (number %% 10 * 4 + seat)
    FROM copied, generate_series(0, 3) seat),
logged AS (
    INSERT INTO events SELECT new, at, seq, version, type, actor, data, hash, excused_ms
    FROM copies JOIN events ON game_id = old ORDER BY new, seq),
keyed AS (
    INSERT INTO idempotency_keys SELECT new, first_seq, last_seq, key, request
    FROM copies JOIN idempotency_keys ON game_id = old ORDER BY new, first_seq)
INSERT INTO results SELECT new, tenant_id, c.position, jws
FROM copies c JOIN results ON game_id = old
"""


def _fill(site, events):
    """Plays games of ten hands, and copies their rows until there are enough."""
    models, sql = [], site.deployment.sql
    for _ in range(4):
        site.drive([site.game(10, rules={"max_hands": 10, "target": 10**6, "floor": None})])
        models.append(site.last_game.id)
    (each,) = sql("SELECT count(*) FROM events")[0]
    sql(_COPY, {"times": events // each, "models": models})
    sql("VACUUM ANALYZE")
    sql("CHECKPOINT")


def reads(site, path):
    return site.drive([[(0, request("GET", path, site.api.credential))] * 10**4] * 4, seconds=0.7)


def run(report, rig, rounds):
    with ExitStack() as stack:
        site = rig.site(stack)

        def hand(number):
            # A hand is over in a moment, so each table plays it in two games.
            return site.drive(
                [[each for _ in range(2) for each in site.game(1, number)] for _ in range(TABLES)]
            )

        runs = Rounds(rounds, first=lambda: hand(1), thirtieth=lambda: hand(30))
        report("RATIO of hand 30 to hand 1", runs.compare("thirtieth", "first"))

    with ExitStack() as stack:
        small, large = rig.site(stack), rig.site(stack)
        _fill(small, 200_000)
        _fill(large, 2_000_000)
        ((size, games),) = large.deployment.sql(
            "SELECT pg_database_size(current_database()), count(*) FROM games"
        )
        report(
            "Bytes stored a game of ten hands, with indexes and idempotency keys",
            f"{size // games}",
        )
        for name, case in {
            "a list": lambda site: reads(site, "/v1/games?status=ended&order=newest&limit=20"),
            "a player's list": lambda site: reads(site, "/v1/games?player=u_7&limit=20"),
            "the feed": lambda site: reads(site, "/v1/results?after=100&limit=100"),
            "a command": lambda site: site.play(3),
        }.items():
            runs = Rounds(rounds, small=lambda c=case: c(small), large=lambda c=case: c(large))
            report(
                f"RATIO of {name} at 2 million events to 200,000", runs.compare("large", "small")
            )
