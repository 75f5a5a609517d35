"""Creating a game, once, however often it is asked for."""

import secrets
import uuid

from overtrick.record.clock import ClockSettings
from overtrick.record.codec import Charter, Json
from overtrick.record.log import Log
from overtrick.rules.commands import Start
from overtrick.rules.setup import set_up
from overtrick.store import appending
from overtrick.store.appending import Creation, NewGame
from overtrick.store.games import Head
from overtrick.tables import access
from overtrick.tables.access import Caller
from overtrick.tables.commanding import fingerprint, key_reused
from overtrick.tables.draft import Draft, announce
from overtrick.tables.problems import Problem, invalid
from overtrick.tables.replaying import keep, opened
from overtrick.tables.service import Service
from overtrick.tables.table import Table
from overtrick.views.viewer import SPECTATOR

_SETUP_FIELDS = ("variant", "rules", "dealer", "scores", "bags", "deals")


def create_game(
    service: Service, caller: Caller, asked: Json, key: str | None
) -> tuple[Json, bool]:
    """The game as a spectator sees it, and whether the first answer to this request made it."""
    if asked.get("deals"):
        access.require(caller, "play")
    charter, players = _charter(asked)
    external_ref, start = asked.get("external_ref"), asked.get("start", True)
    # Of the request as sent, so that it holds when a later release adds options; and without the
    # players' ids, which could be guessed from it after their erasure.
    seats = [seat | {"player": bool(seat.get("player"))} for seat in asked.get("seats", ())]
    request = fingerprint(asked | {"seats": seats})

    now, secret = appending.read_clock(service.db), secrets.token_bytes(32)
    log = Log(_new_id(now), secret, charter)
    head = Head(log.game_id, caller.tenant_id, "waiting", 1, bool(charter.setup.deals))
    draft = Draft(Table(log, head, external_ref, players), now)
    draft.events.append(log.write_first(now))
    if start:
        draft.add(Start(), "platform")
    batch = draft.batch()
    new = NewGame(caller.tenant_id, secret, external_ref, request, head.scripted, players)

    key_digest, webhooks_owed = key and fingerprint(key), None
    with service.db.transaction() as transaction:
        answer = key_digest and appending.creation_by_key(transaction, caller.tenant_id, key_digest)
        if answer and not _is_for(answer, new):
            raise key_reused()
        if not answer:
            webhooks_owed = appending.create(transaction, batch, new)
            answer = Creation(log.game_id, request, None, log.seq, created=True)
            if webhooks_owed is None:
                answer = appending.creation_by_ref(transaction, caller.tenant_id, external_ref)
            if not _is_for(answer, new):
                detail = "Another game was created with this external_ref, from another request."
                raise Problem("external-ref-taken", detail)
            if key_digest:
                appending.remember_creation(transaction, caller.tenant_id, key_digest, answer)
    if webhooks_owed is None:
        with opened(service, answer.game_id, answer.seq) as table:
            if answer.created:
                table.excused_ms = 0
            return table.view(SPECTATOR), answer.created
    view = draft.table.view(SPECTATOR)
    keep(service, draft.table)
    announce(service, batch, webhooks_owed)
    return view, True


def _is_for(answer: Creation, asked: NewGame) -> bool:
    return answer.request == asked.request and all(
        asked.players[int(seat)] == player for seat, player in (answer.players or {}).items()
    )


def _charter(asked: Json) -> tuple[Charter, list[str | None]]:
    setup = set_up(**{name: asked[name] for name in _SETUP_FIELDS if name in asked})
    size = setup.rules.players
    seats = asked.get("seats", [{}] * size)
    if len(seats) != size:
        raise invalid("seats", f"seats needs one entry for each of the {size} seats.")
    clock = ClockSettings(**asked["clock"]) if asked.get("clock") else None
    bots = tuple(seat.get("bot") for seat in seats)
    charter = Charter(setup, bots, clock, asked.get("bot_pace_ms", 0))
    return charter, [seat.get("player") for seat in seats]


def _new_id(now: int) -> str:
    """A version 7 UUID. Ids in time order keep the live games' index pages together."""
    random = secrets.randbits(74)
    return str(uuid.UUID(int=now << 80 | 7 << 76 | (random >> 62) << 64 | 2 << 62 | random % 2**62))
