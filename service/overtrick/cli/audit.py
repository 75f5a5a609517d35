"""Refereeing hand histories from files."""

import sys
from collections import Counter
from functools import partial

import click
import orjson

from overtrick.audit.pieces import audit_piece
from overtrick.audit.sheet import score_sheet
from overtrick.cli import inputs
from overtrick.cli.parallel import on_every_core, pieces_of
from overtrick.cli.terminal import FINDING, UNREADABLE, VALID, Failure
from overtrick.eventlog.signing import BadKeys
from overtrick.notation.history import Supplied, Unreadable
from overtrick.notation.reading import Piece


@click.command()
@inputs.files
@inputs.rules
@inputs.keys
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each history.")
def audit(
    files: tuple[str, ...],
    variant: str | None,
    rule: tuple[str, ...],
    keys: str | None,
    as_json: bool,
) -> None:
    """Referee histories in JSON, text, CSV or PTN, and bundles, gzipped or not (- is stdin).

    Exits 0 if nothing is found, 1 on a finding, and 2 if anything cannot be read.
    """
    try:
        report = partial(_report, inputs.read_jwks(keys), inputs.supplied(variant, rule), as_json)
    except (Unreadable, BadKeys) as error:
        raise Failure(f"Cannot read {keys}: {error}.") from None
    outcomes, out = Counter[int](), sys.stdout.buffer
    for text, outcome in on_every_core(report, pieces_of(files)):
        out.write(text + b"\n")
        outcomes[outcome] += 1
    out.flush()
    if not as_json and outcomes.total() > 1:
        click.echo(
            f"{outcomes.total()} histories: {outcomes[VALID]} valid, "
            f"{outcomes[FINDING]} with findings, {outcomes[UNREADABLE]} unreadable."
        )
    sys.exit(max(outcomes))


def _report(
    jwks: bytes | None, supplied: Supplied, as_json: bool, name: str, piece: Piece | Unreadable
) -> tuple[bytes, int]:
    """What to print, and the exit code that it calls for."""
    verdict = audit_piece(piece, inputs.trust_in(jwks), supplied)
    if isinstance(verdict, Unreadable):
        fault = {"file": name, "line": verdict.line, "error": verdict.cause}
        text = f"{name}: cannot be read: {verdict}.\n"
        return orjson.dumps(fault) if as_json else text.encode(), UNREADABLE
    code = VALID if verdict.valid else FINDING
    if as_json:
        return orjson.dumps({"file": name, "line": piece.line, **verdict.to_json()}), code
    title = f"{name}, line {piece.line} ({verdict.variant or 'bundle'})"
    return f"{title}\n{score_sheet(verdict)}\n".encode(), code
