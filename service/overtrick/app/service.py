"""What one process holds. Losing any of it changes no answer."""

from overtrick.app.audit_pool import AuditPool
from overtrick.app.notifier import Notifier
from overtrick.app.repository import GameRepository
from overtrick.config import Settings
from overtrick.eventlog.signing import KeyFile
from overtrick.postgres import due_work, schema
from overtrick.postgres.credentials import Credential
from overtrick.postgres.database import Database, Unavailable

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
        self.notifier = Notifier(self.db, settings.listen_url or settings.database_url)
        self.games = GameRepository(self.db, self.keys, self.notifier)
        self.audits = AuditPool()
        self.callers: dict[bytes, Credential] = {}

    def fault(self) -> str | None:
        """Why this process should get no traffic, if it should not."""
        if self.notifier.closed.is_set():
            return "the server is shutting down"
        return schema.schema_fault(self.db)

    def backlog(self) -> dict[str, float] | None:
        try:
            return due_work.backlog(self.db)
        except Unavailable:
            return None

    def close(self) -> None:
        self.notifier.close()
        self.db.close()
