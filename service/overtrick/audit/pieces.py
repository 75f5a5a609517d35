"""From a piece of a file to its verdicts."""

from collections.abc import Callable, Iterator

from overtrick.audit.bundle import Trust, verify_bundle
from overtrick.audit.history import audit_history
from overtrick.audit.verdict import Verdict
from overtrick.notation.history import History, Unreadable
from overtrick.notation.reading import Piece, read_piece


def audit_piece(
    piece: Piece | Unreadable, trust: Trust, breathe: Callable[[], None] = lambda: None
) -> Iterator[Verdict | Unreadable]:
    for read in [piece] if isinstance(piece, Unreadable) else read_piece(piece, breathe):
        if isinstance(read, History):
            yield audit_history(read, breathe)
        elif isinstance(read, Unreadable):
            yield read
        else:
            try:
                yield verify_bundle(read, trust, breathe)
            except Unreadable as fault:
                yield Unreadable(piece.line, fault.cause)
