"""The pool of connections, and what happens when the database is away."""

import os
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import orjson
import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import set_json_loads
from psycopg.types.string import TextLoader
from psycopg_pool import ConnectionPool, PoolTimeout

Row = tuple[Any, ...]
Params = Mapping[str, Any] | None
Connection = psycopg.Connection[Row]

# A primary that was demoted answers, but cannot be written to.
_AWAY = (psycopg.OperationalError, psycopg.InterfaceError, psycopg.errors.ReadOnlySqlTransaction)
_NETWORK = {
    "connect_timeout": 3,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "application_name": "overtrick",
}
# Each statement is written for READ COMMITTED, and for an index. A plan made while a table was
# small would otherwise go on scanning it as it grows, and compiling a plan never pays here.
_SETTINGS = {
    "default_transaction_isolation": "read committed",
    "DateStyle": "ISO",
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "jit": "off",
}
_BORROW_SECONDS = 2


class Unavailable(Exception):
    """The database cannot be reached. A write that was under way may or may not have committed."""


UnstorableText = psycopg.errors.UntranslatableCharacter
DATABASE_FAULTS = (
    Unavailable,
    psycopg.IntegrityError,
    psycopg.InternalError,
    psycopg.ProgrammingError,
)
"""Failures that no request's content can bring about."""


def rfc3339(column: str) -> str:
    return f"""to_char({column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')"""


def millis(moment: str) -> str:
    return f"floor(extract(epoch FROM {moment}) * 1000)::bigint"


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


def _configure(connection: Connection, settings: Mapping[str, str] = _SETTINGS) -> None:
    set_json_loads(orjson.loads, connection)
    connection.adapters.register_loader("uuid", TextLoader)
    connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
    if behind_pooler(connection):
        connection.prepare_threshold = None
    else:
        connection.execute(_set(settings, is_local=False))


def _set(settings: Mapping[str, str], is_local: bool) -> str:
    each = (f"set_config('{name}', '{value}', {is_local})" for name, value in settings.items())
    return f"SELECT {', '.join(each)}"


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


def _rows_of(cursor: psycopg.Cursor[Row]) -> list[Row]:
    return cursor.fetchall() if cursor.rownumber is not None else []


class _Transaction(Session):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def rows(self, statement: str, params: Params = None) -> list[Row]:
        return _rows_of(self._connection.execute(statement, params))


class Database(Session):
    def __init__(
        self, url: str, size: int = 2, timeout: float = 0, lock_timeout: float = 0
    ) -> None:
        """`timeout` bounds each use of a connection, in seconds."""
        self.faults = 0
        """How many statements have failed."""
        self._timeout, self._settings = timeout, dict(_SETTINGS)
        for name, seconds in (("statement_timeout", timeout), ("lock_timeout", lock_timeout)):
            self._settings |= {name: f"{seconds}s"} if seconds else {}
        options = _connect_options(url)
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            url,
            min_size=1,
            max_size=size,
            kwargs=options,
            configure=lambda connection: _configure(connection, self._settings),
            # The pool backs off without limit. Giving up early lets the next request try afresh.
            reconnect_timeout=1,
            open=True,
        )
        # The first connection may have to wait out every host before the one that answers.
        given: dict[str, Any] = options | conninfo_to_dict(url)
        hosts = str(given.get("host", "")).count(",") + 1
        self._patience: float = _BORROW_SECONDS + hosts * int(given["connect_timeout"])
        self._is_hung = False
        self._busy_since: dict[Connection, float] = {}
        self._closed = threading.Event()
        if timeout:
            threading.Thread(target=self._watch, daemon=True).start()

    def rows(self, statement: str, params: Params = None) -> list[Row]:
        connection = self._borrow()
        try:
            if connection.prepare_threshold is None:
                return self._through_pooler(connection, statement, params)
            return _rows_of(connection.execute(statement, params))
        except psycopg.Error as error:
            self._fail(connection, error)
        finally:
            self._give_back(connection)

    def _through_pooler(self, connection: Connection, statement: str, params: Params) -> list[Row]:
        """A pooler keeps no setting from one transaction to the next. This is one round trip."""
        try:
            with connection.pipeline():
                connection.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
                connection.execute(_set(self._settings, is_local=True))
                cursor = connection.execute(statement, params)
                connection.execute("COMMIT")
        except psycopg.Error:
            with suppress(psycopg.Error):
                connection.rollback()
            raise
        return _rows_of(cursor)

    @contextmanager
    def transaction(self, extra_seconds: float = 0, keep: bool = True) -> Iterator[Session]:
        """`extra_seconds` is added to the timeouts. Without `keep`, it is rolled back."""
        # A frozen instance must not keep its locks.
        settings = self._settings | {"idle_in_transaction_session_timeout": "10s"}
        if extra_seconds and self._timeout:
            settings |= {"statement_timeout": f"{extra_seconds}s", "lock_timeout": "0"}
        connection = self._borrow()
        self._busy_since[connection] += extra_seconds
        try:
            with connection.transaction(force_rollback=not keep):
                connection.execute(_set(settings, is_local=True))
                yield _Transaction(connection)
        except psycopg.Error as error:
            self._fail(connection, error)
        finally:
            self._give_back(connection)

    def resume(self) -> None:
        """Call it when the database is known to commit again."""
        self._is_hung = False

    def drop_connections(self) -> None:
        self._pool.drain()

    def close(self) -> None:
        self._closed.set()
        self._pool.close(timeout=1)

    def _borrow(self) -> Connection:
        if self._is_hung:
            raise Unavailable("it does not answer")
        try:
            connection = self._pool.getconn(self._patience)
        except (PoolTimeout, *_AWAY) as error:
            self._patience = min(self._patience, _BORROW_SECONDS)
            raise Unavailable("no connection is free") from error
        self._patience = _BORROW_SECONDS
        self._busy_since[connection] = time.monotonic()
        return connection

    def _give_back(self, connection: Connection) -> None:
        del self._busy_since[connection]
        self._pool.putconn(connection)

    def _fail(self, connection: Connection, error: psycopg.Error) -> NoReturn:
        self.faults += 1
        if connection.broken or isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
            # The other connections lead to the same server, and would each fail a request.
            self._patience = 0.25
            self.drop_connections()
        if isinstance(error, _AWAY):
            raise Unavailable(type(error).__name__) from error
        raise error

    def _watch(self) -> None:
        """A server that hangs does not even time a statement out, so we hang up.

        We never cancel: that would report success for a commit that no standby has yet.
        """
        while not self._closed.wait(0.5):
            for connection, since in list(self._busy_since.items()):
                if time.monotonic() - since > self._timeout + 1:
                    # Its backend may live on, so no more are started until `resume`.
                    self._is_hung = True
                    with suppress(OSError, psycopg.Error):
                        with socket.socket(fileno=os.dup(connection.fileno())) as hung:
                            hung.shutdown(socket.SHUT_RDWR)
