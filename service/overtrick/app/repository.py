"""Loads games and appends to them. It owns the cache, and has the only write loop."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from threading import Semaphore
from typing import NamedTuple

from overtrick.aliases import Json
from overtrick.app.clock import ServiceClock
from overtrick.app.errors import Problem, no_such, unauthorized
from overtrick.app.loaded_game import DueFor, LoadedGame
from overtrick.app.notifier import DUE_WORK, WEBHOOKS, Notifier
from overtrick.app.pending import PendingEvents, Refused
from overtrick.app.signer import Signer
from overtrick.eventlog.codec import MALFORMED
from overtrick.eventlog.log import Log
from overtrick.postgres import appending, credentials, games
from overtrick.postgres.appending import Append, Appended, Batch
from overtrick.postgres.database import Database, Session, Unavailable
from overtrick.postgres.games import NOBODY, GameRow, IdempotencyRecord, Lookup, Requester, Stored
from overtrick.postgres.group_commit import GroupCommit
from overtrick.rules.variants import NewerFormat

_CACHED_GAMES = 20_000
_LONGEST_CACHED_SCRIPT = 50
_ATTEMPTS = 50
_ENDINGS_AT_ONCE, _ENDING_WAIT_SECONDS = 3, 5
_EVENTS_A_CATCH_UP = 200


class UnreadableGame(Exception):
    """A later release wrote it, or it is damaged. No other game is affected."""

    def __init__(self, row: GameRow, cause: str = "its log is damaged") -> None:
        super().__init__(cause)
        self.row = row


class ArchivedGame(UnreadableGame):
    pass


class KeyUsed(Exception):
    def __init__(self, first_use: IdempotencyRecord) -> None:
        self.first_use = first_use


class Lost(Enum):
    """Why a game that was known cannot be followed further."""

    REWOUND = auto()
    UNREADABLE = auto()


class Committed(NamedTuple):
    game: LoadedGame
    events: list[Json]


def replay(stored: Stored, known: LoadedGame | None = None, at: int | None = None) -> LoadedGame:
    if stored.row.is_archived:
        raise ArchivedGame(stored.row)
    try:
        if known is None:
            log = Log.replayed(stored.secret, stored.events)
        else:
            log = known.log.copy() if stored.events else known.log
            log.replay(stored.events)
    except NewerFormat as error:
        raise UnreadableGame(stored.row, str(error)) from None
    except MALFORMED as error:
        raise UnreadableGame(stored.row) from error
    if log.seq != min(stored.row.seq, at or stored.row.seq):
        raise UnreadableGame(stored.row)
    return LoadedGame(log, stored.row)


def _seat(pending: PendingEvents, transaction: Session) -> None:
    assert pending.substitute
    appending.seat_player(transaction, pending.log.game_id, pending.substitute)
    credentials.revoke_tokens(transaction, pending.log.game_id, None, pending.substitute.seat)


class GameRepository:
    def __init__(
        self, db: Database, clock: ServiceClock, signer: Signer, notifier: Notifier
    ) -> None:
        self._db, self._clock, self._signer, self._notifier = db, clock, signer, notifier
        self.on_change: Callable[[LoadedGame | None, LoadedGame, list[Json]], None] = lambda *_: (
            None
        )
        """Told of each game that is written or loaded: as it was, as it is, and the events read."""
        self._group_commit = GroupCommit(db)
        self._endings = defaultdict[int, Semaphore](partial(Semaphore, _ENDINGS_AT_ONCE))
        self._cache: OrderedDict[str, LoadedGame] = OrderedDict()

    def load(self, game_id: str, at: int | None = None) -> LoadedGame:
        """The game as it is now, or as of event `at`."""
        return self._read(game_id, at, NOBODY)[0]

    def cached_or_load(self, game_id: str) -> LoadedGame:
        """Perhaps out of date, so only for what never changes, such as the tenant and the rules."""
        return self._cache.get(game_id) or self.load(game_id)

    def catch_up(self, known: list[LoadedGame]) -> dict[str, Committed | Lost]:
        """In one statement, what has happened since to those of the games that have changed."""
        by_id, changes = {game.row.id: game for game in known}, dict[str, Committed | Lost]()
        marks = [
            {"id": row.id, "seq": log.seq, "hash": log.hash.hex(), "row_version": row.row_version}
            for log, row in known
        ]
        for stored, follows in games.changed_since(self._db, marks, _EVENTS_A_CATCH_UP):
            was = by_id[game_id := stored.row.id]
            if not follows:
                self._cache.pop(game_id, None)
                changes[game_id] = Lost.REWOUND
                continue
            try:
                game = replay(stored, was, was.log.seq + _EVENTS_A_CATCH_UP)
            except UnreadableGame:
                changes[game_id] = Lost.UNREADABLE
                continue
            if game.log.seq == game.row.seq:
                self._remember(game)
            if stored.events or game.row.row_version != was.row.row_version:
                changes[game_id] = Committed(game, stored.events)
        return changes

    def update(
        self,
        game_id: str,
        decide: Callable[[PendingEvents], None],
        by: Requester = NOBODY,
        guess: LoadedGame | None = None,
    ) -> Committed:
        """Loads the game, lets `decide` add events, appends them, and retries on a conflict.

        `guess` is tried first in place of a load, since the append checks all that was assumed.
        Nothing but a successful append is ever concluded from it.
        """
        grouped = True
        for _ in range(_ATTEMPTS):
            is_guess, game, owed_ms = guess is not None, guess, 0
            if game is None:
                game, found = self._read(game_id, None, by)
                if not found.credential_is_live:
                    raise unauthorized()
                if found.first_use:
                    raise KeyUsed(found.first_use)
                owed_ms = found.owed_ms
            pending, guess = PendingEvents(game, self._clock.now(), owed_ms), None
            try:
                decide(pending)
            except Refused:
                if not is_guess:
                    raise
            if pending.events:
                if committed := self._append(pending, by, grouped):
                    return committed
                grouped = False
            elif not is_guess:
                return Committed(game, [])
        raise Problem(
            "unavailable", "The game is changing too fast to take this command; try again."
        )

    def committed(self, pending: PendingEvents, batch: Batch, outcome: Appended) -> Committed:
        """Caches a game that has just been written, and tells whoever waits for it."""
        game = pending.game()
        self._remember(game)
        self.on_change(pending.base, game, pending.events)
        self._notifier.publish_game(batch.game_id, game.log.seq)
        if batch.columns.due_for not in (None, DueFor.TIMEOUT):
            self._notifier.publish(DUE_WORK)
        if outcome is Appended.WITH_WEBHOOKS:
            self._notifier.publish(WEBHOOKS)
        return Committed(game, pending.events)

    def _append(self, pending: PendingEvents, by: Requester, grouped: bool) -> Committed | None:
        base, batch = pending.base, pending.batch()
        append = Append(batch, base.log.hash, base.row.row_version, by)
        if pending.log.game.result:
            sign = partial(self._signer.sign_result, log=pending.log, row=base.row)
            # Endings queue here for their tenant's ledger, where they hold no connection.
            turns = self._endings[base.row.tenant_id]
            if not turns.acquire(timeout=_ENDING_WAIT_SECONDS):
                raise Unavailable("the ledger is busy")
            try:
                outcome = appending.append(self._db, append, sign)
            finally:
                turns.release()
        elif pending.substitute:
            outcome = appending.append(self._db, append, partial(_seat, pending))
        elif grouped:
            outcome = self._group_commit.append(append)
        else:
            outcome = appending.append(self._db, append)
        return None if outcome is Appended.CONFLICT else self.committed(pending, batch, outcome)

    def _read(self, game_id: str, at: int | None, by: Requester) -> tuple[LoadedGame, Lookup]:
        known = None if at else self._cache.get(game_id)
        seq = known.log.seq if known else 0
        found = games.look_up(self._db, game_id, seq, at, by, self._clock.now())
        if known and not (found and found.known_hash == known.log.hash):
            # The database was restored or failed over, and no longer has what was cached.
            self._cache.pop(game_id, None)
            return self._read(game_id, at, by)
        if found is None:
            raise no_such("game")
        self._clock.keep_up_with(found.last_beat)
        game = replay(found.game, known, at)
        if not at:
            self._remember(game)
            self.on_change(known, game, found.game.events)
        return game, found

    def _remember(self, game: LoadedGame) -> None:
        log, cached = game.log, self._cache.pop(game.row.id, game)
        if log.game.result is None and len(log.created.deals) <= _LONGEST_CACHED_SCRIPT:
            # A slow read may come back after a later write.
            self._cache[game.row.id] = cached if cached.log.seq > log.seq else game
            if len(self._cache) > _CACHED_GAMES:
                self._cache.popitem(last=False)
