"""The bot's next move."""

from overtrick.aliases import Json
from overtrick.bots.bidding import bids_blind, choose_bid, choose_pass, keeps
from overtrick.bots.knowledge import Knowledge
from overtrick.bots.playing import choose_card
from overtrick.rules.commands import Bid, Draw, Look, Move, Pass, Play

NAME = "standard"


def choose_move(view: Json, tricks: list[Json], *, may_bid_blind: bool = True) -> Move:
    """`view` is the game as the seat to act sees it, and `tricks` those of the current hand."""
    known, legal = Knowledge(view, tricks), view["you"]["legal"]
    seat = known.seat
    if legal["cards"]:
        return Play(seat, choose_card(known, list(legal["cards"])))
    if legal["bids"]:
        return Bid(seat, choose_bid(known, legal["bids"]))
    if legal["draw"]:
        return Draw(seat, keeps(known, view["you"]["drawn"]))
    if legal["pass"]:
        return Pass(seat, choose_pass(known, legal["pass"]))
    if may_bid_blind and legal["blind_nil"] and bids_blind(known):
        return Bid(seat, 0, blind=True)
    return Look(seat)
