"""One game's log: replays stored events, and writes the next ones onto the chain."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Self

from msgspec.structs import replace

from overtrick.aliases import Json, Millis
from overtrick.eventlog import chain, codec
from overtrick.eventlog.clock import Clock
from overtrick.eventlog.shuffle import shuffled
from overtrick.eventlog.times import format_time, parse_time
from overtrick.rules.automatic import next_automatic_event
from overtrick.rules.copying import Copyable
from overtrick.rules.events import Event, GameCreated, HandDealt
from overtrick.rules.game import Game


class Actor(StrEnum):
    SEAT = "seat"
    PLATFORM = "platform"
    BOT = "bot"
    TIMEOUT = "timeout"
    REFEREE = "referee"


class Log(Copyable):
    def __init__(self, game_id: str, secret: bytes, created: GameCreated) -> None:
        """Before its first event, `created`, has been written or replayed."""
        self.game_id, self.secret, self.created = game_id, secret, created
        self.game = Game(created.setup(), created.bots)
        self.clock = Clock(created.clock, len(created.bots)) if created.clock else None
        self.seq, self.hash, self.at = 0, chain.GENESIS, 0
        self.created_at = 0

    @classmethod
    def replayed(cls, secret: bytes, stored: list[Json]) -> Self:
        """`stored` is the first event, then every event from any hand's deal (or the second) on."""
        created = codec.decode(stored[0])
        if not isinstance(created, GameCreated):
            raise ValueError("the log has lost its first event")
        log = cls(stored[0]["game"], secret, created)
        log.record(created, stored[0])
        log.replay(stored[1:])
        return log

    def replay(self, events: Iterable[Json]) -> None:
        for stored in events:
            self.record(codec.decode(stored), stored)

    def record(self, event: Event, stored: Json) -> None:
        """Takes in a stored event that has been decoded."""
        if stored["seq"] != self.seq + 1 and not isinstance(event, HandDealt):
            raise ValueError(f"event {self.seq + 1} is missing")
        self._fold(event, stored["actor"], parse_time(stored["at"]), stored.get("excused_ms", 0))
        self.seq, self.hash = stored["seq"], bytes.fromhex(stored["hash"])

    def write(self, event: Event, actor: Actor, at: Millis, excused: Millis = 0) -> Json:
        """`excused` is how long an outage has kept the seat to act waiting."""
        self._fold(event, actor, max(at, self.at), excused)
        self.seq += 1
        stored = {
            "game": self.game_id,
            "seq": self.seq,
            "type": event.stored_as,
            "version": event.version,
            "at": format_time(self.at),
            "actor": actor,
            "data": codec.encode(event),
        }
        if excused:
            stored["excused_ms"] = excused
        self.hash = chain.link(self.secret, self.hash, stored)
        stored["hash"] = self.hash.hex()
        return stored

    def write_all(self, event: Event, actor: Actor, at: Millis, excused: Millis = 0) -> list[Json]:
        """Writes the event, and all that the referee must do after it."""
        written = [self.write(event, actor, at, excused)]
        while owed := self.owed():
            written.append(self.write(owed, Actor.REFEREE, at))
        return written

    def owed(self) -> Event | None:
        event = next_automatic_event(self.game, self._shuffle)
        if self.clock and isinstance(event, HandDealt):
            clock = self.clock
            return replace(event, banks_ms=tuple(clock.banks), timeouts=tuple(clock.timeouts))
        return event

    def _shuffle(self, hand: int) -> list[str]:
        return shuffled(self.game.rules.pack.cards, self.secret, hand, self.game.entropy)

    def _fold(self, event: Event, actor: str, at: Millis, excused: Millis) -> None:
        self.at = at
        if event is self.created:
            self.created_at = at
            return
        self.game.apply(event)
        if self.clock:
            self.clock.follow(self.game, event, at, excused, actor == Actor.TIMEOUT)
