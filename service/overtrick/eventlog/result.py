"""The result that is signed when a game ends, the ledger of results, and the bundle."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from overtrick.aliases import Json
from overtrick.eventlog.codec import encode
from overtrick.eventlog.log import Actor, Log
from overtrick.eventlog.players import Seating
from overtrick.eventlog.times import format_time
from overtrick.rules import events

BUNDLE_FORMAT = 1
EMPTY_LEDGER = bytes(32)
MOVE_TYPES = frozenset(kind.stored_as for kind in events.MOVES)
_MOVERS = (Actor.SEAT, Actor.PLATFORM, Actor.BOT, Actor.TIMEOUT)

Moves = Counter[tuple[int, str]]
"""How many each seat has had, by their actor."""


def count_moves(stored: Iterable[Json]) -> Moves:
    return Counter((e["data"]["seat"], e["actor"]) for e in stored if e["type"] in MOVE_TYPES)


def result_claims(log: Log, tenant: str) -> Json:
    """Those that every result has."""
    if log.game.result is None:
        raise ValueError("the game has not ended")
    link = log.created.deal_set
    return {
        **encode(log.game.result),
        **({"deal_set": encode(link.table())} if link else {}),
        "game": log.game_id,
        "tenant": tenant,
        "commitment": log.created.commitment,
        "scripted": log.created.scripted,
        "ended_at": format_time(log.at),
        "seq": log.seq,
        "hash": log.hash.hex(),
    }


def seat_claims(seats: int, seatings: Sequence[Seating], moves: Moves) -> list[Json]:
    """A seat that began with no id has no seating from the first event."""
    claims = []
    for seat in range(seats):
        sat = {1: None} | {s.from_seq: s.commitment() for s in seatings if s.seat == seat}
        players = [{"from_seq": seq, "commitment": sat[seq]} for seq in sorted(sat)]
        claims.append({"players": players, "moves": {str(a): moves[seat, a] for a in _MOVERS}})
    return claims


def ledger_after(previous: bytes, jws: str) -> bytes:
    return hashlib.sha256(previous + jws.encode()).digest()


class SignedGame(NamedTuple):
    """All that a bundle holds besides the events."""

    game: str
    secret: bytes
    jws: str | None
    position: int | None = None
    external_ref: str | None = None
    seatings: Sequence[Seating] = ()
    deal_set_secret: bytes | None = None
