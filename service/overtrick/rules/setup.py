"""What is fixed when a game is created, and the checks on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from overtrick.rules.cards import Cards
from overtrick.rules.options import MAX_POINTS, REVISION, Rules
from overtrick.rules.scoring import count
from overtrick.rules.variants import DEFAULT_VARIANT, InvalidSetup, resolve_rules

_BySide = Sequence[int] | None


class Deal(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Cards by seat; or, where seats draw, a stock with its top card first."""

    cards: tuple[Cards, ...] = ()
    stock: Cards = ()


class Setup(NamedTuple):
    variant: str
    rules: Rules
    dealer: int
    scores: tuple[int, ...]
    bags: tuple[int, ...]
    deals: tuple[Deal, ...] = ()
    sets: tuple[int, ...] = ()


def set_up(
    variant: str = DEFAULT_VARIANT,
    rules: Mapping[str, Any] | None = None,
    dealer: int | None = None,
    scores: Sequence[int] | None = None,
    bags: Sequence[int] | None = None,
    deals: Sequence[Mapping[str, Any]] | None = None,
    sets: Sequence[int] | None = None,
    revision: int = REVISION,
) -> Setup:
    resolved = resolve_rules(variant, rules or {}, revision)
    if dealer is None:
        dealer = resolved.players - 1
    check_seat(resolved, dealer, "dealer")
    totals, counts = totals_and_bags(resolved, scores, bags)
    floor = -MAX_POINTS - 1 if resolved.floor is None else resolved.floor
    if not all(floor < total < resolved.target for total in totals):
        above = "" if resolved.floor is None else f"above the floor ({floor}) and "
        message = f"Starting scores must be {above}below the target ({resolved.target})."
        raise InvalidSetup("scores", message)
    scripted = tuple(_scripted(resolved, n, deal) for n, deal in enumerate(deals or ()))
    return Setup(variant, resolved, dealer, totals, counts, scripted, sets_so_far(resolved, sets))


def check_seat(rules: Rules, seat: int, field: str) -> None:
    if type(seat) is not int or not 0 <= seat < rules.players:
        raise InvalidSetup(field, f"{field} must be from 0 to {rules.players - 1} at this table.")


def totals_and_bags(rules: Rules, scores: _BySide, bags: _BySide) -> tuple[tuple[int, ...], ...]:
    """Each side's total and count of bags, which default to 0."""
    most_bags = MAX_POINTS if rules.bag_limit is None else rules.bag_limit - 1
    totals = _by_side(rules, "scores", scores, -MAX_POINTS, MAX_POINTS)
    return totals, _by_side(rules, "bags", bags, 0, most_bags)


def sets_so_far(rules: Rules, sets: _BySide) -> tuple[int, ...]:
    """By side. They are counted only under `max_sets`."""
    counted = _by_side(rules, "sets", sets, 0, (rules.max_sets or MAX_POINTS) - 1)
    return counted if rules.max_sets else ()


def _by_side(rules: Rules, field: str, values: _BySide, least: int, most: int) -> tuple[int, ...]:
    sides = len(rules.sides)
    if values is None:
        return (0,) * sides
    if len(values) != sides:
        raise InvalidSetup(field, f"{field} needs one number for each of the {sides} sides.")
    if not all(type(value) is int and least <= value <= most for value in values):
        raise InvalidSetup(field, f"{field} must be whole numbers from {least} to {most}.")
    return tuple(values)


def _scripted(rules: Rules, index: int, given: Mapping[str, Any]) -> Deal:
    field = f"deals.{index}"
    wanted = "stock" if rules.draws_from_stock else "cards"
    if set(given) != {wanted}:
        raise InvalidSetup(field, f"With {rules.players} players a deal gives {wanted} alone.")
    if rules.draws_from_stock:
        deal = deal_from(rules, given["stock"])
    else:
        deal = Deal(tuple(tuple(cards) for cards in given["cards"]))
    if fault := misdeal(rules, deal):
        raise InvalidSetup(field, f"The deal of hand {index + 1} is wrong: {fault}.")
    return deal


def deal_from(rules: Rules, deck: Sequence[str]) -> Deal:
    """Deals a shuffled deck: the first cards to seat 0, the next to seat 1, and so on."""
    if rules.draws_from_stock:
        return Deal(stock=tuple(deck))
    each = rules.tricks
    return Deal(tuple(tuple(deck[at : at + each]) for at in range(0, len(deck), each)))


def misdeal(rules: Rules, deal: Deal) -> str | None:
    """Why these cards cannot have come from the deck, if they cannot."""
    if rules.draws_from_stock and not deal.cards:
        if len(deal.stock) != len(rules.pack.cards):
            return f"the stock has {count(len(deal.stock), 'card')}, not {len(rules.pack.cards)}"
    elif len(deal.cards) != rules.players:
        return f"it has cards for {count(len(deal.cards), 'seat')}, not {rules.players}"
    else:
        for seat, cards in enumerate(deal.cards):
            if len(cards) != rules.tricks:
                return f"seat {seat} has {count(len(cards), 'card')}, not {rules.tricks}"
    dealt = Counter(deal.stock or [card for cards in deal.cards for card in cards])
    for card, copies in dealt.items():
        if card not in rules.pack.cards:
            return f"{card} is not in this game's deck"
        if copies > 1:
            return f"{card} is dealt {copies} times"
    return None
