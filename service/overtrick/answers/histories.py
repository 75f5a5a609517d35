"""A hand history in its JSON form, as it is written."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from overtrick.answers.common import Options, about
from overtrick.answers.games import Outcome
from overtrick.rules.cards import Card
from overtrick.rules.events import ScoreAdjusted


class HistoryHand(Struct):
    dealer: int
    bids: Annotated[list[int | None], about("By seat, or by side.")]
    plays: Annotated[list[Card], about("In the order played.")]
    blind: Annotated[list[bool] | UnsetType, about("For each bid.")] = UNSET
    adjustments: Annotated[
        list[ScoreAdjusted] | UnsetType, about("They count before `totals`.")
    ] = UNSET
    time_called: bool | UnsetType = UNSET
    cards: Annotated[list[list[Card]] | UnsetType, about("By seat, before any passing.")] = UNSET
    passes: Annotated[list[list[Card]] | UnsetType, about("In order.")] = UNSET
    stock: list[Card] | UnsetType = UNSET
    draws: Annotated[list[bool] | UnsetType, about("In order: true for keep.")] = UNSET
    leader: int | UnsetType = UNSET
    tricks_won: Annotated[
        list[int] | UnsetType, about("By seat or side, for a sheet without plays.")
    ] = UNSET
    totals: Annotated[list[int] | UnsetType, about("By side, after the hand.")] = UNSET
    redeal: Annotated[int | UnsetType, about("The seat that called one.")] = UNSET
    players: Annotated[
        list[str | None] | UnsetType, about("At the deal, if not the history's.")
    ] = UNSET
    substituted: Annotated[list[int] | UnsetType, about("Seats that another player took.")] = UNSET
    automated: Annotated[
        list[int] | UnsetType, about("Seats for which a bot or a timeout moved.")
    ] = UNSET


class HistoryResult(Outcome):
    forfeited_seat: int | UnsetType = UNSET


class HistoryView(Struct, kw_only=True):
    variant: str | UnsetType = UNSET
    rules: Annotated[Options | UnsetType, about("Options, as in `Rules`.")] = UNSET
    scores: tuple[int, ...] | UnsetType = UNSET
    bags: tuple[int, ...] | UnsetType = UNSET
    first_hand: int | UnsetType = UNSET
    hands: list[HistoryHand]
    sets: tuple[int, ...] | UnsetType = UNSET
    sets_in_a_row: tuple[int, ...] | UnsetType = UNSET
    players: Annotated[list[str | None] | UnsetType, about("By seat, at the end.")] = UNSET
    result: HistoryResult | UnsetType = UNSET
