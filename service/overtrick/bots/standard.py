"""The bot's next move."""

from overtrick.bots.bidding import bids_blind, choose_bid, choose_pass, keeps
from overtrick.bots.outlook import Outlook
from overtrick.bots.playing import choose_card
from overtrick.rules.commands import Bid, Draw, Look, Move, Pass, Play
from overtrick.views.viewer import Json

NAME = "standard"


def choose_move(view: Json, tricks: list[Json], *, may_bid_blind: bool = True) -> Move:
    """`view` is the game as the seat to act sees it, and `tricks` those of the current hand."""
    table, legal = Outlook(view, tricks), view["you"]["legal"]
    seat = table.seat
    if legal["cards"]:
        return Play(seat, choose_card(table, list(legal["cards"])))
    if legal["bids"]:
        return Bid(seat, choose_bid(table, legal["bids"]))
    if legal["draw"]:
        return Draw(seat, keeps(table, view["you"]["drawn"]))
    if legal["pass"]:
        return Pass(seat, choose_pass(table, legal["pass"]))
    if may_bid_blind and legal["blind_nil"] and bids_blind(table):
        return Bid(seat, 0, blind=True)
    return Look(seat)
