"""What each move of a game was worth."""

import sys
from collections.abc import Iterator
from functools import partial

import click
import orjson

from overtrick.aliases import Json
from overtrick.audit.pieces import audit_piece
from overtrick.audit.signed import Trust
from overtrick.cli import inputs
from overtrick.cli.parallel import on_every_core, pieces_of
from overtrick.cli.terminal import UNREADABLE, VALID, in_columns, progress
from overtrick.notation.history import Supplied, Unreadable
from overtrick.notation.reading import Piece

_COSTLY_POINTS = 5


@click.command()
@inputs.files
@inputs.rules
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each game.")
def analyze(
    files: tuple[str, ...], variant: str | None, rule: tuple[str, ...], as_json: bool
) -> None:
    """Estimate what each bid and play was worth, in bundles and histories.

    It prints the costly moves, and --json all that were a choice. Exits 2 if anything cannot be
    read.
    """
    worst, work = VALID, partial(_analyse, inputs.supplied(variant, rule))
    with progress(on_every_core(work, pieces_of(files), is_slow=True), "game") as games:
        for game in games:
            worst = UNREADABLE if "error" in game else worst
            games.write(orjson.dumps(game).decode() if as_json else "\n".join(_lines(game)))
    sys.exit(worst)


def _analyse(supplied: Supplied, name: str, piece: Piece | Unreadable) -> Json:
    from overtrick.analysis.moves import analyse_hand

    verdict = audit_piece(piece, Trust(None), supplied)
    if isinstance(verdict, Unreadable):
        return {"file": name, "line": verdict.line, "error": verdict.cause}
    hands = [analyse_hand(verdict, report) for report in verdict.hands]
    return {"file": name, "line": piece.line, "hands": hands}


def _lines(game: Json) -> Iterator[str]:
    if "error" in game:
        yield f"{game['file']}: cannot be read: {Unreadable(game['line'], game['error'])}."
        return
    yield f"{game['file']}, line {game['line']}"
    rows = [["Hand", "Trick", "Seat", "Move", "Expected", "Better", "Expected", "Cost"]]
    for hand in game["hands"]:
        if hand["skipped"]:
            yield f"Hand {hand['hand']} is skipped: {hand['skipped']}."
        for move in (each for each in hand["moves"] if each["cost"] >= _COSTLY_POINTS):
            made, best = (_name(move[key]) for key in ("move", "best"))
            row = [hand["hand"], move["trick"] or "-", move["seat"], made, move["expected"]]
            rows.append([*map(str, [*row, best, move["best_expected"], move["cost"]])])
    weighed = sum(len(hand["moves"]) for hand in game["hands"])
    yield from in_columns(rows) if rows[1:] else ()
    yield f"{len(rows) - 1} of {weighed} choices cost {_COSTLY_POINTS} points or more."
    yield from (hand["note"] + "\n" for hand in game["hands"][:1])


def _name(move: Json) -> str:
    bid = f"{'blind' if move.get('blind') else 'bid'} {move.get('tricks')}"
    return "look" if move.get("look") else move.get("card", bid)
