"""A table's clock: time for each turn, and then a bank for each seat."""

from overtrick.aliases import Millis
from overtrick.rules.copying import Copyable
from overtrick.rules.events import ClockSettings, Event, HandDealt
from overtrick.rules.game import Game, Status


class Clock(Copyable):
    """Folded from the events' times, so a past deadline can be read and a timeout verified."""

    def __init__(self, settings: ClockSettings, seats: int) -> None:
        self.settings = settings
        self.banks = [settings.bank_seconds * 1000] * seats
        self.deadline: Millis | None = None
        self._seat = 0
        self._turn: tuple[int, int] | None = None
        self._left = 0

    def turn_ends(self) -> Millis | None:
        """When the seat to act starts to spend its bank."""
        return None if self.deadline is None else self.deadline - self.banks[self._seat]

    def follow(self, game: Game, event: Event, at: Millis, excused: Millis) -> None:
        """Takes in an event that `game` has just applied."""
        if self.deadline is not None:
            self._left = max(0, self.deadline + excused - at)
            self.banks[self._seat] = min(self.banks[self._seat], self._left)
        if isinstance(event, HandDealt) and event.banks_ms:
            self.banks = list(event.banks_ms)
        seat = game.to_act
        if seat is None or game.status is not Status.ACTIVE:
            self.deadline = None
            return
        if self._turn != (game.turn, seat):
            self._turn, self._seat = (game.turn, seat), seat
            self._left = self.settings.turn_seconds * 1000 + self.banks[seat]
        self.deadline = at + self._left
