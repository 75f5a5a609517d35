"""The result that is signed when a game ends, and the bundle that proves it."""

from overtrick.aliases import Json
from overtrick.eventlog.codec import encode
from overtrick.eventlog.log import Log
from overtrick.eventlog.times import format_time

BUNDLE_FORMAT = 1


def result_claims(log: Log, tenant: str) -> Json:
    if log.game.result is None:
        raise ValueError("the game has not ended")
    return {
        **encode(log.game.result),
        "game": log.game_id,
        "tenant": tenant,
        "commitment": log.created.commitment,
        "scripted": log.created.scripted,
        "ended_at": format_time(log.at),
        "seq": log.seq,
        "hash": log.hash.hex(),
    }


def bundle(game_id: str, secret: bytes, events: list[Json], jws: str | None) -> Json:
    return {
        "format": BUNDLE_FORMAT,
        "game": game_id,
        "secret": secret.hex(),
        "events": events,
        "jws": jws,
    }
