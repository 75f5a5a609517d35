"""The bot's next move."""

from overtrick.aliases import Json
from overtrick.bots.bidding import blind_bid, calls_redeal, choose_bid, choose_pass, keeps
from overtrick.bots.knowledge import Knowledge
from overtrick.bots.playing import choose_card
from overtrick.rules.commands import Bid, Draw, Look, Move, Pass, Play, Redeal


def choose_move(view: Json, tricks: list[Json], *, stands_in: bool = False) -> Move:
    """`view` is the game as the seat to act sees it, and `tricks` those of the current hand.

    It never claims. When it `stands_in` for one move, it also never bids blind or redeals.
    """
    known, legal = Knowledge(view, tricks), view["you"]["legal"]
    seat = known.seat
    if legal["cards"]:
        return Play(seat, choose_card(known, list(legal["cards"])))
    if legal["redeal"] and not stands_in and calls_redeal(known):
        return Redeal(seat)
    if legal["bids"]:
        return Bid(seat, choose_bid(known, legal["bids"]))
    if legal["draw"]:
        return Draw(seat, keeps(known, view["you"]["drawn"]))
    if legal["pass"]:
        return Pass(seat, choose_pass(known, legal["pass"]))
    blind = None if stands_in else blind_bid(known, legal["blind_nil"], legal["blind_bids"])
    return Look(seat) if blind is None else Bid(seat, blind, blind=True)
