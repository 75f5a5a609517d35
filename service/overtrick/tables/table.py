"""A game in memory: its replayed log, and what is kept beside the log."""

from dataclasses import dataclass

from overtrick.record.codec import Json
from overtrick.record.log import Log
from overtrick.record.times import format_time
from overtrick.store.appending import Standing
from overtrick.store.games import Head, Loaded
from overtrick.views.game import game_view
from overtrick.views.viewer import Viewer

TIMEOUT, BOT, BOTS_ALONE = "timeout", "bot", "bots_alone"


@dataclass(slots=True)
class Table:
    log: Log
    head: Head
    """The game as it was last read or written, even if `log` stops at an earlier event."""
    external_ref: str | None
    players: list[str | None]
    edition: int = 0
    excused_ms: int = 0

    @classmethod
    def of(cls, loaded: Loaded, known: Log | None = None) -> "Table":
        log = known or Log.replayed(loaded.secret, loaded.events)
        if known:
            known.replay(loaded.events)
        players = [loaded.players.get(str(seat)) for seat in range(log.game.rules.players)]
        excused = loaded.excused_ms if log.seq == loaded.head.seq else 0
        return cls(log, loaded.head, loaded.external_ref, players, loaded.edition, excused)

    def view(self, viewer: Viewer) -> Json:
        log, clock = self.log, self.log.clock
        deadline = clock and clock.deadline
        return {
            "id": log.game_id,
            "external_ref": self.external_ref,
            "commitment": log.commitment,
            "seq": log.seq,
            "hash": log.hash.hex(),
            "updated_at": format_time(log.at),
            "deadline": format_time(deadline + self.excused_ms) if deadline else None,
            "clock": clock and {**clock.settings._asdict(), "banks_ms": list(clock.banks)},
            **game_view(log.game, viewer, self.players),
        }


def duty(log: Log, excused_ms: int) -> tuple[str, int] | None:
    """What a worker must do for the game if nobody else acts, and when."""
    game, clock = log.game, log.clock
    seat = game.to_act
    if seat is None or game.status != "active":
        return None
    if game.bots[seat]:
        paced = log.at + log.charter.bot_pace_ms
        # Whatever its pace, and whatever else happens meanwhile, it moves within the turn's time.
        due = min(paced, clock.turn_ends() or paced) if clock else paced
        return BOTS_ALONE if all(game.bots) else BOT, due
    return (TIMEOUT, clock.deadline + excused_ms) if clock and clock.deadline else None


def standing(log: Log, excused_ms: int = 0) -> Standing:
    due = duty(log, excused_ms)
    return Standing(
        log.game.status,
        log.seq,
        log.hash,
        format_time(log.at),
        timed=bool(log.clock and log.clock.deadline),
        due_for=due[0] if due else None,
        due_at=format_time(due[1]) if due else None,
    )
