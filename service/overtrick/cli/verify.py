"""Verifying bundles, offline."""

import re
import sys
from itertools import chain, islice
from typing import Any

import click
import msgspec

from overtrick.answers.verdicts import Part
from overtrick.audit.bundle import Trust, verify_bundle
from overtrick.audit.sheet import score_sheet
from overtrick.audit.verdict import Verdict
from overtrick.cli import inputs
from overtrick.cli.parallel import pieces_of
from overtrick.cli.terminal import FINDING, UNREADABLE, VALID, printable
from overtrick.cli.verify_many import Required, read_saved, verify_many
from overtrick.cli.verify_set import SetCheck
from overtrick.eventlog.signing import BadKeys
from overtrick.notation.history import Unreadable
from overtrick.notation.lines import MAX_VERIFIED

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
@click.argument("bundle", nargs=-1, required=True, metavar="FILE...")
@inputs.keys
@click.option("--unsigned", is_flag=True, help="Go without the signature, which proves far less.")
@click.option(
    "--commitment",
    metavar="HEX",
    callback=_commitment,
    help="The game's or the deal set's, as saved before play.",
)
@click.option("--seen", metavar="SEQ:HASH", multiple=True, callback=_seen, help="As saved in play.")
@click.option("--complete", is_flag=True, help="Require an unbroken run of each tenant's ledger.")
@click.option(
    "--saved", metavar="FILE", help="Results that must be among them, a JWS on each line."
)
@click.option("--deal-set", metavar="FILE", help="A closed deal set, whose games these must be.")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
def verify(
    bundle: tuple[str, ...],
    keys: str | None,
    unsigned: bool,
    commitment: str | None,
    seen: list[tuple[int, str]],
    complete: bool,
    saved: str | None,
    deal_set: str | None,
    as_json: bool,
) -> None:
    """Check bundles, with no server: their chains, deals, moves, scores, players and signatures.

    Exits 0 if all are valid, 1 on a finding, and 2 if anything cannot be read.
    """
    if (keys is None) != unsigned:
        raise click.UsageError(
            "Give either --keys, or --unsigned to go without. Whoever has a bundle can chain it "
            "again, so only the signature shows that it is the operator's."
        )
    if complete and unsigned:
        raise click.UsageError("--complete needs --keys: anyone can write an unsigned ledger.")
    reading = keys
    pieces = pieces_of(bundle, MAX_VERIFIED)
    try:
        jwks = inputs.read_jwks(keys)
        trust = Trust(inputs.trust_in(jwks).keys, commitment, seen)
        first = list(islice(pieces, 2))
        if len(first) > 1 or complete or saved or deal_set:
            if seen or (commitment and not deal_set):
                raise click.UsageError("--commitment and --seen are for one bundle alone.")
            reading = deal_set
            closed = SetCheck.of_file(deal_set, trust) if deal_set else None
            reading = saved
            required = Required(complete, read_saved(saved) if saved else [], closed)
            sys.exit(verify_many(chain(first, pieces), jwks, required, as_json))
        reading = bundle[0]
        verdict = verify_bundle(inputs.document_of(first[0][1]), trust)
    except (Unreadable, BadKeys) as error:
        cause = str(error)
        cause = cause.capitalize() if cause.startswith("no such file") else cause
        if as_json:
            click.echo(msgspec.json.encode({"file": printable(reading), "error": printable(cause)}))
        click.echo(printable(f"Cannot read {reading}: {cause}."), err=True)
        sys.exit(UNREADABLE)
    click.echo(msgspec.json.encode(verdict.view()) if as_json else describe(verdict, trust))
    sys.exit(VALID if verdict.valid else FINDING)


def describe(verdict: Verdict, trust: Trust) -> str:
    if not verdict.valid:
        return score_sheet(verdict)
    checked = "commitment, chain, deals, moves, scores" + (" and signature" if trust.keys else "")
    last_line = f"Valid. Verified: the {checked}."
    if Part.DEAL in verdict.unchecked:
        checked = checked.replace(" deals,", "")
        last_line = f"No finding in the {checked}, but the deals were NOT CHECKED."
    saved = ["commitment"] if trust.commitment else []
    saved += [f"hash of event {seq}" for seq, _ in trust.seen]
    matches = "".join(f"\nThe saved {each} matches." for each in saved)
    return score_sheet(verdict, last_line + matches)
