"""The games that are followed in this process, and which of them must be read again."""

import threading

from overtrick.games.access import Caller
from overtrick.realtime.channel import Channel, Dismissal, Follower
from overtrick.realtime.updates import Update
from overtrick.runtime.loops import Loops, Topic
from overtrick.store.loaded_game import LoadedGame
from overtrick.store.repository import Committed, GameChange


class Channels:
    def __init__(self, loops: Loops) -> None:
        self._loops = loops
        self._lock = threading.Lock()
        self._channels: dict[str, Channel] = {}
        self._stale: dict[str, int | None] = {}
        """Games to read again, each with the seq that would make that needless."""

    def get(self, game_id: str) -> Channel | None:
        return self._channels.get(game_id)

    def all(self) -> list[Channel]:
        return list(self._channels.values())

    def add_follower(self, caller: Caller, game: LoadedGame) -> Follower:
        game_id = game.row.id
        with self._lock:
            if game_id not in self._channels:
                self._channels[game_id] = Channel(game)
                # A change since the load would have found no channel to tell.
                self._mark_stale(game_id)
            channel = self._channels[game_id]
            follower = Follower(caller, channel.latest)
            channel.followers.add(follower)
        return follower

    def remove_follower(self, game_id: str, follower: Follower) -> None:
        with self._lock:
            if channel := self._channels.get(game_id):
                channel.followers.discard(follower)
                if not channel.followers:
                    del self._channels[game_id]

    def close(self, channel: Channel, why: Dismissal) -> None:
        with self._lock:
            if self._channels.get(channel.game_id) is channel:
                del self._channels[channel.game_id]
        for follower in list(channel.followers):
            follower.dismiss(why)

    def changed_here(self, change: GameChange) -> None:
        """A game that this process wrote, or loaded for a request, needs no read at all."""
        game = change.game
        with self._lock:
            channel = self._channels.get(game.row.id)
            if channel is None or not differ(channel.latest.game, game):
                return
            latest = channel.latest.game
            follows = change.before and not differ(latest, change.before)
            is_whole = len(change.events) == game.log.seq - latest.log.seq
            if follows and is_whole and game.row.row_version == latest.row.row_version:
                channel.publish(game, change.events)
            else:
                self._mark_stale(game.row.id)

    def changed_elsewhere(self, game_id: str, seq: int) -> None:
        if game_id in self._channels:
            self._mark_stale(game_id, seq)

    def caught_up(self, channel: Channel, read_after: Update, found: Committed) -> None:
        game = found.game
        with self._lock:
            if channel.latest is read_after:
                channel.publish(game, found.events)
            if game.row.seq > channel.latest.game.log.seq or channel.latest.game is not game:
                self._mark_stale(game.row.id, game.row.seq)

    def take_stale(self) -> list[Channel]:
        stale = [self._stale.popitem() for _ in range(len(self._stale))]
        return [
            channel
            for game_id, seq in stale
            if (channel := self._channels.get(game_id))
            and (seq is None or channel.latest.game.log.seq < seq)
        ]

    def _mark_stale(self, game_id: str, seq: int | None = None) -> None:
        earlier = self._stale.get(game_id, seq)
        self._stale[game_id] = max(seq, earlier) if seq and earlier else None
        self._loops.wake(Topic.STALE_CHANNELS)


def differ(one: LoadedGame, other: LoadedGame) -> bool:
    return one.log.hash != other.log.hash or one.row.row_version != other.row.row_version
