"""Whose eyes a game is seen through."""

from typing import NamedTuple


class Viewer(NamedTuple):
    seat: int | None = None
    sees_all: bool = False
    sees_plays: bool = True
    """A card that is played at one table of an open deal set is still hidden at the next."""

    def sees(self, seat: int, withheld: bool = False) -> bool:
        """Whether the viewer may see this seat's cards."""
        return self.sees_all or (seat == self.seat and not withheld)


SPECTATOR = Viewer()
SCORES_ONLY = Viewer(sees_plays=False)
ALL_SEEING = Viewer(sees_all=True)
