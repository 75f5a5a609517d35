"""Moving ended games out of the database, and into files that verify without it."""

import gzip
import hashlib
import os
from collections.abc import Iterator
from datetime import datetime
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import msgspec

from overtrick.audit.bundle import Trust, verify_bundle
from overtrick.audit.sheet import describe_finding
from overtrick.eventlog.log import Log
from overtrick.ledger.bundles import export_line
from overtrick.notation.history import Unreadable
from overtrick.postgres import archiving, results, summaries
from overtrick.postgres.database import Database
from overtrick.postgres.results import ResultFilter, StoredResult
from overtrick.store.loaded_game import summary_of

_GAMES_A_FILE = 500


class Wait(Enum):
    """Why a sound game stays in the database for now."""

    WEBHOOKS = auto()
    OPEN_SET = auto()


class Archived(NamedTuple):
    game_id: str
    fault: str | None
    """Why the game stays in the database, if it does not verify."""
    waits_for: Wait | None = None


def archive(db: Database, trust: Trust, before: datetime, folder: Path) -> Iterator[Archived]:
    """The caller must hold the lock for archiving."""
    for left_by_a_stopped_run in folder.glob(".tenant-*.part"):
        left_by_a_stopped_run.unlink()
    only = ResultFilter(until=before, unarchived=True)
    for ledger in results.ledgers(db):
        after = 0
        while batch := results.feed(db, ledger.tenant_id, after, _GAMES_A_FILE, only):
            after = batch[-1].position
            waiting = archiving.games_with_webhooks_to_make(db)
            ready = []
            for stored in batch:
                if stored.is_in_open_set:
                    yield Archived(stored.game_id, None, Wait.OPEN_SET)
                elif stored.game_id in waiting:
                    yield Archived(stored.game_id, None, Wait.WEBHOOKS)
                else:
                    ready.append(stored)
            if ready:
                yield from _archive_batch(db, trust, folder, ledger.tenant_id, ready)


def _archive_batch(
    db: Database, trust: Trust, folder: Path, tenant_id: int, batch: list[StoredResult]
) -> Iterator[Archived]:
    # Named for its games, so that a file is only ever replaced by one that has the same.
    games = hashlib.sha256(" ".join(each.game_id for each in batch).encode()).hexdigest()[:12]
    name = f"tenant-{tenant_id}-{batch[0].position:010}-{batch[-1].position:010}-{games}.jsonl.gz"
    draft = folder / f".{name}.part"
    good = []
    try:
        _write(db, draft, batch)
        with gzip.open(draft) as lines:
            for stored, line in zip(batch, lines, strict=True):
                if not (fault := _fault(db, trust, stored, line)):
                    good.append(stored.game_id)
                yield Archived(stored.game_id, fault)
        if good:
            draft.replace(folder / name)
            _flush(folder)
            archiving.drop_events(db, good, name)
    finally:
        draft.unlink(missing_ok=True)


def _write(db: Database, path: Path, batch: list[StoredResult]) -> None:
    # It holds players' ids.
    path.touch(mode=0o600)
    with gzip.open(path, "wb", compresslevel=6) as file:
        for stored in batch:
            file.writelines(export_line(db, stored))
    _flush(path)


def _flush(path: Path) -> None:
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def _fault(db: Database, trust: Trust, stored: StoredResult, line: bytes) -> str | None:
    bundle = msgspec.json.decode(line)
    try:
        if findings := verify_bundle(bundle, trust).findings:
            return describe_finding(findings[0])
    except Unreadable as error:
        return f"{error}."
    # Lists go on showing the game, and this is the last chance to make its summary.
    log = Log.replayed(stored.secret, bundle["events"])
    summaries.save(db, log.game_id, log.hash, summary_of(log))
    return None
