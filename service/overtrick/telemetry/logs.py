"""One JSON object a line, on standard error."""

import logging
import os
import time
import traceback
from pathlib import Path
from typing import Any

import orjson

from overtrick.record.times import format_time

_log = logging.getLogger("overtrick")


def emit(level: int, message: str, **fields: Any) -> None:
    """Skips the logging module's records, which would cost more than judging the move."""
    if _log.isEnabledFor(level):
        _write(level, message, fields)


def failure(message: str, error: BaseException, **fields: Any) -> None:
    _write(logging.ERROR, message, fields | _describe(error))


def _describe(error: BaseException) -> dict[str, Any]:
    # An exception's text may quote a card or a credential, so only its type and place are kept.
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{'/'.join(Path(f.filename).parts[-2:])}:{f.lineno} {f.name}" for f in frames]
    return {"error": type(error).__name__, "traceback": places}


def _write(level: int, message: str, fields: dict[str, Any]) -> None:
    line = {
        "time": format_time(time.time_ns() // 1_000_000),
        "level": logging.getLevelName(level).lower(),
        "message": message,
        **fields,
    }
    try:
        # One write, so that the lines of several processes do not interleave.
        os.write(2, orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
    except OSError:
        return  # A full disk or a closed pipe must not fail a move that is already committed.


class _Handler(logging.Handler):
    """Puts the libraries' records into the same form."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        message = record.getMessage()
        # gunicorn quotes a request that it cannot handle, and a request may hold a credential.
        if message.startswith(("Invalid request", "Error handling request")):
            message = "malformed or failed request"
        fields = {"logger": record.name, **(_describe(error) if error else {})}
        _write(record.levelno, message.encode(errors="replace").decode(), fields)


def configure(level: str) -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[_Handler()], force=True)
    logging.captureWarnings(True)
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
    _log.setLevel(level)
