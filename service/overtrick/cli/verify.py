"""Verifying one bundle, offline."""

import re
import sys
from typing import TYPE_CHECKING, Any

import click
import orjson

from overtrick.cli.terminal import FINDING, UNREADABLE, VALID, printable

if TYPE_CHECKING:
    from overtrick.audit.bundle import Trust
    from overtrick.audit.verdict import Verdict

_HASH = "[0-9a-fA-F]{64}"


def _commitment(context: Any, option: Any, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(_HASH, value):
        raise click.BadParameter("give the 64 hexadecimal digits of the game's commitment")
    return value


def _seen(context: Any, option: Any, values: tuple[str, ...]) -> list[tuple[int, str]]:
    if not all(re.fullmatch(f"[1-9][0-9]{{0,9}}:{_HASH}", value) for value in values):
        raise click.BadParameter("give an event's seq, a colon, and its 64-digit hash")
    return [(int(value[:-65]), value[-64:]) for value in values]


@click.command()
@click.argument("bundle")
@click.option("--keys", metavar="JWKS", help="A saved copy of /.well-known/jwks.json.")
@click.option("--unsigned", is_flag=True, help="Go without the signature, which proves far less.")
@click.option("--commitment", metavar="HEX", callback=_commitment, help="As saved before play.")
@click.option("--seen", metavar="SEQ:HASH", multiple=True, callback=_seen, help="As saved in play.")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
def verify(
    bundle: str,
    keys: str | None,
    unsigned: bool,
    commitment: str | None,
    seen: list[tuple[int, str]],
    as_json: bool,
) -> None:
    """Check a game's bundle, with no server: its chain, deals, moves, scores and signature.

    Exits 0 if it is valid, 1 on a finding, and 2 if it cannot be read.
    """
    from overtrick.audit.bundle import Trust, verify_bundle
    from overtrick.eventlog.signing import BadKeys, public_keys
    from overtrick.notation.history import Unreadable

    if (keys is None) != unsigned:
        raise click.UsageError(
            "Give either --keys, or --unsigned to go without. Whoever has a bundle can chain it "
            "again, so only the signature shows that it is the operator's."
        )
    reading = keys
    try:
        trust = Trust(None if keys is None else public_keys(_read_json(keys)), commitment, seen)
        reading = bundle
        verdict = verify_bundle(_read_json(bundle), trust)
    except (Unreadable, BadKeys, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        if as_json:
            click.echo(orjson.dumps({"file": printable(reading), "error": printable(cause)}))
        click.echo(printable(f"Cannot read {reading}: {cause}."), err=True)
        sys.exit(UNREADABLE)
    click.echo(orjson.dumps(verdict.to_json()) if as_json else describe(verdict, trust))
    sys.exit(VALID if verdict.valid else FINDING)


def describe(verdict: "Verdict", trust: "Trust") -> str:
    from overtrick.audit.sheet import score_sheet

    if not verdict.valid:
        return score_sheet(verdict)
    checked = "commitment, chain, deals, moves, scores" + (" and signature" if trust.keys else "")
    saved = ["commitment"] if trust.commitment else []
    saved += [f"hash of event {seq}" for seq, _ in trust.seen]
    matches = "".join(f"\nThe saved {each} matches." for each in saved)
    return f"{score_sheet(verdict)} Verified: the {checked}.{matches}"


def _read_json(path: str) -> Any:
    from overtrick.notation import json_form
    from overtrick.notation.history import Unreadable
    from overtrick.notation.reading import read_pieces

    with click.open_file(path, "rb") as file:
        pieces = read_pieces(file)  # type: ignore[arg-type]
        piece = next(pieces)
        if isinstance(piece, Unreadable) and piece.line != 1:
            raise piece
        if isinstance(piece, Unreadable) or piece.form != "json":
            raise Unreadable(None, "it is not JSON")
        document = json_form.parse(piece.text, piece.line)
        if more := next(pieces, None):
            raise Unreadable(more.line, "there is more after the first JSON document")
        return document
