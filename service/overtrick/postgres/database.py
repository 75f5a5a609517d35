"""The pool of connections, and what happens when the database is away."""

import os
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import orjson
import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import set_json_loads
from psycopg.types.string import TextLoader
from psycopg_pool import ConnectionPool, PoolTimeout

from overtrick.aliases import Millis

Row = tuple[Any, ...]
Params = Mapping[str, Any] | None

NOW_MS = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"
# A primary that was demoted answers, but cannot be written to.
_AWAY = (psycopg.OperationalError, psycopg.InterfaceError, psycopg.errors.ReadOnlySqlTransaction)
_NETWORK = {
    "connect_timeout": 3,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "application_name": "overtrick",
}


class Unavailable(Exception):
    """The database cannot be reached. A write that was under way may or may not have committed."""


Connection = psycopg.Connection[Row]


def rfc3339(column: str) -> str:
    return f"""to_char({column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')"""


def _connect_options(url: str) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # The parser's own message would quote the password.
        raise Unavailable("it is not of the form postgresql://user:password@host/name") from None
    defaults = {name: value for name, value in _NETWORK.items() if name not in given}
    return {"autocommit": True, "client_encoding": "utf8", **defaults}


def connect(url: str) -> Connection:
    try:
        connection = psycopg.connect(url, **_connect_options(url))
        _configure(connection)
    except _AWAY as error:
        raise Unavailable(" ".join(str(error).partition("\n")[0].split())) from None
    return connection


def _configure(connection: Connection) -> None:
    set_json_loads(orjson.loads, connection)
    connection.adapters.register_loader("uuid", TextLoader)
    if behind_pooler(connection):
        connection.prepare_threshold = None
    else:
        # Each statement is written for an index. A plan made while a table was small would
        # otherwise go on scanning it as it grows, and compiling a plan never pays here.
        connection.execute("SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off")


def behind_pooler(connection: Connection) -> bool:
    """PgBouncer and its like make up a process id, since each transaction may get another."""
    row = connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
    return row != (connection.info.backend_pid,)


class Session:
    """Runs statements: on their own, or inside one transaction."""

    def rows(self, statement: str, params: Params = None) -> list[Row]:
        raise NotImplementedError

    def row(self, statement: str, params: Params = None) -> Row | None:
        found = self.rows(statement, params)
        return found[0] if found else None

    def value(self, statement: str, params: Params = None) -> Any:
        found = self.rows(statement, params)
        return found[0][0] if found else None


def _fetch(connection: Connection, statement: str, params: Params) -> list[Row]:
    cursor = connection.execute(statement, params)
    return cursor.fetchall() if cursor.rownumber is not None else []


class _Transaction(Session):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def rows(self, statement: str, params: Params = None) -> list[Row]:
        return _fetch(self._connection, statement, params)


class Database(Session):
    def __init__(self, url: str, size: int = 2, timeout: float | None = None) -> None:
        """`timeout` bounds each use of a connection, in seconds."""
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            url,
            min_size=1,
            max_size=size,
            kwargs=_connect_options(url),
            configure=_configure,
            # The pool backs off without limit. Giving up early lets the next request try afresh.
            reconnect_timeout=1,
            open=True,
        )
        self._away = False
        self._busy_since: dict[Connection, float] = {}
        self._closed = threading.Event()
        self._offset = time.time() - time.monotonic()
        self._offset_is_measured = False
        if timeout:
            threading.Thread(target=self._watch, args=(timeout,), daemon=True).start()

    def rows(self, statement: str, params: Params = None) -> list[Row]:
        connection = self._borrow()
        try:
            return _fetch(connection, statement, params)
        except _AWAY as error:
            raise self._lost(connection, error) from error
        finally:
            self._give_back(connection)

    @contextmanager
    def transaction(self, extra_seconds: float = 0) -> Iterator[Session]:
        """`extra_seconds` is added to the timeout."""
        connection = self._borrow()
        self._busy_since[connection] += extra_seconds
        try:
            with connection.transaction():
                # A frozen instance must not keep its locks.
                connection.execute("SET LOCAL idle_in_transaction_session_timeout = '10s'")
                yield _Transaction(connection)
        except _AWAY as error:
            raise self._lost(connection, error) from error
        finally:
            self._give_back(connection)

    def timed_row(self, statement: str, params: Params) -> Row | None:
        """For a statement whose first column is `NOW_MS`, by which `now` is set."""
        sent = time.monotonic()
        row = self.row(statement, params)
        received = time.monotonic()
        if row and (received - sent < 0.1 or not self._offset_is_measured):
            self._offset, self._offset_is_measured = row[0] / 1000 - received, True
        return row

    def read_clock(self) -> Millis:
        self.timed_row(f"SELECT {NOW_MS}", None)
        return self.now()

    def now(self) -> Millis:
        """The database's clock in milliseconds, carried on from its last reading."""
        return int((time.monotonic() + self._offset) * 1000)

    def drop_connections(self) -> None:
        self._pool.drain()

    def close(self) -> None:
        self._closed.set()
        self._pool.close(timeout=1)

    def _borrow(self) -> Connection:
        try:
            connection = self._pool.getconn(0.25 if self._away else 2)
        except (PoolTimeout, *_AWAY) as error:
            raise Unavailable("no connection is free") from error
        self._away = False
        self._busy_since[connection] = time.monotonic()
        return connection

    def _give_back(self, connection: Connection) -> None:
        del self._busy_since[connection]
        self._pool.putconn(connection)

    def _lost(self, connection: Connection, error: Exception) -> Unavailable:
        if connection.broken or isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
            # The other connections lead to the same server, and would each fail a request.
            self._away = True
            self.drop_connections()
        return Unavailable(type(error).__name__)

    def _watch(self, timeout: float) -> None:
        """A server that hangs sends no error, so the wait is ended from this side."""
        while not self._closed.wait(0.5):
            for connection, since in list(self._busy_since.items()):
                if time.monotonic() - since > timeout:
                    with suppress(OSError, psycopg.Error):
                        with socket.socket(fileno=os.dup(connection.fileno())) as hung:
                            hung.shutdown(socket.SHUT_RDWR)
