"""Commits together the appends that arrive while an earlier commit is under way.

Nothing waits for others to join it: on a quiet server each append is sent at once, by itself.
"""

import threading
import time
from dataclasses import dataclass, field

import psycopg

from overtrick.postgres.appending import Append, Appended, append_together
from overtrick.postgres.database import Database
from overtrick.problems import Locked, Unavailable


@dataclass
class _Group:
    appends: dict[str, Append] = field(default_factory=dict)
    outcomes: dict[str, Appended] = field(default_factory=dict)
    failure: Unavailable | None = None
    unsent: threading.Lock = field(default_factory=threading.Lock)


class GroupCommit:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._open = _Group()
        self._is_busy = False
        self._joining = threading.Lock()
        self._sending = threading.Lock()

    def append(self, one: Append) -> Appended:
        """After a conflict, try the append by itself: it may only have been in the way."""
        game_id = one.batch.game_id
        with self._joining:
            group = self._open
            is_first = not self._open.appends
            if group.appends.setdefault(game_id, one) is not one:
                return Appended.CONFLICT
            if is_first:
                group.unsent.acquire()
        if is_first:
            self._send(group)
        with group.unsent:
            if group.failure:
                raise group.failure
        return group.outcomes.get(game_id, Appended.CONFLICT)

    def _send(self, group: _Group) -> None:
        with self._sending:
            # Lets in the requests that have already arrived, and when busy, those just arriving.
            time.sleep(1e-6 if self._is_busy else 0)
            with self._joining:
                self._open = _Group()
                self._is_busy = len(group.appends) > 1
            try:
                if not group.failure:
                    outcomes = append_together(self._db, list(group.appends.values()))
                    group.outcomes = dict(zip(group.appends, outcomes, strict=True))
            except (Locked, psycopg.Error):
                pass  # One game's trouble. Tried one by one, only that game gets it.
            except Unavailable as error:
                # Those that have been waiting behind it would only wait as long again.
                group.failure = error
                if self._open.appends:
                    self._open.failure = error
            finally:
                group.unsent.release()
