"""One connection, made ready for our statements, either directly or through a pooler."""

from collections.abc import Mapping
from typing import Any

import msgspec
import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import set_json_loads
from psycopg.types.string import TextLoader

from overtrick.problems import Unavailable

Row = tuple[Any, ...]
Connection = psycopg.Connection[Row]

# A primary that was demoted answers, but cannot be written to.
AWAY = (psycopg.OperationalError, psycopg.InterfaceError, psycopg.errors.ReadOnlySqlTransaction)
_NETWORK = {
    "connect_timeout": 3,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "application_name": "overtrick",
}
# Each statement is written for READ COMMITTED, and for an index. A plan made while a table was
# small would otherwise go on scanning it as it grows, and compiling a plan never pays here.
SETTINGS = {
    "default_transaction_isolation": "read committed",
    "DateStyle": "ISO",
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "jit": "off",
}


def connect_options(url: str) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # The parser's own message would quote the password.
        raise Unavailable("it is not of the form postgresql://user:password@host/name") from None
    defaults = {name: value for name, value in _NETWORK.items() if name not in given}
    return {"autocommit": True, "client_encoding": "utf8", **defaults}


def connect(url: str) -> Connection:
    try:
        connection = psycopg.connect(url, **connect_options(url))
        configure(connection, SETTINGS)
    except AWAY as error:
        raise Unavailable(" ".join(str(error).partition("\n")[0].split())) from None
    return connection


def configure(
    connection: Connection, settings: Mapping[str, str], pooler: bool | None = None
) -> None:
    """`pooler` says whether one is in front. If it is None, the connection is asked."""
    set_json_loads(msgspec.json.decode, connection)
    connection.adapters.register_loader("uuid", TextLoader)
    connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
    if pooler is None:
        # PgBouncer and its like make up a process id, since each transaction may get another.
        row = connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
        pooler = row != (connection.info.backend_pid,)
    if pooler:
        connection.prepare_threshold = None
    else:
        connection.execute(set_all(settings, is_local=False))


def is_pooled(connection: Connection) -> bool:
    """If so, no setting, prepared statement or LISTEN outlasts a transaction."""
    return connection.prepare_threshold is None


def set_all(settings: Mapping[str, str], is_local: bool) -> str:
    each = (f"set_config('{name}', '{value}', {is_local})" for name, value in settings.items())
    return f"SELECT {', '.join(each)}"
