"""A game and its projections, for one viewer and as of one event."""

from typing import NamedTuple

from overtrick.record.codec import Json
from overtrick.rules.setup import check_seat
from overtrick.store import events, games
from overtrick.store.games import Head
from overtrick.tables import access
from overtrick.tables.access import Caller
from overtrick.tables.fairness import breathe
from overtrick.tables.problems import invalid, no_such
from overtrick.tables.replaying import opened
from overtrick.tables.service import Service
from overtrick.tables.table import Table
from overtrick.views.events import event_view
from overtrick.views.game import tricks_view
from overtrick.views.hands import HAND_EVENTS, hands_view
from overtrick.views.viewer import SPECTATOR, Viewer


class Reading(NamedTuple):
    """A read that has been allowed. Access is judged on the game as it is now, whatever `at` is."""

    head: Head
    viewer: Viewer
    at: int | None

    @property
    def last(self) -> int:
        return self.at or self.head.seq

    def is_over_after(self, seq: int) -> bool:
        """Whether no event can follow this one."""
        return (self.at is not None or self.head.status == "ended") and seq >= self.last


def _allow(caller: Caller, table: Table, seen_as: int | str | None, at: int | None) -> Reading:
    head = access.admit(caller, table.head)
    viewer = access.viewer_for(caller, head, seen_as)
    if viewer.seat is not None:
        check_seat(table.log.game.rules, viewer.seat, "as")
    if at is not None and at > head.seq:
        raise invalid("at", f"at must be from 1 to the game's seq, {head.seq}.")
    return Reading(head, viewer, at)


def begin(
    service: Service, caller: Caller, game_id: str, seen_as: int | str | None, at: int | None
) -> Reading:
    with opened(service, game_id) as table:
        return _allow(caller, table, seen_as, at)


def game(
    service: Service, caller: Caller, game_id: str, seen_as: int | str | None, at: int | None
) -> Json:
    with opened(service, game_id, at) as table:
        return table.view(_allow(caller, table, seen_as, at).viewer)


def hands(service: Service, reading: Reading) -> Json:
    stored = events.between(service.db, reading.head.id, 1, reading.last, HAND_EVENTS)
    return {"hands": hands_view(stored, reading.viewer)}


def _span(service: Service, reading: Reading, number: int) -> tuple[int, int]:
    span = (
        events.span_of_hand(service.db, reading.head.id, number, reading.last) if number else None
    )
    if span is None:
        raise no_such("hand")
    return span


def hand(service: Service, reading: Reading, number: int) -> Json:
    first, last = _span(service, reading, number)
    stored = events.between(service.db, reading.head.id, first, last, HAND_EVENTS)
    return hands_view(stored, reading.viewer)[0]


def tricks(service: Service, reading: Reading, number: int) -> Json:
    with opened(service, reading.head.id, _span(service, reading, number)[1]) as table:
        played = table.log.game.hand
        return {"tricks": tricks_view(played) if played else []}


def scores(service: Service, reading: Reading) -> Json:
    wanted = ("game_created", "hand_scored")
    stored = events.between(service.db, reading.head.id, 1, reading.last, wanted)
    created, *scored = (event_view(event, reading.viewer)["data"] for event in stored)
    if not scored:
        return {"hands": [], "totals": created["scores"], "bags": created["bags"]}
    totals, bags = ([side[key] for side in scored[-1]["sides"]] for key in ("total", "bags"))
    return {"hands": scored, "totals": totals, "bags": bags}


def list_games(
    service: Service, caller: Caller, filters: Json, after: int | None, limit: int, order: str
) -> Json:
    found = games.listed(service.db, caller.tenant_id, filters, after, limit + 1, order == "newest")
    views = []
    for loaded in found[:limit]:
        breathe()
        views.append(Table.of(loaded).view(SPECTATOR))
    return {"games": views, "next": str(found[limit - 1].number) if len(found) > limit else None}
