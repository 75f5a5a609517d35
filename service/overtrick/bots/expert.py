"""The bot that searches. It leaves to `standard` what gains nothing from that.

Those are the draw, passes, hints, redeals and whether to bid blind.
"""

from overtrick.rules.commands import Bid, Move, Play
from overtrick.rules.judging import Legal
from overtrick.search.position import Position

_DEALS = 120
_BIDS_EITHER_WAY = 2
_CHANCE_A_POINT = 1e-5
"""Where the game is as good as decided, points still choose between moves."""


def choices(position: Position, legal: Legal, standard: Move) -> list[str] | list[int]:
    """Those worth searching, with `standard`'s first. One alone needs no search."""
    if isinstance(standard, Play):
        return [standard.card, *(card for card in legal.cards if card != standard.card)]
    is_hint = position.rules.gives_hint(position.seat, position.dealer)
    if not isinstance(standard, Bid) or standard.blind or is_hint:
        return []
    near = standard.tricks or min((bid for bid in legal.bids if bid), default=0) + 1
    bids = [bid for bid in legal.bids if not bid or abs(bid - near) <= _BIDS_EITHER_WAY]
    return [standard.tricks, *(bid for bid in bids if bid != standard.tricks)]


def best_move(position: Position, among: list[str] | list[int], deals: int = _DEALS) -> Move:
    # Here, so that a process which only asks another to search does not load NumPy and Numba.
    from overtrick.search.engine import search

    worth = search(position, among, deals)
    best = among[int((worth.chances + _CHANCE_A_POINT * worth.points).sum(0).argmax())]
    return Play(position.seat, best) if isinstance(best, str) else Bid(position.seat, best)
