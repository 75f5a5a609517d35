"""From a piece of a file to its verdict."""

from overtrick.audit.bundle import Trust, verify_bundle
from overtrick.audit.history import audit_history
from overtrick.audit.verdict import Verdict
from overtrick.notation.history import NOTHING_SUPPLIED, History, Supplied, Unreadable
from overtrick.notation.reading import Piece, read_piece


def audit_piece(
    piece: Piece | Unreadable, trust: Trust, supplied: Supplied = NOTHING_SUPPLIED
) -> Verdict | Unreadable:
    if isinstance(piece, Unreadable):
        return piece
    try:
        read = read_piece(piece, supplied)
        return audit_history(read) if isinstance(read, History) else verify_bundle(read, trust)
    except Unreadable as fault:
        return Unreadable(fault.line or piece.line, fault.cause, piece.worksheet)
