"""Getting a game into memory, from the cache and the log.

A table is taken out of the cache while it is in use, so it never has two users at once.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from overtrick.store import events, games
from overtrick.store.games import Lookup
from overtrick.tables.problems import no_such
from overtrick.tables.service import Service
from overtrick.tables.table import Table

_CACHED_TABLES = 20_000
_LONGEST_CACHED_SCRIPT = 50
_CATCH_UP_EVENTS = 50


def take(service: Service, game_id: str) -> Table | None:
    return service.tables.pop(game_id, None)


def keep(service: Service, table: Table) -> None:
    log = table.log
    if log.game.result is None and len(log.charter.setup.deals) <= _LONGEST_CACHED_SCRIPT:
        service.tables[log.game_id] = table
        if len(service.tables) > _CACHED_TABLES:
            with suppress(KeyError):
                service.tables.popitem(last=False)


def catch_up(service: Service, table: Table) -> bool:
    """Replays the moves that other processes have taken, and says whether there were any.

    Much cheaper than `refresh`, but it leaves the rest of the table as it was.
    """
    log = table.log
    stored = events.since(service.db, log.game_id, log.seq, _CATCH_UP_EVENTS)
    if len(stored) < 2 or stored[0]["hash"] != log.hash.hex():
        return False
    log.replay(stored[1:])
    table.excused_ms = 0
    return True


def refresh(
    service: Service,
    game_id: str,
    cached: Table | None,
    at: int | None = None,
    credential_id: str | None = None,
    key: bytes | None = None,
) -> tuple[Table, Lookup]:
    known = cached.log if cached else None
    found = games.look_up(service.db, game_id, known.seq if known else 0, at, credential_id, key)
    if found is None:
        raise no_such("game")
    if known and found.known_hash != known.hash:
        # The database was restored or failed over, and no longer has what was cached.
        return refresh(service, game_id, None, at, credential_id, key)
    return Table.of(found.game, known), found


@contextmanager
def opened(service: Service, game_id: str, at: int | None = None) -> Iterator[Table]:
    """The game as of event `at`, or as it is now, for reading."""
    table, _ = refresh(service, game_id, None if at else take(service, game_id), at)
    try:
        yield table
    finally:
        if not at:
            keep(service, table)
