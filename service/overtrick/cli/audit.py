"""Refereeing hand histories from files."""

import sys
from collections import Counter
from enum import StrEnum
from functools import partial

import click
import msgspec
from msgspec.structs import asdict

from overtrick.aliases import Json
from overtrick.audit.pieces import audit_piece
from overtrick.audit.sheet import score_sheet
from overtrick.cli import inputs
from overtrick.cli.parallel import on_every_core, pieces_of
from overtrick.cli.terminal import FINDING, UNREADABLE, VALID, Failure
from overtrick.eventlog.signing import BadKeys
from overtrick.notation.history import Supplied, Unreadable, quote
from overtrick.notation.reading import Piece


class _Outcome(StrEnum):
    VALID = "valid"
    UNCHECKED = "not fully checked"
    FINDING = "with findings"
    UNREADABLE = "unreadable"


_EXIT_CODES = {_Outcome.FINDING: FINDING, _Outcome.UNREADABLE: UNREADABLE}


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
    """Referee histories in JSON, text or PTN, score sheets, and bundles (- is stdin).

    Exits 0 if nothing is found, 1 on a finding, and 2 if anything cannot be read.
    """
    try:
        report = partial(_report, inputs.read_jwks(keys), inputs.supplied(variant, rule), as_json)
    except (Unreadable, BadKeys) as error:
        raise Failure(f"Cannot read {keys}: {error}.") from None
    outcomes = Counter[_Outcome]()
    out = sys.stdout.buffer
    for text, outcome in on_every_core(report, pieces_of(files)):
        out.write(text + b"\n")
        outcomes[outcome] += 1
    out.flush()
    if not as_json and outcomes.total() > 1:
        shown = [each for each in _Outcome if outcomes[each] or each is not _Outcome.UNCHECKED]
        counts = ", ".join(f"{outcomes[each]} {each}" for each in shown)
        click.echo(f"{outcomes.total()} histories: {counts}.")
    sys.exit(max(_EXIT_CODES.get(each, VALID) for each in outcomes))


def _report(
    jwks: bytes | None, supplied: Supplied, as_json: bool, name: str, piece: Piece | Unreadable
) -> tuple[bytes, _Outcome]:
    verdict = audit_piece(piece, inputs.trust_in(jwks), supplied)
    place: Json = {"file": name}
    if piece.worksheet is not None:
        place["worksheet"] = piece.worksheet
        name = f"{name}, worksheet {quote(piece.worksheet)}"
    if isinstance(verdict, Unreadable):
        fault = place | {"line": verdict.line, "error": verdict.cause}
        text = f"{name}: cannot be read: {verdict}.\n"
        return msgspec.json.encode(fault) if as_json else text.encode(), _Outcome.UNREADABLE
    if not verdict.valid:
        outcome = _Outcome.FINDING
    else:
        outcome = _Outcome.UNCHECKED if verdict.doubts else _Outcome.VALID
    if as_json:
        return msgspec.json.encode(place | {"line": piece.line} | asdict(verdict.view())), outcome
    title = f"{name}, line {piece.line} ({verdict.variant or 'bundle'})"
    return f"{title}\n{score_sheet(verdict)}\n".encode(), outcome
