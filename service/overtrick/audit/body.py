"""Audits one request's body for a server, within its limits, in a process of its own."""

import io
import signal
from collections.abc import Iterator
from itertools import islice

import orjson

from overtrick.aliases import Json
from overtrick.audit.bundle import Trust
from overtrick.audit.pieces import audit_piece
from overtrick.eventlog.signing import public_keys
from overtrick.notation.history import Supplied, Unreadable
from overtrick.notation.lines import MAX_CHARACTERS, Line, TooLarge, read_lines, too_long
from overtrick.notation.reading import MAX_LINES, pieces

_CPU_SECONDS = 10
"""The longest bundle takes about two."""


def _lines(body: bytes) -> Iterator[Line | Unreadable]:
    size = 0
    for number, line in enumerate(read_lines(io.BytesIO(body)), 1):
        size += 0 if isinstance(line, Unreadable) else len(line[1]) + 1
        if isinstance(line, TooLarge) or size > MAX_CHARACTERS + 1:
            raise TooLarge(number, too_long(MAX_CHARACTERS))
        if number > MAX_LINES:
            raise TooLarge(number, f"a body may have at most {MAX_LINES:,} lines")
        yield line


def _give_up(*signal: object) -> None:
    raise TooLarge(None, f"it takes more than {_CPU_SECONDS} seconds to audit")


def audit_body(body: bytes, jwks: Json, supplied: Supplied) -> bytes | Unreadable:
    trust, verdicts = Trust(public_keys(jwks)), []
    try:
        signal.signal(signal.SIGPROF, _give_up)
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
        for piece in islice(pieces(_lines(body)), 2):
            outcome = audit_piece(piece, trust, supplied)
            if isinstance(outcome, Unreadable):
                return outcome
            verdicts.append(outcome)
    except TooLarge as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    if len(verdicts) > 1:
        return Unreadable(None, "it holds more than one history; send one at a time")
    return orjson.dumps(verdicts[0].to_json())
