"""What can happen in a game. Field names are the stored form's, so they never change."""

from dataclasses import dataclass

from overtrick.rules.scoring import SideScore

STATUSES = ("waiting", "active", "paused", "ended")


@dataclass(frozen=True, slots=True)
class EntropyAdded:
    seat: int
    sha256: str


@dataclass(frozen=True, slots=True)
class GameStarted:
    pass


@dataclass(frozen=True, slots=True)
class HandDealt:
    """Carries all that is needed from earlier hands, so that a replay can begin here."""

    hand: int
    dealer: int
    cards: tuple[tuple[str, ...], ...]
    stock: tuple[str, ...] | None
    withheld: tuple[bool, ...]
    turn: int
    scores: tuple[int, ...]
    bags: tuple[int, ...]
    bots: tuple[str | None, ...]
    entropy: tuple[str | None, ...]
    banks_ms: tuple[int, ...] | None = None


@dataclass(frozen=True, slots=True)
class CardDrawn:
    seat: int
    keep: bool
    card: str
    discarded: str


@dataclass(frozen=True, slots=True)
class CardsSeen:
    seat: int
    cards: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class BidMade:
    seat: int
    tricks: int
    blind: bool


@dataclass(frozen=True, slots=True)
class CardsPassed:
    seat: int
    to: int
    cards: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class CardPlayed:
    seat: int
    card: str


@dataclass(frozen=True, slots=True)
class TrickWon:
    trick: int
    winner: int


@dataclass(frozen=True, slots=True)
class HandScored:
    hand: int
    sides: tuple[SideScore, ...]


@dataclass(frozen=True, slots=True)
class ControllerChanged:
    seat: int
    bot: str | None


@dataclass(frozen=True, slots=True)
class GamePaused:
    pass


@dataclass(frozen=True, slots=True)
class GameResumed:
    pass


@dataclass(frozen=True, slots=True)
class GameEnded:
    reason: str
    winners: tuple[int, ...]
    scores: tuple[int, ...]
    forfeited_seat: int | None = None


Event = (
    EntropyAdded
    | GameStarted
    | HandDealt
    | CardDrawn
    | CardsSeen
    | BidMade
    | CardsPassed
    | CardPlayed
    | TrickWon
    | HandScored
    | ControllerChanged
    | GamePaused
    | GameResumed
    | GameEnded
)
