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
    SETS = "sets"
    TIME = "time"


CALLED_OFF = (Reason.VOID, Reason.EXPIRED)


class AdjustmentReason(StrEnum):
    LATE = "late"
    SLOW_PLAY = "slow_play"
    TABLE_TALK = "table_talk"
    RENEGE = "renege"
    CORRECTION = "correction"
    OTHER = "other"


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
class Claim:
    seat: int


@dataclass(frozen=True, slots=True)
class Redeal:
    seat: int


@dataclass(frozen=True, slots=True)
class ChangePlayer:
    seat: int


@dataclass(frozen=True, slots=True)
class CallTime:
    finish_hand: bool = True


@dataclass(frozen=True, slots=True)
class Adjust:
    side: int
    points: int
    reason: AdjustmentReason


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


Move = Draw | Look | Bid | Pass | Play | Claim | Redeal
SeatCommand = Move | AddEntropy | ChangeController | Forfeit
Command = SeatCommand | Start | Pause | Resume | CallOff | ChangePlayer | CallTime | Adjust
