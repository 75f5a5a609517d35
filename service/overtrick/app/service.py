"""What one process holds. Losing any of it changes no answer."""

from overtrick.app.clock import ServiceClock
from overtrick.app.health import Health
from overtrick.app.notifier import Notifier
from overtrick.app.process_pool import ProcessPool
from overtrick.app.repository import GameRepository
from overtrick.app.signer import Signer
from overtrick.config import Settings
from overtrick.eventlog.signing import KeyFile
from overtrick.postgres import due_work, heartbeat, schema
from overtrick.postgres.credentials import Credential
from overtrick.postgres.database import DATABASE_FAULTS, Database, Unavailable, UnstorableText

__all__ = ["DATABASE_FAULTS", "Service", "Unavailable", "UnstorableText"]


class Service:
    def __init__(self, settings: Settings) -> None:
        if not settings.database_url or not settings.signing_key_file:
            raise ValueError("a service needs a database and a signing key")
        url, timeout = settings.database_url, settings.database_timeout_seconds
        self.settings = settings
        self.keys = KeyFile(settings.signing_key_file)
        self.db = Database(url, settings.pool_size, timeout)
        self._health_db = Database(url, 1, timeout, lock_timeout=min(1, timeout / 2))
        self.clock, self.signer = ServiceClock(self.db), Signer(self.keys)
        self.notifier = Notifier(self.db, settings.listen_url or url)
        self.health = Health(self.db, self._health_db, self.clock, self.signer, self.notifier)
        self.games = GameRepository(self.db, self.clock, self.signer, self.notifier)
        self.audits = ProcessPool(4)
        self.callers: dict[bytes, Credential] = {}
        self.key_uses_noted: dict[str, float] = {}

    def fault(self) -> str | None:
        """Why this process should get no traffic, if it should not."""
        if self.notifier.closed.is_set():
            return "the server is shutting down"
        if self.health.fault:
            return self.health.fault
        self.signer.check(self.db)
        return schema.schema_fault(self.db)

    def figures(self) -> dict[str, float]:
        found = {"taking_moves": float(self.health.fault is None), "database_up": 0.0}
        try:
            found |= heartbeat.figures(self.db, self.clock.now()) | {"database_up": 1.0}
            # These would wait behind whatever holds the moves up.
            return found | (
                {} if self.health.fault else due_work.backlog(self.db, self.clock.now())
            )
        except DATABASE_FAULTS:
            return found

    def close(self) -> None:
        self.notifier.close()
        self.db.close()
        self._health_db.close()
