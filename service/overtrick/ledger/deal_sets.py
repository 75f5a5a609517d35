"""A stored deal set as an answer, and checking one that is closed."""

import msgspec

from overtrick.answers.deal_sets import DealSetStatus, DealSetView
from overtrick.audit.deal_set import verify_set
from overtrick.audit.signed import Trust
from overtrick.audit.verdict import Finding
from overtrick.duplicate.signature import chained
from overtrick.eventlog.chain import commitment
from overtrick.postgres import deal_sets, set_tables
from overtrick.postgres.database import Session
from overtrick.postgres.deal_sets import StoredSet
from overtrick.rules.options import FIRST_REVISION, Rules
from overtrick.rules.variants import stored_rules


def rules_of(stored: StoredSet) -> Rules:
    return stored_rules(stored.variant, stored.rules, FIRST_REVISION)


def set_view(stored: StoredSet) -> DealSetView:
    return DealSetView(
        id=stored.id,
        status=DealSetStatus.CLOSED if stored.closed_at else DealSetStatus.OPEN,
        external_ref=stored.external_ref,
        boards=stored.boards,
        min_boards=stored.min_boards,
        variant=stored.variant,
        rules=rules_of(stored).as_dict(),
        commitment=commitment(stored.secret),
        entropy_source=stored.entropy_source,
        entropy=stored.entropy,
        games=stored.games,
        created_at=stored.created_at,
        closed_at=stored.closed_at,
        left_out=stored.left_out,
        secret=stored.secret.hex() if stored.closed_at else None,
        jws=stored.jws,
    )


def check_set(db: Session, trust: Trust, set_id: str) -> list[Finding]:
    stored = deal_sets.find(db, set_id)
    assert stored
    signed, findings = verify_set(msgspec.json.decode(msgspec.json.encode(set_view(stored))), trust)
    if signed and signed.claims.results != chained(set_tables.results(db, set_id).values()):
        findings.append(Finding("missing-result", "Its games are not those that were signed."))
    return findings
