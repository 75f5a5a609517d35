"""The first bad event of a log, and whether the log can be held against a seat."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from overtrick.audit.replay import Replay, broken_link
from overtrick.audit.signed import Trust, signature_faults
from overtrick.audit.verdict import Finding
from overtrick.eventlog import chain
from overtrick.eventlog.log import Log
from overtrick.eventlog.result import SignedGame
from overtrick.rules.variants import NewerFormat


class Replayed(NamedTuple):
    log: Log | None
    good: int
    """How many events came before the first bad one."""
    findings: list[Finding]
    """Empty if every event is good. How the log ends is not judged here."""


def replay_to_first_fault(events: list[Any], signed: SignedGame, trust: Trust) -> Replayed:
    """Raises `NewerFormat` for an unaltered log that a later release wrote."""
    replay = Replay(signed.game, signed.secret, signed.deal_set_secret)
    seen = {seq for seq, _ in trust.seen}
    for good, stored in enumerate(events):
        try:
            finding = replay.take(stored)
        except NewerFormat:
            if alterations := list(_alterations(events, signed, trust, good + 1)):
                return Replayed(replay.log, good, alterations)
            raise
        if finding is None and good + 1 in seen:
            finding = next(_not_as_seen(events, trust, good + 1, good + 1), None)
        if finding:
            return Replayed(replay.log, good, _weighed(finding, events, signed, trust, good + 1))
    return Replayed(replay.log, len(events), [])


def wrong_commitment(signed: SignedGame, trust: Trust) -> Finding | None:
    if trust.commitment and trust.commitment.lower() != chain.commitment(signed.secret):
        detail = "The bundle's secret is not the one behind the commitment that was saved."
        return Finding("wrong-commitment", detail, seq=1)
    return None


def _weighed(
    finding: Finding, events: list[Any], signed: SignedGame, trust: Trust, seq: int
) -> list[Finding]:
    """Anyone can edit a log until a seat breaks a rule, so an altered one accuses nobody."""
    if finding.seat is None:
        unsigned = [] if trust.keys is None else list(signature_faults(events, signed, trust))
        return [*unsigned, finding._replace(play=None)] if unsigned else [finding]
    alterations = list(_alterations(events, signed, trust, seq))
    if not alterations and not wrong_commitment(signed, trust):
        return [finding]
    detail = "No game could hold this event. The log was altered, so it is no seat's fault."
    return [*alterations, Finding("wrong-event", detail, seq=seq)]


def _alterations(
    events: list[Any], signed: SignedGame, trust: Trust, seq: int
) -> Iterator[Finding]:
    """What shows that a log, whose chain holds as far as `seq`, is not the original."""
    broken = broken_link(signed.secret, events, after=seq)
    unsigned = list(signature_faults(events, signed, trust))
    yield from unsigned
    if broken and signed.jws and not unsigned:
        yield Finding("not-as-signed", "The log's hashes do not lead to the one that was signed.")
    if broken:
        yield broken
    yield from _not_as_seen(events, trust, seq, len(events))


def _not_as_seen(events: list[Any], trust: Trust, first: int, last: int) -> Iterator[Finding]:
    for seq, digest in sorted(trust.seen):
        if not first <= seq <= last:
            continue
        stored = events[seq - 1]
        if not isinstance(stored, dict) or stored.get("hash") != digest.lower():
            detail = "Its hash is not the one seen in play: the log up to here was rewritten."
            yield Finding("not-as-seen", detail, seq=seq)
