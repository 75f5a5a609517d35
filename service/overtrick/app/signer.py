"""Signs results, but only with a key that the other instances of this database would accept."""

from overtrick.aliases import Json
from overtrick.eventlog.signing import KeyFile
from overtrick.postgres import signing_keys
from overtrick.postgres.database import Session, Unavailable


class WrongKey(Unavailable):
    def __init__(self, own: str, theirs: str) -> None:
        super().__init__(
            f"this signing key ({own}) is not the one that the database's results are signed with "
            f"({theirs}); copy the key file from another instance, or run "
            "`overtrick signing-key adopt` if that file is lost"
        )


class Signer:
    def __init__(self, keys: KeyFile) -> None:
        self._keys = keys
        self._accepted: str | None = None

    def sign(self, db: Session, claims: Json) -> str:
        self.check(db)
        return self._keys.sign(claims)

    def check(self, db: Session, adopt: bool = False) -> None:
        """A new key is taken for a rotation if its file also holds the latest one."""
        own, *others = self._keys.ids()
        while own != self._accepted:
            known = signing_keys.registered(db)
            if own in known:
                self._accepted = own
            elif adopt or not known or known[-1] in others:
                signing_keys.register(db, own, len(known) + 1)
            else:
                raise WrongKey(own, known[-1])
