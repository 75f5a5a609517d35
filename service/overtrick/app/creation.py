"""Creating a game, once, however often it is asked for."""

import secrets

import msgspec
from uuid6 import uuid7

from overtrick.aliases import Json, Millis
from overtrick.app import access
from overtrick.app.access import Caller
from overtrick.app.errors import Problem, invalid
from overtrick.app.idempotency import fingerprint, key_reused
from overtrick.app.loaded_game import LoadedGame
from overtrick.app.pending import PendingEvents
from overtrick.app.service import Service
from overtrick.eventlog.chain import commitment
from overtrick.eventlog.log import Actor, Log
from overtrick.postgres import appending
from overtrick.postgres.appending import Appended, Creation
from overtrick.postgres.games import GameRow, seatings
from overtrick.projections.viewer import SPECTATOR
from overtrick.rules.commands import Start
from overtrick.rules.events import ClockSettings, GameCreated, OnTimeout, SeatsMay
from overtrick.rules.setup import set_up

_SETUP_FIELDS = ("variant", "rules", "dealer", "scores", "bags", "deals", "sets")
_CLOCK_DEFAULTS = {"bank_seconds": 0, "on_timeout": OnTimeout.AUTOPLAY}


def create_game(
    service: Service, caller: Caller, asked: Json, key: str | None
) -> tuple[Json, bool]:
    """The game as a spectator sees it, and whether the first answer to this request made it."""
    if asked.get("deals"):
        access.require(caller, "play")
    # Ids in time order keep the live games' index pages together.
    game_id, secret, now = str(uuid7()), secrets.token_bytes(32), service.clock.now()
    pending = first_events(game_id, caller.tenant_id, secret, asked, now)
    batch, row = pending.batch(), pending.base.row
    # Of the request as sent, so that it holds when a later release adds options; and without the
    # players' ids, which could be guessed from it after their erasure.
    seats = [seat | {"player": bool(seat.get("player"))} for seat in asked.get("seats", ())]
    request = fingerprint(asked | {"seats": seats})

    def is_for_this(answer: Creation) -> bool:
        kept = {each for each in seatings(answer.players) if each.player and each.from_seq == 1}
        return answer.request == request and kept <= set(row.seatings)

    key_digest, outcome = key and fingerprint(key), Appended.CONFLICT
    with service.db.transaction() as transaction:
        answer = key_digest and appending.creation_by_key(transaction, row.tenant_id, key_digest)
        if answer and not is_for_this(answer):
            raise key_reused()
        if not answer:
            outcome = appending.create(transaction, batch, row, secret, request)
            answer = Creation(game_id, request, None, pending.log.seq, created=True)
            if outcome is Appended.CONFLICT:
                answer = appending.creation_by_ref(transaction, row.tenant_id, row.external_ref)
            if not is_for_this(answer):
                detail = "Another game was created with this external_ref, from another request."
                raise Problem("external-ref-taken", detail)
            if key_digest:
                appending.remember_creation(transaction, row.tenant_id, key_digest, answer)
    if outcome is not Appended.CONFLICT:
        return service.games.committed(pending, batch, outcome).game.view(SPECTATOR), True
    game = service.games.load(answer.game_id, answer.seq)
    return (game.as_first_answered() if answer.created else game).view(SPECTATOR), answer.created


def first_events(
    game_id: str, tenant_id: int, secret: bytes, asked: Json, now: Millis
) -> PendingEvents:
    setup = set_up(**{name: asked[name] for name in _SETUP_FIELDS if name in asked})
    size = setup.rules.players
    seats = asked.get("seats", [{}] * size)
    if len(seats) != size:
        raise invalid("seats", f"seats needs one entry for each of the {size} seats.")
    clock = asked.get("clock") and msgspec.convert(_CLOCK_DEFAULTS | asked["clock"], ClockSettings)
    bots = tuple(seat.get("bot") for seat in seats)
    pace, seats_may = asked.get("bot_pace_ms", 0), SeatsMay(**asked.get("seats_may", {}))
    created = GameCreated.of(setup, commitment(secret), bots, clock, pace, seats_may)
    log, reference = Log(game_id, secret, created), asked.get("external_ref")
    first = log.write(created, Actor.PLATFORM, now)
    players = [(n, 1, seat["player"]) for n, seat in enumerate(seats) if seat.get("player")]
    row = GameRow(game_id, tenant_id, log.game.status, 1, created.scripted, reference, players)
    pending = PendingEvents(LoadedGame(log, row), now)
    pending.events.append(first)
    if asked.get("start", True):
        pending.add(Start(), Actor.PLATFORM)
    return pending
