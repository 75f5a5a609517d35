"""The result that is signed when a game ends, and the bundle that proves it."""

from overtrick.record.codec import Json, encode
from overtrick.record.log import Log
from overtrick.record.times import format_time

BUNDLE_FORMAT = 1


def result_claims(log: Log, tenant: str) -> Json:
    if log.game.result is None:
        raise ValueError("the game has not ended")
    return {
        **encode(log.game.result),
        "game": log.game_id,
        "tenant": tenant,
        "commitment": log.commitment,
        "scripted": bool(log.charter.setup.deals),
        "ended_at": format_time(log.at),
        "seq": log.seq,
        "hash": log.hash.hex(),
    }


def bundle(secret: bytes, events: list[Json], jws: str | None) -> Json:
    return {
        "format": BUNDLE_FORMAT,
        "game": events[0]["game"],
        "secret": secret.hex(),
        "events": events,
        "jws": jws,
    }
