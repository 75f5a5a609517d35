"""What can be asked of a game: a seat's moves, and the running of the table."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    """Why a game ended."""

    TARGET = "target"
    FLOOR = "floor"
    MAX_HANDS = "max_hands"
    BOSTON = "boston"
    FORFEIT = "forfeit"
    VOID = "void"
    EXPIRED = "expired"


CALLED_OFF = (Reason.VOID, Reason.EXPIRED)


@dataclass(frozen=True, slots=True)
class Draw:
    seat: int
    keep: bool


@dataclass(frozen=True, slots=True)
class Look:
    seat: int


@dataclass(frozen=True, slots=True)
class Bid:
    seat: int
    tricks: int
    blind: bool = False


@dataclass(frozen=True, slots=True)
class Pass:
    seat: int
    cards: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Play:
    seat: int
    card: str


@dataclass(frozen=True, slots=True)
class AddEntropy:
    seat: int
    sha256: str


@dataclass(frozen=True, slots=True)
class ChangeController:
    seat: int
    bot: str | None


@dataclass(frozen=True, slots=True)
class Forfeit:
    seat: int


@dataclass(frozen=True, slots=True)
class Start:
    pass


@dataclass(frozen=True, slots=True)
class Pause:
    pass


@dataclass(frozen=True, slots=True)
class Resume:
    pass


@dataclass(frozen=True, slots=True)
class CallOff:
    """Ends the game with no winner."""

    reason: Reason


Move = Draw | Look | Bid | Pass | Play
SeatCommand = Move | AddEntropy | ChangeController | Forfeit
Command = SeatCommand | Start | Pause | Resume | CallOff
