"""One game's log: replays stored events, and writes the next ones onto the chain."""

from collections.abc import Iterable
from dataclasses import replace

from overtrick.record import chain, codec
from overtrick.record.clock import Clock
from overtrick.record.codec import Charter, Json
from overtrick.record.shuffle import shuffled
from overtrick.record.times import format_time, parse_time
from overtrick.rules.events import Event, HandDealt
from overtrick.rules.game import Game
from overtrick.rules.sequel import sequel


class Log:
    def __init__(self, game_id: str, secret: bytes, charter: Charter) -> None:
        self.game_id, self.secret, self.charter = game_id, secret, charter
        self.commitment = chain.commitment(secret)
        self.game = Game(charter.setup, charter.bots)
        self.clock = Clock(charter.clock, len(charter.bots)) if charter.clock else None
        self.seq, self.hash, self.at = 0, chain.GENESIS, 0

    @classmethod
    def replayed(cls, secret: bytes, stored: list[Json]) -> "Log":
        """`stored` is the first event, then every event from any hand's deal (or the second) on."""
        first = stored[0]
        log = cls(first["game"], secret, codec.decode_charter(first["data"]))
        log.seq, log.hash, log.at = 1, bytes.fromhex(first["hash"]), parse_time(first["at"])
        log.replay(stored[1:])
        return log

    def replay(self, events: Iterable[Json]) -> None:
        for stored in events:
            self._fold(codec.decode(stored), parse_time(stored["at"]), stored.get("excused_ms", 0))
            self.seq, self.hash = stored["seq"], bytes.fromhex(stored["hash"])

    def write_first(self, at: int) -> Json:
        self.at = at
        data = codec.encode_charter(self.charter, self.commitment)
        return self._chain(codec.CREATED, data, "platform", 0)

    def write(self, event: Event, actor: str, at: int, excused: int = 0) -> Json:
        """`excused` is how long an outage has kept the seat to act waiting, in milliseconds."""
        self._fold(event, max(at, self.at), excused)
        return self._chain(codec.TYPE_OF[type(event)], codec.encode(event), actor, excused)

    def write_all(self, event: Event, actor: str, at: int, excused: int = 0) -> list[Json]:
        """Writes the event, and all that the referee must do after it."""
        written = [self.write(event, actor, at, excused)]
        while owed := self.owed():
            written.append(self.write(owed, "referee", at))
        return written

    def owed(self) -> Event | None:
        event = sequel(self.game, self._shuffle)
        if self.clock and isinstance(event, HandDealt):
            return replace(event, banks_ms=tuple(self.clock.banks))
        return event

    def _shuffle(self, hand: int) -> list[str]:
        return shuffled(self.game.rules.pack.cards, self.secret, hand, self.game.entropy)

    def _fold(self, event: Event, at: int, excused: int) -> None:
        self.game.apply(event)
        self.at = at
        if self.clock:
            self.clock.follow(self.game, event, at, excused)

    def _chain(self, type_: str, data: Json, actor: str, excused: int) -> Json:
        self.seq += 1
        stored = {
            "game": self.game_id,
            "seq": self.seq,
            "type": type_,
            "version": codec.VERSION,
            "at": format_time(self.at),
            "actor": actor,
            "data": data,
        }
        if excused:
            stored["excused_ms"] = excused
        self.hash = chain.link(self.secret, self.hash, stored)
        stored["hash"] = self.hash.hex()
        return stored
