"""Keeps each followed game up to date, with one read however many follow it.

A game that this process wrote, or loaded for a request, needs no read at all.
"""

import threading
import time
from collections import Counter

from overtrick.aliases import Json
from overtrick.app.access import Caller
from overtrick.app.errors import Problem
from overtrick.app.loaded_game import LoadedGame
from overtrick.app.notifier import CREDENTIALS, LISTENING
from overtrick.app.repository import Lost
from overtrick.app.service import Service
from overtrick.postgres import credentials
from overtrick.realtime.channel import Channel, Dismissal, Follower
from overtrick.telemetry import metrics

_STALE = "stale-channels"
_SWEEP_SECONDS = 2.0
_POLL_SECONDS = 0.25
"""In place of the sweep, while notifications cannot be heard."""
_DISMISSAL_OF = {Lost.REWOUND: Dismissal.LOG_REWOUND, Lost.UNREADABLE: Dismissal.UNREADABLE}


class FanOut:
    def __init__(self, service: Service) -> None:
        self._service, notifier = service, service.notifier
        self._channels: dict[str, Channel] = {}
        self._held: Counter[str | int | None] = Counter()
        """Followers by credential id, by tenant id, and under None in all."""
        self._stale: dict[str, int | None] = {}
        """Games to read again, each with the seq that would make that needless."""
        self._lock, self._swept_at = threading.RLock(), time.monotonic()
        notifier.on_game, service.games.on_change = self._notified, self._changed
        notifier.repeat(self._refresh_stale, _POLL_SECONDS, _STALE, last=self._dismiss_all)
        notifier.repeat(self._sweep_now, 3600, LISTENING)
        notifier.repeat(self._check_credentials, _SWEEP_SECONDS, CREDENTIALS)

    def follow(self, caller: Caller, game: LoadedGame) -> Follower:
        """The follower begins at `game`, which has just been loaded, or later."""
        self._check_room(caller)
        game_id = game.row.id
        if (known := self._channels.get(game_id)) and _differ(known.latest.game, game):
            while self._refresh([known]) and known.latest.game.log.seq < game.log.seq:
                pass
        with self._lock:
            if game_id not in self._channels:
                self._channels[game_id] = Channel(game)
                # A change since the load would have found no channel to tell.
                self._mark_stale(game_id)
            channel = self._channels[game_id]
            channel.followers.add(follower := Follower(caller, channel.latest))
            self._held.update([caller.id, caller.tenant_id, None])
        metrics.WAITERS.inc()
        if self._service.notifier.closed.is_set():
            follower.dismiss(Dismissal.SHUTTING_DOWN)
        return follower

    def leave(self, game_id: str, follower: Follower) -> None:
        with self._lock:
            for holder in (follower.caller.id, follower.caller.tenant_id, None):
                self._held[holder] -= 1
                if not self._held[holder]:
                    del self._held[holder]
            if channel := self._channels.get(game_id):
                channel.followers.discard(follower)
                if not channel.followers:
                    del self._channels[game_id]
        metrics.WAITERS.dec()

    def _check_room(self, caller: Caller) -> None:
        most = self._service.settings.max_waiters
        free = most - self._held[None]
        # One player cannot use up the places, nor one key or a crowd's token all of them.
        if self._held[caller.id] >= max(1, most // 2 if caller.seat is None else most // 40):
            detail = "This credential has too many streams and polls open."
            raise Problem("too-many-waiters", detail)
        if free <= 0:
            raise Problem("unavailable", "This server has no room for another stream or long poll.")
        # Each tenant leaves a tenth of what it found for those that come after.
        if self._held[caller.tenant_id] >= 9 * free:
            raise Problem("too-many-waiters", "This tenant has too many streams and polls open.")

    def _changed(self, before: LoadedGame | None, game: LoadedGame, events: list[Json]) -> None:
        with self._lock:
            channel = self._channels.get(game.row.id)
            if channel is None or not _differ(latest := channel.latest.game, game):
                return
            follows = before and not _differ(latest, before)
            is_whole = len(events) == game.log.seq - latest.log.seq
            if follows and is_whole and game.row.row_version == latest.row.row_version:
                channel.publish(game, events)
            else:
                self._mark_stale(game.row.id)

    def _notified(self, game_id: str, seq: int) -> None:
        if game_id in self._channels:
            self._mark_stale(game_id, seq)

    def _mark_stale(self, game_id: str, seq: int | None = None) -> None:
        earlier = self._stale.get(game_id, seq)
        self._stale[game_id] = seq and earlier and max(seq, earlier)
        self._service.notifier.wake(_STALE)

    def _sweep_now(self) -> None:
        self._swept_at = float("-inf")
        self._service.notifier.wake(_STALE)

    def _refresh_stale(self) -> bool:
        stale = dict(self._stale.popitem() for _ in range(len(self._stale)))
        interval = _SWEEP_SECONDS if self._service.notifier.listening else _POLL_SECONDS
        if time.monotonic() - self._swept_at >= interval:
            self._swept_at, stale = time.monotonic(), dict.fromkeys(self._channels.copy())
        channels = [(self._channels.get(game_id), seq) for game_id, seq in stale.items()]
        behind = [c for c, seq in channels if c and (not seq or c.latest.game.log.seq < seq)]
        return bool(behind) and self._refresh(behind) and bool(self._stale)

    def _refresh(self, channels: list[Channel]) -> bool:
        """Whether any had changed."""
        known = {each.latest.game.row.id: (each, each.latest) for each in channels}
        changes = self._service.games.catch_up([latest.game for _, latest in known.values()])
        for game_id, change in changes.items():
            channel, was = known[game_id]
            if isinstance(change, Lost):
                self._close(game_id, channel, _DISMISSAL_OF[change])
                continue
            game, events = change
            if game.row.row_version != was.game.row.row_version:
                # Revoking a token raises the row version, so it is sent no later event.
                self._check_credentials([channel])
            with self._lock:
                if channel.latest is was:
                    channel.publish(game, events)
                if game.row.seq > channel.latest.game.log.seq or channel.latest.game is not game:
                    self._mark_stale(game_id, game.row.seq)
        return any(not isinstance(change, Lost) for change in changes.values())

    def _close(self, game_id: str, channel: Channel, why: Dismissal) -> None:
        with self._lock:
            if self._channels.get(game_id) is channel:
                del self._channels[game_id]
        for follower in list(channel.followers):
            follower.dismiss(why)

    def _dismiss_all(self) -> None:
        for game_id, channel in self._channels.copy().items():
            self._close(game_id, channel, Dismissal.SHUTTING_DOWN)

    def _check_credentials(self, channels: list[Channel] | None = None) -> None:
        channels = channels or list(self._channels.values())
        followers = [follower for channel in channels for follower in list(channel.followers)]
        if held := {follower.caller.id for follower in followers}:
            lapsed = set(credentials.lapsed(self._service.db, list(held)))
            for follower in followers if lapsed else ():
                if follower.caller.id in lapsed:
                    follower.dismiss(Dismissal.CREDENTIAL_LAPSED)


def _differ(one: LoadedGame, other: LoadedGame) -> bool:
    return one.log.hash != other.log.hash or one.row.row_version != other.row.row_version
