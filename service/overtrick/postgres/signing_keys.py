"""The ids of the keys that have signed for this database. The keys themselves are not in it."""

from overtrick.postgres.database import Session


def registered(db: Session) -> list[str]:
    """The latest comes last."""
    return [kid for (kid,) in db.rows("SELECT kid FROM signing_keys ORDER BY number")]


def register(db: Session, kid: str, number: int) -> None:
    """Does nothing if another process has just taken that number."""
    db.rows(
        "INSERT INTO signing_keys VALUES (%(number)s, %(kid)s) ON CONFLICT DO NOTHING",
        {"kid": kid, "number": number},
    )
