"""What can be asked of a game: a seat's moves, and the running of the table.

Each class's `stored_as` is kept with refusals and idempotency keys, so it must never change.
"""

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
    SPREAD = "spread"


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
    stored_as = "draw"
    seat: int
    keep: bool


@dataclass(frozen=True, slots=True)
class Look:
    stored_as = "look"
    seat: int


@dataclass(frozen=True, slots=True)
class Bid:
    stored_as = "bid"
    seat: int
    tricks: int
    blind: bool = False


@dataclass(frozen=True, slots=True)
class Pass:
    stored_as = "pass"
    seat: int
    cards: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Play:
    stored_as = "play"
    seat: int
    card: str


@dataclass(frozen=True, slots=True)
class Claim:
    stored_as = "claim"
    seat: int


@dataclass(frozen=True, slots=True)
class Redeal:
    stored_as = "redeal"
    seat: int


@dataclass(frozen=True, slots=True)
class ChangePlayer:
    stored_as = "player"
    seat: int


@dataclass(frozen=True, slots=True)
class CallTime:
    stored_as = "time"
    finish_hand: bool = True


@dataclass(frozen=True, slots=True)
class Adjust:
    stored_as = "adjustment"
    side: int
    points: int
    reason: AdjustmentReason


@dataclass(frozen=True, slots=True)
class AddEntropy:
    stored_as = "entropy"
    seat: int
    sha256: str


@dataclass(frozen=True, slots=True)
class ChangeController:
    stored_as = "controller"
    seat: int
    bot: str | None


@dataclass(frozen=True, slots=True)
class Forfeit:
    stored_as = "forfeit"
    seat: int


@dataclass(frozen=True, slots=True)
class Start:
    stored_as = "start"


@dataclass(frozen=True, slots=True)
class Pause:
    stored_as = "pause"


@dataclass(frozen=True, slots=True)
class Resume:
    stored_as = "resume"


@dataclass(frozen=True, slots=True)
class CallOff:
    """Ends the game with no winner."""

    stored_as = "void"
    reason: Reason


Move = Draw | Look | Bid | Pass | Play | Claim | Redeal
SeatCommand = Move | AddEntropy | ChangeController | Forfeit
Command = SeatCommand | Start | Pause | Resume | CallOff | ChangePlayer | CallTime | Adjust
