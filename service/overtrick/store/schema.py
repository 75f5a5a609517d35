"""Migrating the database, and knowing whether it has been."""

import psycopg

from overtrick.shipped import shipped
from overtrick.store.database import Session, Unavailable, connect

REVISION = "0001"
"""The schema that this release runs on."""
_MIGRATION_LOCK = int.from_bytes(b"overtrk", "big")


class CannotMigrate(Exception):
    pass


def migrate(url: str) -> None:
    # Imported here because they take longer to load than all the rest of a server's start.
    import sqlalchemy
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config()
    config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
    with connect(url) as raw:
        raw.autocommit = False
        engine = sqlalchemy.create_engine(
            "postgresql+psycopg://", creator=lambda: raw, poolclass=sqlalchemy.NullPool
        )
        try:
            with engine.begin() as connection:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except CommandError:
            raise CannotMigrate("its schema is from a later release of Overtrick") from None
        except sqlalchemy.exc.DBAPIError as error:
            raise CannotMigrate(str(error.orig).partition("\n")[0]) from None


def schema_fault(db: Session) -> str | None:
    """What stops this release from using the database, if anything."""
    try:
        found = db.value("SELECT version_num FROM alembic_version")
    except psycopg.errors.UndefinedTable:
        found = None
    except psycopg.errors.InsufficientPrivilege:
        return "this database role may not read Overtrick's tables; grant it access"
    if found == REVISION:
        return None
    if found is None or found < REVISION:
        return "the database is not migrated; run `overtrick migrate`"
    return "the database's schema is from another release; upgrade Overtrick"


def durability_warning(db: Session) -> str | None:
    for setting in ("fsync", "synchronous_commit"):
        if db.value("SELECT current_setting(%(name)s)", {"name": setting}) == "off":
            return f"PostgreSQL has {setting} off, so a crash can lose moves that were answered."
    return None


def reachable(url: str) -> None:
    """Raises `Unavailable` with the server's own reason, which a pool would hide."""
    with connect(url) as connection:
        if connection.execute("SELECT pg_is_in_recovery()").fetchone() == (True,):
            raise Unavailable("it is a standby, and Overtrick needs the primary")
