"""Adds up the evidence of many games, and decides which of it is a lead."""

from collections import Counter, defaultdict
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from overtrick.aliases import Json
from overtrick.analysis.evidence import Evidence, Sign

CAUTION = (
    "A lead is a reason to look, and not proof. The screen was calibrated on simulated players, "
    "and not on people."
)
FALSE_ALARMS = 0.01
"""The chance of any false lead among all the pairs screened; and likewise for the deals."""
_LEAST_HANDS = 10
_HANDS_SHOWN = 5
_ALLOWANCE = np.array([0.10, 0.05, 0.03])
"""Of each sign's spread in a hand. The search's model of honest play is not exact, and without
this its small error would add up to a lead over enough hands."""
_SAYS = {
    "bids": "their bids suit each other's hidden cards",
    "plays": "their plays suit each other's hidden cards",
    "leads": "their leads find each other's aces and voids",
    "together": "their moves suit each other's hidden cards",
}
_KINDS_DEALT = ("spades", "aces", "high_cards")


class PairScore(NamedTuple):
    players: tuple[str, str]
    hands: int
    scores: dict[str, float]
    """In standard deviations, for each sign and for all together."""
    by_hand: list[float]
    """What each hand adds to the highest score."""

    @property
    def sign(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)


class Screening:
    def __init__(self) -> None:
        self.games = 0
        self._records: dict[str, Counter[str]] = defaultdict(Counter)
        self._signs: dict[tuple[str, str], list[list[float]]] = defaultdict(list)
        self._places: dict[tuple[str, str], list[tuple[str, int]]] = defaultdict(list)
        self._in_two_seats: dict[str, list[tuple[str, int]]] = defaultdict(list)

    def add(self, game: str, evidence: Evidence) -> None:
        self.games += 1
        for player, record in evidence.records.items():
            self._records[player].update(record)
        for pair, hand, signs in evidence.shared:
            self._signs[pair].append([signs.get(sign, 0.0) for sign in Sign])
            self._places[pair].append((game, hand))
        for player, hand in evidence.in_two_seats:
            self._in_two_seats[player].append((game, hand))

    def pairs(self) -> list[PairScore]:
        enough = {pair: rows for pair, rows in self._signs.items() if len(rows) >= _LEAST_HANDS}
        return [_score(pair, rows) for pair, rows in sorted(enough.items())]

    def report(self) -> Json:
        pairs = self.pairs()
        threshold = _threshold(len(pairs) * len(_SAYS))
        flagged = [pair for pair in pairs if pair.scores[pair.sign] > threshold]
        flagged.sort(key=lambda pair: -pair.scores[pair.sign])
        unusual = _threshold(2 * len(_KINDS_DEALT) * len(self._records))
        return {
            "note": CAUTION,
            "games": self.games,
            "pairs": len(pairs),
            "threshold": round(threshold, 2),
            "players": [_player(*each, unusual) for each in sorted(self._records.items())],
            "leads": [
                *map(self._collusion, flagged),
                *map(_two_seats, sorted(self._in_two_seats.items())),
            ],
        }

    def _collusion(self, pair: PairScore) -> Json:
        score, places = pair.scores[pair.sign], self._places[pair.players]
        heaviest = sorted(range(pair.hands), key=lambda index: -pair.by_hand[index])[:_HANDS_SHOWN]
        return {
            "kind": "collusion",
            "players": pair.players,
            "hands": pair.hands,
            "detail": f"Over {pair.hands} hands, {_SAYS[pair.sign]} more than chance allows "
            f"({score:.1f} standard deviations). {CAUTION}",
            "scores": {sign: round(each, 2) for sign, each in pair.scores.items()},
            "look_at": [
                dict(zip(("game", "hand"), places[index], strict=True)) for index in heaviest
            ],
        }


def _threshold(tests: int) -> float:
    return -NormalDist().inv_cdf(FALSE_ALARMS / max(1, tests))


def _score(pair: tuple[str, str], rows: list[list[float]]) -> PairScore:
    """Each sum is scaled by the root of its squares, so a few wild hands cannot make a lead."""
    signs = np.array(rows)
    scaled = signs / (np.sqrt((signs**2).mean(0)) + 1e-9) - _ALLOWANCE
    columns = dict(zip(map(str, Sign), scaled.T, strict=True)) | {"together": scaled.sum(1)}
    sizes = {
        name: max(sqrt(len(rows)), float(np.linalg.norm(each))) for name, each in columns.items()
    }
    scores = {name: float(each.sum()) / sizes[name] for name, each in columns.items()}
    best = max(scores, key=scores.__getitem__)
    return PairScore(pair, len(rows), scores, (columns[best] / sizes[best]).tolist())


def _two_seats(found: tuple[str, list[tuple[str, int]]]) -> Json:
    player, places = found
    return {
        "kind": "two_seats",
        "players": [player],
        "hands": len(places),
        "detail": f"This id had more than one seat at the same table. {CAUTION}",
        "look_at": [{"game": game, "hand": hand} for game, hand in places[:_HANDS_SHOWN]],
    }


def _player(player: str, record: Counter[str], unusual: float) -> Json:
    def mean(figure: str, over: str, digits: int = 2) -> float | None:
        return round(float(record[figure]) / record[over], digits) if record[over] else None

    dealt = {}
    for kind in _KINDS_DEALT if record["deals"] else ():
        deviations = (record[kind] - record[f"{kind}_expected"]) / sqrt(record[f"{kind}_variance"])
        dealt[kind] = {
            "dealt": record[kind],
            "expected": round(record[f"{kind}_expected"], 1),
            "deviations": round(deviations, 2),
        }
    return {
        "player": player,
        "hands": record["hands"],
        "mean_bid": mean("bid", "contracts"),
        "mean_tricks": mean("took", "contracts"),
        "nils": record["nils"],
        "nils_made": record["nils_made"],
        "points_lost_a_hand": mean("points_lost", "hands_weighed", 1),
        "share_by_bots": mean("by_bot", "moves", 3),
        "share_by_timeouts": mean("by_timeout", "moves", 3),
        "cards_dealt": dealt,
        "deals_are_unusual": any(abs(each["deviations"]) > unusual for each in dealt.values()),
    }
