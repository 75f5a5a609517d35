"""The types of the main answers. They are plain dicts, and may hold more than is listed here."""

from typing import NotRequired, TypedDict

from overtrick.aliases import Json

Legal = TypedDict(
    "Legal",
    {
        "bids": list[int],
        "cards": list[str],
        "draw": bool,
        "look": bool,
        "blind_nil": bool,
        "pass": int,
        "blind_bids": list[int],
        "claim": bool,
        "redeal": bool,
    },
)


class You(TypedDict):
    seat: int
    drawn: str | None
    legal: Legal


class Seat(TypedDict):
    seat: int
    side: int
    player: str | None
    bot: str | None
    bid: int | None
    hint: bool
    blind: bool
    withheld: bool
    tricks: int
    cards_left: int
    cards: list[str] | None


class Side(TypedDict):
    side: int
    seats: list[int]
    score: int
    bags: int
    contract: int | None
    sets: int | None


class Play(TypedDict):
    seat: int
    card: str


class Trick(TypedDict):
    trick: int
    leader: int
    plays: list[Play]
    winner: int | None


class Outcome(TypedDict):
    reason: str
    winners: list[int]
    scores: list[int]


class Game(TypedDict):
    id: str
    external_ref: str | None
    status: str
    variant: str
    rules: Json
    scripted: bool
    commitment: str
    seq: int
    hash: str
    created_at: str
    updated_at: str
    turn: int
    hand: int | None
    dealer: int
    phase: str | None
    to_act: int | None
    deadline: str | None
    clock: Json | None
    seats_may: dict[str, bool]
    time_called: bool
    spades_broken: bool
    seats: list[Seat]
    sides: list[Side]
    trick: list[Play]
    last_trick: Trick | None
    you: You | None
    result: Outcome | None


class Event(TypedDict):
    seq: int
    type: str
    at: str
    actor: str
    data: Json
    hash: str


class Answer(TypedDict):
    events: list[Event]
    game: Game


class Result(Outcome):
    game: str
    tenant: str
    commitment: str
    scripted: bool
    ended_at: str
    forfeited_seat: int | None
    seq: int
    hash: str
    jws: str
    external_ref: str | None
    players: list[str | None]
    position: NotRequired[int]
    previous: NotRequired[str]
    seats: NotRequired[list[Json]]
