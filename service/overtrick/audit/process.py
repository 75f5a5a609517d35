"""Audits request bodies for a server, one after another, until its input is closed."""

import io
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import orjson

from overtrick.aliases import Json
from overtrick.audit.bundle import Trust
from overtrick.audit.pieces import audit_piece
from overtrick.eventlog.signing import public_keys
from overtrick.notation.history import Unreadable
from overtrick.notation.lines import MAX_CHARACTERS, Line, TooLarge, read_lines
from overtrick.notation.reading import MAX_LINES, pieces
from overtrick.telemetry import logs


def _lines(body: bytes) -> Iterator[Line | Unreadable]:
    for number, line in enumerate(read_lines(io.BytesIO(body), MAX_CHARACTERS)):
        if number > MAX_LINES:
            raise TooLarge(number, f"a body may have at most {MAX_LINES:,} lines")
        yield line


def audit_body(body: bytes, jwks: Json) -> bytes | Unreadable:
    trust, verdicts = Trust(public_keys(jwks)), []
    try:
        for piece in islice(pieces(_lines(body)), 2):
            outcome = audit_piece(piece, trust)
            if isinstance(outcome, Unreadable):
                return outcome
            verdicts.append(outcome)
    except TooLarge as error:
        return error
    if len(verdicts) > 1:
        return Unreadable(None, "it holds more than one history; send one at a time")
    return orjson.dumps(verdicts[0].to_json())


if __name__ == "__main__":
    os.nice(10)  # Moves come first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the server finishes its requests.
    logs.configure("WARNING")
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(audit_body(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.flush()
