"""Verifying an export or an archive: each game, and then the ledger that they make up."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import click
import msgspec

from overtrick.aliases import Json
from overtrick.answers.verdicts import Part, Unchecked
from overtrick.audit.bundle import set_named_in, signed_game, verify_bundle
from overtrick.audit.deal_set import SignedResult
from overtrick.audit.ledger import Run, follow
from overtrick.audit.sheet import describe_finding
from overtrick.audit.signed import SignedSet, claims_of
from overtrick.audit.verdict import Finding
from overtrick.cli import inputs
from overtrick.cli.parallel import Named, on_every_core
from overtrick.cli.terminal import FINDING, UNREADABLE, VALID, printable, progress
from overtrick.cli.verify_set import SetCheck
from overtrick.duplicate.tables import Table
from overtrick.eventlog.signing import BadSignature, unverified_claims
from overtrick.notation.history import Unreadable
from overtrick.notation.lines import read_lines
from overtrick.notation.reading import Piece
from overtrick.rules.scoring import count


class _Entry(NamedTuple):
    tenant: str
    position: int | None
    jws: str
    more: bool
    """The export that it came from went on after it."""


class _Outcome(NamedTuple):
    file: str
    line: int | None
    error: str | None = None
    game: str = ""
    findings: Sequence[Finding] = ()
    conditions: Sequence[str] = ()
    entry: _Entry | None = None
    """If the signature holds."""
    unchecked: Sequence[Unchecked] = ()
    table: Table | None = None
    in_the_set: SignedResult | None = None
    """If it was signed as a game of the deal set that is being verified."""
    is_another_game: bool = False
    """An archive holds whatever games ended at the time, so its others are no fault."""

    @property
    def exit_code(self) -> int:
        return UNREADABLE if self.error else FINDING if self.findings else VALID

    def to_json(self) -> Json:
        place = {"file": self.file, "line": self.line}
        if self.error:
            return place | {"error": self.error}
        return place | {
            "game": self.game,
            "valid": not self.findings,
            "findings": [each.view() for each in self.findings],
            "conditions": self.conditions,
            "unchecked": self.unchecked,
        }

    def lines(self) -> Iterator[str]:
        where = self.file + (f", line {self.line}" if self.line else "")
        if self.error:
            yield f"{where}: cannot be read: {self.error}."
        for finding in self.findings:
            yield f"Game {self.game[:40]} ({where}): {describe_finding(finding)}"


class Required(NamedTuple):
    """What the games must make up together."""

    complete: bool
    saved: list[str]
    deal_set: SetCheck | None


@dataclass
class _Summary:
    is_signed: bool
    saved: int
    deal_set: SetCheck | None
    exit_codes: Counter[int] = field(default_factory=Counter)
    with_conditions: int = 0
    deals_unchecked: int = 0
    runs: dict[str, Run] = field(default_factory=dict)
    missing: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)

    @property
    def findings(self) -> list[Finding]:
        of_set = self.deal_set.findings if self.deal_set else []
        return of_set + self.missing + [each for run in self.runs.values() for each in run.findings]

    @property
    def exit_code(self) -> int:
        return max(*self.exit_codes, FINDING if self.findings else VALID)

    def to_json(self) -> Json:
        return {
            "bundles": self.exit_codes.total(),
            "valid": self.exit_code == VALID,
            "findings": [each.view() for each in self.findings],
            "warnings": [each.view() for each in self.warnings],
            "ledgers": [_run_as_json(tenant, run) for tenant, run in self.runs.items()],
            **(self.deal_set.to_json() if self.deal_set else {}),
        }

    def lines(self) -> Iterator[str]:
        codes = self.exit_codes
        yield (
            f"{count(codes.total(), 'bundle')}: {codes[VALID]} valid, {codes[FINDING]} with "
            f"findings, {codes[UNREADABLE]} unreadable."
        )
        if self.with_conditions and not self.deal_set:
            games = count(self.with_conditions, "valid game")
            yield f"{games} had conditions, such as options or starting scores; --json lists them."
        if not self.is_signed:
            yield "No signature was checked."
        for tenant, run in self.runs.items():
            yield from _run_as_lines(tenant, run)
        yield from map(describe_finding, self.missing)
        if self.saved and not self.missing:
            yield f"They include the {count(self.saved, 'saved result')}."
        for warning in self.warnings:
            yield f"Warning: {describe_finding(warning)}"
        yield from self.deal_set.lines() if self.deal_set else ()

    def add(self, outcome: _Outcome) -> None:
        self.exit_codes[outcome.exit_code] += 1
        self.with_conditions += bool(outcome.conditions)
        self.deals_unchecked += any(each.part is Part.DEAL for each in outcome.unchecked)
        if self.deal_set:
            self.deal_set.other_games += outcome.is_another_game
            if outcome.in_the_set:
                self.deal_set.results.add(outcome.in_the_set)
            if outcome.in_the_set and outcome.table:
                self.deal_set.tables[outcome.game] = outcome.table


def _verify(
    jwks: bytes | None, deal_set: SignedSet | None, name: str, piece: Piece | Unreadable
) -> _Outcome:
    trust = inputs.trust_in(jwks)
    set_id = deal_set.claims.deal_set if deal_set else None
    try:
        bundle = inputs.document_of(piece)
        signed = signed_game(bundle)
        is_archived = "cursor" in bundle and "more" not in bundle
        is_another_game = is_archived and set_id is not None and set_named_in(bundle) != set_id
        verdict = verify_bundle(
            bundle, trust if is_another_game else replace(trust, deal_set=deal_set)
        )
    except Unreadable as error:
        return _Outcome(name, piece.line, error.cause)
    claims = claims_of(signed.jws, trust)
    entry = None
    in_the_set = None
    if isinstance(claims, dict) and signed.jws:
        tenant = ascii(claims.get("tenant"))[1:-1]
        position = claims.get("position", signed.position)
        entry = _Entry(tenant, position, signed.jws, bundle.get("more") is True)
        place = claims.get("deal_set")
        if isinstance(place, dict) and place.get("id") == set_id and type(position) is int:
            in_the_set = SignedResult(position, str(claims.get("game")), signed.jws)
    return _Outcome(
        file=name,
        line=piece.line,
        game=signed.game,
        findings=verdict.findings,
        conditions=verdict.conditions,
        entry=entry,
        unchecked=[Unchecked(part, why) for part, why in verdict.unchecked.items()],
        table=verdict.table if in_the_set else None,
        in_the_set=in_the_set,
        is_another_game=is_another_game,
    )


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
    pieces: Iterable[Named], jwks: bytes | None, required: Required, as_json: bool
) -> int:
    """The exit code. The results are sorted on disk, so memory does not grow with them."""
    unseen = dict.fromkeys(required.saved)
    summary = _Summary(is_signed=jwks is not None, saved=len(unseen), deal_set=required.deal_set)
    work = partial(_verify, jwks, required.deal_set.signed if required.deal_set else None)
    with closing(sqlite3.connect("")) as results:
        results.execute("CREATE TABLE results (tenant TEXT, position INTEGER, jws TEXT, more INT)")
        with progress(on_every_core(work, pieces), "game") as verified:
            for outcome in verified:
                summary.add(outcome)
                for line in _printed(outcome, as_json):
                    verified.write(line)
                if outcome.entry:
                    unseen.pop(outcome.entry.jws, None)
                    results.execute("INSERT INTO results VALUES (?, ?, ?, ?)", outcome.entry)
        if required.complete:
            summary.runs = dict(_runs(results))
            summary.warnings = list(_cut_off(results, summary.runs))
    summary.missing = [_not_among_them(jws, jwks) for jws in unseen]
    if summary.deals_unchecked:
        games = count(summary.deals_unchecked, "game")
        detail = f"The deals were not checked in {games}, for lack of their deal set's secret."
        summary.warnings.append(Finding("deals-unchecked", detail))
    if required.deal_set:
        required.deal_set.conclude(are_games_valid=set(summary.exit_codes) == {VALID})
    for line in _printed(summary, as_json):
        click.echo(line)
    return summary.exit_code


def _printed(report: _Outcome | _Summary, as_json: bool) -> Iterable[str]:
    if as_json:
        return [msgspec.json.encode(report.to_json()).decode()]
    return map(printable, report.lines())


def _cut_off(results: sqlite3.Connection, runs: dict[str, Run]) -> Iterator[Finding]:
    """Only a warning, since a user may have split the file."""
    every_copy = "SELECT min(more) FROM results WHERE tenant = ? AND position = ?"
    for tenant, run in runs.items():
        (more,) = results.execute(every_copy, [tenant, run.last]).fetchone()
        if more:
            detail = f"The export of tenant {tenant} went on after result {run.last}."
            yield Finding("cut-off", f"{detail} The rest is not among these files.")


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


def _run_as_json(tenant: str, run: Run) -> Json:
    span = {"first": run.first, "last": run.last, "sealed_from": run.sealed_from}
    return {"tenant": tenant, "complete": not run.findings, **span}


def _run_as_lines(tenant: str, run: Run) -> Iterator[str]:
    if run.findings:
        yield from (f"Tenant {tenant}: {describe_finding(each)}" for each in run.findings)
        return
    yield f"Tenant {tenant}: the ledger is unbroken from result {run.first} to {run.last}."
    if run.sealed_from != run.first:
        last = (run.sealed_from or run.last + 1) - 1
        yield (
            f"Results {run.first} to {last} are of format 1, so their order is proved only in "
            "a run from result 1 to a later one."
        )
