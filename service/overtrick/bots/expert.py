"""The bot that searches. It leaves to `standard` what gains nothing from that.

Those are the draw, passes, hints, redeals and whether to bid blind.
"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from overtrick.bots.waste import without_waste
from overtrick.rules.commands import Bid, Move, Play
from overtrick.rules.judging import Legal
from overtrick.search.position import Choice, Position

DEALS = 160
_BIDS_EITHER_WAY = 2
_ERRORS_TO_DEPART = 1.0
_LEAST_ERROR = 1e-4
"""In chances of winning. A gain that is sure but tiny is the quick policy's quirk."""


def choices(position: Position, legal: Legal, standard: Move) -> list[str] | list[int]:
    """Those worth searching, with `standard`'s first. One alone needs no search."""
    if isinstance(standard, Play):
        cards = without_waste(position, legal.cards)
        return [standard.card, *(card for card in cards if card != standard.card)]
    is_hint = position.rules.gives_hint(position.seat, position.dealer)
    if not isinstance(standard, Bid) or standard.blind or is_hint:
        return []
    partner = position.rules.partner_of(position.seat)
    hint = position.bids[partner] if partner is not None and position.rules.side_nil else 0
    lowest = min((bid for bid in legal.bids if bid), default=0)
    near = standard.tricks or max(lowest, hint or 0) + 1
    bids = [bid for bid in legal.bids if not bid or abs(bid - near) <= _BIDS_EITHER_WAY]
    return [standard.tricks, *(bid for bid in bids if bid != standard.tricks)]


def best_move(position: Position, among: list[str] | list[int], deals: int = DEALS) -> Move:
    best = among[departure(position, among, deals).place]
    return Play(position.seat, best) if isinstance(best, str) else Bid(position.seat, best)


class Departure(NamedTuple):
    place: int
    """Among the choices. It is 0 where the search keeps `standard`'s move."""
    errors: float
    """By how many of the search's standard errors that choice beats `standard`'s."""


def departure(position: Position, among: Sequence[Choice], deals: int = DEALS) -> Departure:
    """Among nearly equal choices the search would pick by noise, and that looks foolish."""
    # Here, so that a process which only asks another to search does not load NumPy and Numba.
    from overtrick.search.engine import search

    worth = search(position, among, deals).overall
    gains = worth - worth[:, :1]
    errors = gains.mean(0) / (gains.std(0) / sqrt(deals) + _LEAST_ERROR)
    place = int((gains.mean(0) * (errors > _ERRORS_TO_DEPART)).argmax())
    return Departure(place, float(errors[place]))
