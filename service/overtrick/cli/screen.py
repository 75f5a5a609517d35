"""Players' records across many games, and leads on cheating."""

import hashlib
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click
import orjson

from overtrick.aliases import Json
from overtrick.audit.pieces import audit_piece
from overtrick.audit.signed import Trust
from overtrick.cli import inputs
from overtrick.cli.parallel import on_every_core, pieces_of
from overtrick.cli.terminal import UNREADABLE, VALID, Failure, in_columns, printable, progress
from overtrick.notation.history import Supplied, Unreadable
from overtrick.notation.reading import Piece

if TYPE_CHECKING:
    from overtrick.analysis.evidence import Evidence


class _Game(NamedTuple):
    name: str
    digest: bytes
    """Of its players and their moves, by which a second copy is known."""
    evidence: "Evidence"


@click.command()
@inputs.files
@inputs.rules
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option(
    "--html",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a report with plots.",
)
def screen(
    files: tuple[str, ...],
    variant: str | None,
    rule: tuple[str, ...],
    as_json: bool,
    html: Path | None,
) -> None:
    """Give each player's record in exports and histories, and name pairs that may share cards.

    A lead is a reason to look, and not proof. The screen was calibrated on simulated players, and
    not on people. Exits 0 with or without leads, and 2 if anything cannot be read.
    """
    from overtrick.analysis.report import to_html
    from overtrick.analysis.screening import Screening

    if html and not html.parent.is_dir():
        raise click.BadParameter(
            f"there is no folder {printable(html.parent)}", param_hint="--html"
        )
    screening, seen, unreadable = Screening(), set[bytes](), 0
    work = partial(_gather, inputs.supplied(variant, rule))
    with progress(on_every_core(work, pieces_of(files), is_slow=True), "game") as games:
        for game in games:
            if isinstance(game, str):
                games.write(game, sys.stderr)
                unreadable += 1
            elif game.digest not in seen:
                seen.add(game.digest)
                screening.add(game.name, game.evidence)
    report = screening.report()
    click.echo(orjson.dumps(report) if as_json else "\n".join(map(printable, _lines(report))))
    if html:
        try:
            html.write_text(to_html(report, screening.pairs()), encoding="utf-8")
        except OSError as error:
            raise Failure(f"Cannot write {html}: {error.strerror}.") from None
    sys.exit(UNREADABLE if unreadable else VALID)


def _gather(supplied: Supplied, name: str, piece: Piece | Unreadable) -> _Game | str:
    from overtrick.analysis.evidence import gather

    verdict = audit_piece(piece, Trust(None), supplied)
    if isinstance(verdict, Unreadable):
        return f"{name}: cannot be read: {verdict}."
    hands = [
        (each.record.bids, each.record.plays, each.record.tricks_won) for each in verdict.hands
    ]
    moved = any(plays for _, plays, _ in hands)
    content = repr((verdict.players, hands, moved or verdict.game or (name, piece.line)))
    digest = hashlib.sha256(content.encode()).digest()[:16]
    return _Game(verdict.game or f"{name}, line {piece.line}", digest, gather(verdict))


def _lines(report: Json) -> Iterator[str]:
    from overtrick.analysis.report import HEADINGS, hands_to_look_at, player_cells

    if report["players"]:
        yield from in_columns([HEADINGS, *map(player_cells, report["players"])])
    else:
        yield "No game here is valid and names its players."
    yield ""
    yield f"Games: {report['games']}. Pairs with enough hands: {report['pairs']}."
    yield f"Leads: {len(report['leads'])}."
    for lead in report["leads"]:
        yield from ("", f"{' and '.join(lead['players'])}: {lead['detail']}", "Look at:")
        yield from (f"  {place}" for place in hands_to_look_at(lead))
    if not report["leads"]:
        yield report["note"]
