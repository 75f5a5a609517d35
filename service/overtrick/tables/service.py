"""What one process holds. Losing any of it changes no answer."""

from collections import OrderedDict
from typing import TYPE_CHECKING

from overtrick.config import Settings
from overtrick.record.signing import KeyFile
from overtrick.store import duties, schema
from overtrick.store.credentials import Credential
from overtrick.store.database import Database, Unavailable
from overtrick.tables.hints import Hints

if TYPE_CHECKING:
    from overtrick.tables.table import Table

__all__ = ["Service", "Unavailable"]


class Service:
    def __init__(self, settings: Settings) -> None:
        if not settings.database_url or not settings.signing_key_file:
            raise ValueError("a service needs a database and a signing key")
        self.settings = settings
        self.keys = KeyFile(settings.signing_key_file)
        self.db = Database(
            settings.database_url, settings.pool_size, settings.database_timeout_seconds
        )
        self.hints = Hints(self.db, settings.listen_url or settings.database_url)
        self.tables: OrderedDict[str, Table] = OrderedDict()
        self.callers: dict[bytes, Credential] = {}

    def fault(self) -> str | None:
        """Why this process should get no traffic, if it should not."""
        if self.hints.closed.is_set():
            return "the server is shutting down"
        return schema.schema_fault(self.db)

    def backlog(self) -> dict[str, float] | None:
        try:
            return duties.backlog(self.db)
        except Unavailable:
            return None

    def close(self) -> None:
        self.hints.close()
        self.db.close()
