"""How many cheating pairs the screen names, and how many honest ones, in one population."""

import statistics
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor

from overtrick.analysis.evidence import gather
from overtrick.analysis.moves import analyse_hand
from overtrick.analysis.screening import Screening
from overtrick.audit.history import audit_history
from tests.benchmarks.players import games_between

HANDS = 200
_HONEST = [("strong", "ordinary"), ("strong", "weak"), ("ordinary", "weak")]
_CHEATING = [
    *(("crude", "strong"), ("sharing", "ordinary"), ("careful", "weak"), ("searching", "strong")),
    *(("crude", "ordinary"), ("sharing", "weak"), ("careful", "ordinary"), ("searching", "weak")),
]
TABLES = [
    *(("partnership", kinds) for kinds in _HONEST * 6 + _CHEATING),
    ("solo", ("searching", "ordinary", "searching", "weak")),
    ("three_player", ("strong", "ordinary", "weak")),
]
"""One round. Seven have about 100 honest partnerships of each kind."""


def _kind_of(players):
    kinds, numbers, _ = zip(*(player.split("-") for player in players), strict=True)
    return f"{TABLES[int(numbers[0]) % len(TABLES)][0]}, {' and '.join(sorted(set(kinds)))}"


def _table(number):
    variant, kinds = TABLES[number % len(TABLES)]
    histories = list(games_between(kinds, number, HANDS, variant))
    began = time.process_time()
    games = [(len(history.hands), gather(audit_history(history))) for history in histories]
    return games, time.process_time() - began


def screened(tables, hands):
    screening = Screening()
    for games in tables:
        left = hands
        for count, evidence in games:
            if left > 0:
                shared = [each for each in evidence.shared if each.hand <= left]
                screening.add("", evidence._replace(shared=shared))
            left -= count
    return screening


def run(report, rounds):
    verdict = audit_history(next(games_between(("ordinary", "weak"), "timed", 100)))
    analyse_hand(verdict, verdict.hands[0])
    times = []
    for hand in verdict.hands:
        began = time.perf_counter()
        analyse_hand(verdict, hand)
        times.append(time.perf_counter() - began)
    report(
        "Analysis of a hand", f"median {statistics.median(times):.2f} s, worst {max(times):.2f} s"
    )
    with ProcessPoolExecutor() as pool:
        tables, seconds = zip(*pool.map(_table, range(rounds * len(TABLES))), strict=True)
    report("Screening a hand, on one core", f"{1000 * sum(seconds) / len(tables) / HANDS:.0f} ms")
    for hands in (50, HANDS):
        screening = screened(tables, hands)
        found, scores = screening.report(), defaultdict(list)
        named = Counter(_kind_of(lead["players"]) for lead in found["leads"])
        for pair in screening.pairs():
            scores[_kind_of(pair.players)].append(pair.scores)
        for kind, each in sorted(scores.items()):
            means = {sign: round(statistics.mean(s[sign] for s in each), 1) for sign in each[0]}
            most = max(max(s.values()) for s in each)
            report(
                f"Within {hands} hands, {kind}",
                f"{named[kind]} of {len(each)} named; mean scores {means}, highest {most:.1f}, "
                f"against {found['threshold']}",
            )
