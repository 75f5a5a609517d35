"""Who sat where. Ids are kept beside the log, so that they can be erased."""

import hmac
from collections.abc import Iterable
from typing import NamedTuple


class Seating(NamedTuple):
    """One person's time in a seat. After erasure the id and the salt are None."""

    seat: int
    from_seq: int
    player: str | None = None
    salt: str | None = None

    def commitment(self) -> str | None:
        """Salted, since an id is easy to guess."""
        if self.player is None or self.salt is None:
            return None
        return hmac.digest(bytes.fromhex(self.salt), self.player.encode(), "sha256").hex()


def players_at(seatings: Iterable[Seating], seats: int, seq: int | None = None) -> list[str | None]:
    """By seat, as of an event or at the end. `seatings` are in the order of their `from_seq`."""
    players: list[str | None] = [None] * seats
    for seating in seatings:
        if (seq is None or seating.from_seq <= seq) and seating.seat < seats:
            players[seating.seat] = seating.player
    return players
