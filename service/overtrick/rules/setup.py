"""What is fixed when a game is created, and the checks on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from overtrick.rules.cards import Cards
from overtrick.rules.options import MAX_HANDS, MAX_POINTS, Rules
from overtrick.rules.scoring import Standing, count
from overtrick.rules.variants import DEFAULT_VARIANT, InvalidSetup, resolve_rules

STARTING_FIGURES = ("scores", "bags", "sets", "sets_in_a_row")
"""What a resumed game may give, by side."""
MAX_ENTRY = 2**31 - 1
Sha256 = Annotated[str, Meta(pattern="^[0-9a-f]{64}$", max_length=64)]
_BySide = Sequence[int] | None


class Deal(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Cards by seat; or, where seats draw, a stock with its top card first."""

    cards: tuple[Cards, ...] = ()
    stock: Cards = ()


class DealSetTable(Struct, frozen=True, forbid_unknown_fields=True):
    """A game's place in a deal set."""

    id: str
    entries: Annotated[
        tuple[Annotated[int, Meta(ge=0, le=MAX_ENTRY)] | None, ...],
        Meta(description="By side; null for one that is only there to be compared with."),
    ]
    first_board: Annotated[int, Meta(ge=1, le=MAX_HANDS, description="The game's hand 1.")]
    boards: Annotated[int, Meta(ge=1, le=MAX_HANDS)]


class DealSetLink(DealSetTable, frozen=True):
    """With what binds the game to that set's shuffle."""

    commitment: Annotated[str, Meta(description="The set's.")]
    entropy: Annotated[Sha256 | None, Meta(description="SHA-256 of the set's public value.")]

    def table(self) -> DealSetTable:
        return DealSetTable(self.id, self.entries, self.first_board, self.boards)


class Setup(NamedTuple):
    variant: str
    rules: Rules
    dealer: int
    scores: tuple[int, ...]
    bags: tuple[int, ...]
    deals: tuple[Deal, ...] = ()
    sets: tuple[int, ...] = ()
    sets_in_a_row: tuple[int, ...] = ()
    deal_set: DealSetLink | None = None


def set_up(
    variant: str = DEFAULT_VARIANT,
    rules: Mapping[str, Any] | None = None,
    dealer: int | None = None,
    scores: Sequence[int] | None = None,
    bags: Sequence[int] | None = None,
    deals: Sequence[Mapping[str, Any]] | None = None,
    sets: Sequence[int] | None = None,
    sets_in_a_row: Sequence[int] | None = None,
) -> Setup:
    resolved = resolve_rules(variant, rules or {})
    if dealer is None:
        dealer = resolved.players - 1
    check_seat(resolved, dealer, "dealer")
    standing = standing_at_start(resolved, scores, bags, sets, sets_in_a_row)
    floor = -MAX_POINTS - 1 if resolved.floor is None else resolved.floor
    if not all(floor < total < resolved.target for total in standing.totals):
        above = "" if resolved.floor is None else f"above the floor ({floor}) and "
        message = f"Starting scores must be {above}below the target ({resolved.target})."
        raise InvalidSetup("scores", message)
    scripted = tuple(_scripted(resolved, n, deal) for n, deal in enumerate(deals or ()))
    return Setup(
        variant=variant,
        rules=resolved,
        dealer=dealer,
        scores=standing.totals,
        bags=standing.bags,
        deals=scripted,
        sets=standing.sets,
        sets_in_a_row=standing.sets_in_a_row,
    )


def check_seat(rules: Rules, seat: int, field: str) -> None:
    if type(seat) is not int or not 0 <= seat < rules.players:
        raise InvalidSetup(field, f"{field} must be from 0 to {rules.players - 1} at this table.")


def standing_at_start(
    rules: Rules, scores: _BySide, bags: _BySide, sets: _BySide, sets_in_a_row: _BySide
) -> Standing:
    """Each figure is 0 unless it is given."""
    most_bags = MAX_POINTS if rules.bag_limit is None else rules.bag_limit - 1
    return Standing(
        totals=_by_side(rules, "scores", scores, -MAX_POINTS, MAX_POINTS),
        bags=_by_side(rules, "bags", bags, 0, most_bags),
        sets=_sets(rules, "sets", sets, rules.max_sets),
        sets_in_a_row=_sets(rules, "sets_in_a_row", sets_in_a_row, rules.max_sets_in_a_row),
    )


def _sets(rules: Rules, field: str, sets: _BySide, limit: int | None) -> tuple[int, ...]:
    """They are counted only where the rules limit them."""
    counted = _by_side(rules, field, sets, 0, (limit or MAX_POINTS) - 1)
    return counted if limit else ()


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
