"""Verifies a stored game, and compares or rebuilds what is derived from its log."""

from typing import NamedTuple

import orjson
from joserfc.jwk import ECKey

from overtrick.app.loaded_game import derived_columns, summary_of
from overtrick.audit.ledger import follow
from overtrick.audit.replay import Replay
from overtrick.audit.signed import Trust, claims_of, ending_faults, identity_faults
from overtrick.audit.verdict import Finding
from overtrick.eventlog.result import SignedGame
from overtrick.eventlog.times import format_time
from overtrick.postgres import events, inspection, results, summaries
from overtrick.postgres.database import Database


class Checked(NamedTuple):
    findings: list[Finding]
    rebuilt: bool = False
    is_archived: bool = False


def check_game(db: Database, keys: dict[str, ECKey], game_id: str, rebuild: bool) -> Checked:
    """A rebuild never signs or touches the log: that would bless a forgery."""
    with db.transaction() as transaction:
        stored = inspection.lock_game(transaction, game_id)
        log_events = events.whole_log(transaction, game_id)
        result = results.of_game(transaction, game_id)
    signed = result.signed if result else SignedGame(game_id, stored.secret, None)
    if stored.is_archived:
        claims = claims_of(signed.jws, Trust(keys))
        if isinstance(claims, Finding):
            return Checked([claims])
        moved = [Finding("not-as-signed", "Its result is another game's.")] * (
            claims["game"] != game_id
        )
        return Checked([*moved, *identity_faults(signed, claims)], is_archived=True)
    replay = Replay(game_id, stored.secret)
    for event in log_events:
        if finding := replay.take(event):
            return Checked([finding])
    log = replay.log
    # A row that is ahead of its log is the only trace of a live game's lost events.
    if log is None or log.owed() or (stored.derived["seq"] > log.seq and not log.game.result):
        detail = "It is missing: the log stops short of where the game had got to."
        return Checked([Finding("cut-off", detail, seq=log.seq + 1 if log else 1)])
    if log.game.result or result:
        if faults := list(ending_faults(log, log_events, signed, Trust(keys), stored.tenant)):
            return Checked(faults)
    derived = derived_columns(log, stored.excused_ms)._asdict()
    derived |= {"scripted": log.created.scripted, "created_at": format_time(log.created_at)}
    summary = orjson.loads(orjson.dumps(summary_of(log)))
    wrong = [column for column, value in derived.items() if stored.derived[column] != value]
    # A missing summary is no fault: a list makes it when it is wanted.
    wrong += ["summary"] if stored.summary not in (None, summary) else []
    if rebuild:
        if wrong:
            inspection.rewrite(db, game_id, stored, derived)
        if stored.summary != summary:
            summaries.save(db, game_id, log.hash, summary)
        return Checked([], rebuilt=bool(wrong))
    detail = f"The game's row disagrees with its log in {', '.join(wrong)}; run with --rebuild."
    return Checked([Finding("stale-projection", detail)] if wrong else [])


def check_ledger(db: Database, ledger: results.Ledger) -> list[Finding]:
    run = follow(results.entries(db, ledger), start=1)
    if not run.findings and (
        run.last != ledger.results or (run.last and run.ledger != ledger.hash)
    ):
        run.report("It does not end with the result that was last added to it.")
    return run.findings
