"""What one game shows of its players: their record, and signs that a pair knew each other's cards.

An honest move cannot depend on a card that its seat has not seen. So each sign compares a move
with the others that the seat might have made, before and after its partner's cards are revealed.
For honest players that averages zero, however well or badly they play.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np

from overtrick.analysis.decisions import Decision, decisions, why_not
from overtrick.audit.verdict import HandReport, Verdict
from overtrick.eventlog.log import Actor
from overtrick.rules.cards import CardSet, bits, names
from overtrick.rules.options import Rules
from overtrick.search.engine import Array, search
from overtrick.search.position import Choice, Position

_DEALS = 32
_EARLY_TRICKS = 7
"""Later, an honest player can work out more of a partner's cards than the search does."""
_POINTS_OF_INDIFFERENCE = 6.0
_BIDS_WEIGHED = 3


class Sign(StrEnum):
    BIDS = "bids"
    PLAYS = "plays"
    LEADS = "leads"


class Shared(NamedTuple):
    """One pair's hand."""

    pair: tuple[str, str]
    hand: int
    signs: dict[Sign, float]


class Evidence(NamedTuple):
    records: dict[str, Counter[str]]
    shared: list[Shared]
    in_two_seats: list[tuple[str, int]]
    """An id, and a hand in which it had two."""


def gather(verdict: Verdict) -> Evidence:
    found = Evidence(defaultdict(Counter), [], [])
    for report in verdict.hands:
        record, rules = report.record, report.played.rules
        ids = list(record.players or verdict.players or [None] * rules.players)
        found.in_two_seats.extend(
            (i, report.played.number) for i in set(ids) if i and ids.count(i) > 1
        )
        # Nobody knows who made which move of a hand that changed players.
        ids = [None if seat in record.substituted else each for seat, each in enumerate(ids)]
        is_known = why_not(verdict, report) is None
        for seat, player in enumerate(ids):
            if player:
                found.records[player].update(
                    _record(report, seat, is_known and not verdict.is_scripted)
                )
        if is_known and any(ids):
            _weigh_moves(report, ids, found)
    return found


def dealt_kinds(rules: Rules) -> dict[str, CardSet]:
    rank, deck = rules.pack.rank, rules.pack.cards
    return {
        "spades": rules.pack.spades & rules.pack.bits,
        "aces": bits(card for card in deck if card[0] == "A"),
        "high_cards": bits(card for card in deck if rank[card] > rank["TS"]),
    }


def _record(report: HandReport, seat: int, is_shuffled: bool) -> dict[str, float]:
    record, hand, rules = report.record, report.played, report.played.rules
    figures: dict[str, float] = {"hands": 1}
    bid = record.bids[seat] if len(record.bids) == len(report.tricks) == rules.players else None
    if report.score and bid is not None and rules.bid_by == "seat":
        if rules.is_nil(bid):
            figures |= {"nils": 1, "nils_made": not report.tricks[seat]}
        else:
            figures |= {"contracts": 1, "bid": bid, "took": report.tricks[seat]}
    bidders = [each for each in rules.in_turn(hand.dealer) if hand.bids[each] is not None]
    for mover, (_, actor) in zip(bidders + hand.played_by, record.moves, strict=False):
        if mover == seat and actor != Actor.REFEREE:
            for name in ("moves", f"by_{actor}"):
                figures[name] = figures.get(name, 0) + 1
    if is_shuffled and not rules.draws_from_stock:
        cards, deck = (
            bits(record.cards[seat]) if record.cards else report.held[seat],
            len(rules.pack.cards),
        )
        figures["deals"] = 1
        for kind, wanted in dealt_kinds(rules).items():
            share = wanted.bit_count() / deck
            variance = rules.tricks * share * (1 - share) * (deck - rules.tricks) / (deck - 1)
            figures[kind] = (cards & wanted).bit_count()
            figures |= {f"{kind}_expected": rules.tricks * share, f"{kind}_variance": variance}
    return figures


def _pairs(rules: Rules, ids: list[str | None]) -> Iterator[tuple[int, int]]:
    """Partners; or where each plays alone, any two who could gang up on a third."""
    for one, other in combinations(range(rules.players) if rules.players > 2 else (), 2):
        if ids[one] and ids[other] and ids[one] != ids[other]:
            if rules.partner_of(one) in (None, other):
                yield one, other


def _weigh_moves(report: HandReport, ids: list[str | None], found: Evidence) -> None:
    signs = {pair: dict[Sign, float]() for pair in _pairs(report.played.rules, ids)}
    weighed = set()
    for decision in decisions(report):
        position, seat = decision.position, decision.position.seat
        if not (player := ids[seat]) or not decision.by_a_person or not position.known[seat]:
            continue
        choices, made = decision.choices, decision.choices[0]
        if isinstance(made, int):
            near = made or _BIDS_WEIGHED - 1
            choices = [n for n in choices if not n or abs(int(n) - near) <= _BIDS_WEIGHED]
        # One set of deals picks the likely choices and another prices them, or else the luck of the
        # sample would count as a player's loss, and as a pair's gain.
        picking = _expected(position, choices, _DEALS // 2, seed=1)
        unseen = _expected(position, choices, _DEALS, seed=2)
        found.records[player]["points_lost"] += unseen[picking.argmax()] - unseen[0]
        weighed.add(player)
        for pair, of_pair in signs.items():
            if seat in pair and (decision.trick or 0) <= _EARLY_TRICKS:
                other = sum(pair) - seat
                revealed = position.revealing(other, decision.held[other])
                added = _expected(revealed, choices, _DEALS, seed=3) - unseen
                sign = Sign.PLAYS if decision.trick else Sign.BIDS
                of_pair[sign] = of_pair.get(sign, 0) + _gain(added, picking)
                if decision.trick and position.rules.partnerships:
                    of_pair[Sign.LEADS] = of_pair.get(Sign.LEADS, 0) + _lead_hit(decision, other)
    for player in weighed:
        found.records[player]["hands_weighed"] += 1
    for (one, other), of_pair in signs.items():
        if of_pair:
            first, second = sorted((str(ids[one]), str(ids[other])))
            found.shared.append(Shared((first, second), report.played.number, of_pair))


def _expected(position: Position, choices: list[Choice], deals: int, seed: int) -> Array:
    expected: Array = search(position, choices, deals, seed).points.mean(0)
    return expected


def _gain(added: Array, honest: Array) -> float:
    """How much more the partner's cards add to the move than to the honest alternatives."""
    likely = np.exp((honest - honest.max()) / _POINTS_OF_INDIFFERENCE)
    return float(added[0] - added @ likely / likely.sum())


def _lead_hit(decision: Decision, partner: int) -> float:
    """Whether a lead finds the partner's top card or void, less how often the other suits would.

    Only suits that nobody has played count, since nothing honest tells those apart.
    """
    position, pack = decision.position, decision.position.rules.pack
    if len(position.plays) % position.rules.players or position.have_passed[partner]:
        return 0.0
    hits, gone = {}, {pack.suit[card] for _, card in position.plays} | {"S"}
    for suit in {pack.suit[str(card)] for card in decision.choices} - gone:
        unseen = names(pack.of_suit[suit] & pack.bits & ~decision.held[position.seat])
        theirs = names(decision.held[partner] & pack.of_suit[suit])
        if unseen:
            # Each unseen card is the partner's one time in three.
            has_top = unseen[-1][0] == "A" and (unseen[-1] in theirs) - 1 / 3
            hits[suit] = has_top + (not theirs) - (2 / 3) ** len(unseen)
    led = pack.suit[str(decision.choices[0])]
    return hits[led] - sum(hits.values()) / len(hits) if led in hits else 0.0
