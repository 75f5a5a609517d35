"""Whose eyes a game is seen through."""

from typing import NamedTuple


class Viewer(NamedTuple):
    seat: int | None = None
    sees_all: bool = False

    def sees(self, seat: int, withheld: bool = False) -> bool:
        """Whether the viewer may see this seat's cards."""
        return self.sees_all or (seat == self.seat and not withheld)


SPECTATOR = Viewer()
ALL_SEEING = Viewer(sees_all=True)
