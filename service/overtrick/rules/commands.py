"""What can be asked of a game: a seat's moves, and the running of the table."""

from dataclasses import dataclass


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

    reason: str


Move = Draw | Look | Bid | Pass | Play
SeatCommand = Move | AddEntropy | ChangeController | Forfeit
Command = SeatCommand | Start | Pause | Resume | CallOff
