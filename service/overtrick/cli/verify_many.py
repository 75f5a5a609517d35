"""Verifying an export or an archive: each game, and then the ledger that they make up."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

import click
import orjson

from overtrick.aliases import Json
from overtrick.audit.bundle import signed_game, verify_bundle
from overtrick.audit.ledger import Run, follow
from overtrick.audit.sheet import describe_finding
from overtrick.audit.signed import claims_of
from overtrick.audit.verdict import Finding
from overtrick.cli import inputs
from overtrick.cli.parallel import Named, on_every_core
from overtrick.cli.terminal import FINDING, UNREADABLE, VALID, printable, progress
from overtrick.eventlog.signing import BadSignature, unverified_claims
from overtrick.notation.history import Unreadable
from overtrick.notation.lines import read_lines
from overtrick.notation.reading import Piece
from overtrick.rules.scoring import count


class _Outcome(NamedTuple):
    report: Json
    findings: list[Finding]
    entry: tuple[str, int | None, str] | None = None
    """Its tenant, position and JWS, if the signature holds."""


def _verify(jwks: bytes | None, name: str, piece: Piece | Unreadable) -> _Outcome:
    trust, place = inputs.trust_in(jwks), {"file": name, "line": piece.line}
    try:
        bundle = inputs.document_of(piece)
        signed, findings = signed_game(bundle), verify_bundle(bundle, trust).findings
    except Unreadable as error:
        return _Outcome(place | {"error": error.cause}, [])
    claims, entry = claims_of(signed.jws, trust), None
    if isinstance(claims, dict) and signed.jws:
        entry = (
            ascii(claims.get("tenant"))[1:-1],
            claims.get("position", signed.position),
            signed.jws,
        )
    report = {
        "game": signed.game,
        "valid": not findings,
        "findings": [f._asdict() for f in findings],
    }
    return _Outcome(place | report, findings, entry)


def read_saved(path: str) -> list[str]:
    saved = []
    try:
        with click.open_file(path, "rb") as file:
            for line in read_lines(file):  # type: ignore[arg-type]
                if isinstance(line, Unreadable):
                    raise line
                if jws := line[1].strip(' \t",'):
                    unverified_claims(jws)
                    saved.append(jws)
    except BadSignature:
        raise Unreadable(line[0], "this is not the JWS of a result") from None  # type: ignore[index]
    except OSError as error:
        raise Unreadable(None, str(error.strerror)) from None
    if not saved:
        raise Unreadable(None, "it holds no result")
    return saved


def verify_many(
    pieces: Iterable[Named], jwks: bytes | None, complete: bool, saved: list[str], as_json: bool
) -> int:
    """The exit code. The results are sorted on disk, so memory does not grow with them."""
    outcomes, unseen = Counter[int](), dict.fromkeys(saved)
    with closing(sqlite3.connect("")) as results:
        results.execute("CREATE TABLE results (tenant TEXT, position INTEGER, jws TEXT)")
        with progress(on_every_core(partial(_verify, jwks), pieces), "game") as verified:
            for report, findings, entry in verified:
                outcomes[UNREADABLE if "error" in report else FINDING if findings else VALID] += 1
                for line in (
                    [orjson.dumps(report).decode()] if as_json else _lines(report, findings)
                ):
                    verified.write(line)
                if entry:
                    unseen.pop(entry[2], None)
                    results.execute("INSERT INTO results VALUES (?, ?, ?)", entry)
        runs = dict(_runs(results)) if complete else {}
    missing = [_not_among_them(jws, jwks) for jws in unseen]
    findings = missing + [finding for run in runs.values() for finding in run.findings]
    if as_json:
        ledgers = [_as_json(tenant, run) for tenant, run in runs.items()]
        summary = {"bundles": outcomes.total(), "valid": set(outcomes) == {VALID} and not findings}
        summary |= {"findings": [each._asdict() for each in findings], "ledgers": ledgers}  # type: ignore[dict-item]
        click.echo(orjson.dumps(summary))
    else:
        for line in _summary(outcomes, runs, missing, len(set(saved)), jwks is not None):
            click.echo(printable(line))
    return max(*outcomes, FINDING if findings else VALID)


def _lines(report: Json, findings: list[Finding]) -> Iterator[str]:
    where = report["file"] + (f", line {report['line']}" if report["line"] else "")
    if "error" in report:
        yield printable(f"{where}: cannot be read: {report['error']}.")
    for finding in findings:
        yield printable(f"Game {report['game'][:40]} ({where}): {describe_finding(finding)}")


def _runs(results: sqlite3.Connection) -> Iterator[tuple[str, Run]]:
    of_tenant = "FROM results WHERE tenant = ? AND position IS"
    for (tenant,) in results.execute("SELECT DISTINCT tenant FROM results").fetchall():
        ordered = f"SELECT DISTINCT position, jws {of_tenant} NOT NULL ORDER BY position"
        run = follow(results.execute(ordered, [tenant]))
        if results.execute(f"SELECT 1 {of_tenant} NULL", [tenant]).fetchone():
            run.report("A bundle of format 1 does not say where it belongs; export it again.")
        yield tenant, run


def _not_among_them(jws: str, jwks: bytes | None) -> Finding:
    claims = claims_of(jws, inputs.trust_in(jwks))
    if isinstance(claims, Finding):
        return claims._replace(detail=f"A saved result proves nothing. {claims.detail}")
    game = str(claims.get("game"))[:40]
    return Finding("missing-result", f"The saved result of game {game!a} is not among these.")


def _as_json(tenant: str, run: Run) -> Json:
    span = {"first": run.first, "last": run.last, "sealed_from": run.sealed_from}
    return {"tenant": tenant, "complete": not run.findings, **span}


def _summary(
    outcomes: Counter[int], runs: dict[str, Run], missing: list[Finding], saved: int, signed: bool
) -> Iterator[str]:
    yield (
        f"{count(outcomes.total(), 'bundle')}: {outcomes[VALID]} valid, {outcomes[FINDING]} with "
        f"findings, {outcomes[UNREADABLE]} unreadable."
    )
    if not signed:
        yield "No signature was checked."
    for tenant, run in runs.items():
        yield from (f"Tenant {tenant}: {describe_finding(each)}" for each in run.findings)
        if not run.findings:
            yield f"Tenant {tenant}: the ledger is unbroken from result {run.first} to {run.last}."
        if not run.findings and run.sealed_from != run.first:
            last = (run.sealed_from or run.last + 1) - 1
            yield (
                f"Results {run.first} to {last} are of format 1, so their order is proved only in "
                "a run from result 1 to a later one."
            )
    yield from map(describe_finding, missing)
    if saved and not missing:
        yield f"They include the {count(saved, 'saved result')}."
