"""Refereeing hand histories from files, on every core when there are many."""

import os
import signal
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice

import click
import orjson

from overtrick.audit.bundle import Trust
from overtrick.audit.pieces import audit_piece
from overtrick.audit.sheet import score_sheet
from overtrick.cli.terminal import FINDING, UNREADABLE, VALID, printable
from overtrick.notation.history import Unreadable
from overtrick.notation.reading import Piece, read_pieces

_BATCH_CHARACTERS = 2**17
_BATCHES_BEFORE_FORKING = 4

Batch = list[tuple[str, Piece | Unreadable]]
Report = tuple[bytes, Counter[int]]
"""What to print, and how many histories came to each exit code."""


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each history.")
def audit(files: tuple[str, ...], as_json: bool) -> None:
    """Referee hand histories in JSON, JSON Lines, text or PTN, gzipped or not (- is stdin).

    Exits 0 if all are valid, 1 on a finding, and 2 if any cannot be read.
    """
    outcomes: Counter[int] = Counter()
    for text, counts in _reports(_batches(files), as_json):
        click.echo(text, nl=False)
        outcomes += counts
    if not as_json and outcomes.total() > 1:
        click.echo(
            f"{outcomes.total()} histories: {outcomes[VALID]} valid, "
            f"{outcomes[FINDING]} with findings, {outcomes[UNREADABLE]} unreadable."
        )
    sys.exit(max(outcomes))


def _pieces(path: str) -> Iterator[Piece | Unreadable]:
    try:
        with click.open_file(path, "rb") as file:
            yield from read_pieces(file)  # type: ignore[arg-type]
    except OSError as error:
        yield Unreadable(None, str(error.strerror or error).lower())


def _batches(files: Iterable[str]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for path in files:
        name = printable(path)
        for piece in _pieces(path):
            batch.append((name, piece))
            size += len(piece.text) + 200 if isinstance(piece, Piece) else 200
            if size >= _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    yield batch


def _reports(batches: Iterator[Batch], as_json: bool) -> Iterator[Report]:
    """In the order of the input, with only a few batches in memory."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    for batch in islice(batches, _BATCHES_BEFORE_FORKING if cores > 1 else None):
        yield _report(batch, as_json)
    leave_ctrl_c_to_us = (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(cores, None, signal.signal, leave_ctrl_c_to_us) as pool:
        pending: deque[Future[Report]] = deque()
        for batch in batches:
            pending.append(pool.submit(_report, batch, as_json))
            if len(pending) > 3 * cores:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _report(batch: Batch, as_json: bool) -> Report:
    lines: list[bytes] = []
    counts: Counter[int] = Counter()
    unsigned = Trust(keys=None)
    for name, piece in batch:
        outcome = audit_piece(piece, unsigned)
        if isinstance(outcome, Unreadable):
            counts[UNREADABLE] += 1
            fault = {"file": name, "line": outcome.line, "error": outcome.cause}
            text = f"{name}: cannot be read: {outcome}.\n"
            lines.append(orjson.dumps(fault) if as_json else text.encode())
            continue
        counts[VALID if outcome.valid else FINDING] += 1
        if as_json:
            lines.append(orjson.dumps({"file": name, "line": piece.line, **outcome.to_json()}))
        else:
            title = f"{name}, line {piece.line} ({outcome.variant or 'bundle'})"
            lines.append(f"{title}\n{score_sheet(outcome)}\n".encode())
    return b"".join(line + b"\n" for line in lines), counts
