"""Writes a history in the text form."""

import json
from collections.abc import Iterable, Iterator

from overtrick.notation.history import HandRecord, History
from overtrick.rules.options import Rules
from overtrick.rules.variants import overrides_of


def to_text(history: History) -> str:
    return "".join(f"{line}\n" for line in _lines(history))


def bid_word(rules: Rules, tricks: int | None, blind: bool) -> str:
    if tricks is None:
        return "-"
    if rules.is_nil(tricks):
        return "blind-nil" if blind else "nil"
    return str(tricks)


def _row(label: str, values: Iterable[object]) -> str:
    return " ".join([f"{label}:", *map(str, values)])


def _lines(history: History) -> Iterator[str]:
    yield "# Spades hand history. Seats count from 0, and each trick starts with its lead."
    yield f"variant: {history.variant}"
    for name, value in overrides_of(history.variant, history.rules).items():
        yield f"rules: {name}={value if isinstance(value, str) else json.dumps(value)}"
    if any(history.scores) or any(history.bags):
        yield _row("scores", history.scores)
        yield _row("bags", history.bags)
    for number, hand in enumerate(history.hands, history.first_hand):
        yield from ("", f"hand {number}", *_hand(history.rules, hand))
    if result := history.result:
        parts: list[str] = [result.reason]
        for label, values in (("winners", result.winners), ("scores", result.scores)):
            parts += [" ".join([label, *map(str, values)])] if values else []
        if result.forfeited_seat is not None:
            parts.append(f"forfeited seat {result.forfeited_seat}")
        yield from ("", f"result: {'; '.join(parts)}")


def _hand(rules: Rules, hand: HandRecord) -> Iterator[str]:
    yield f"dealer: {hand.dealer}"
    if hand.stock is not None:
        yield _row("stock", hand.stock)
    if hand.draws:
        yield _row("draws", ("keep" if keep else "discard" for keep in hand.draws))
    for seat, cards in enumerate(hand.cards or ()):
        yield _row(f"seat {seat}", cards)
    yield _row("bids", (bid_word(rules, *bid) for bid in zip(hand.bids, hand.blind, strict=True)))
    for cards in hand.passes:
        yield _row("pass", cards)
    if hand.leader is not None:
        yield f"leader: {hand.leader}"
    for number, start in enumerate(range(0, len(hand.plays), rules.players), 1):
        yield _row(f"trick {number}", hand.plays[start : start + rules.players])
    if hand.tricks_won:
        yield _row("tricks won", hand.tricks_won)
    if hand.totals:
        yield _row("totals", hand.totals)
