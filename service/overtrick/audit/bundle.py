"""Verifies a bundle: the commitment, the chain, every deal, move and score, and the signature."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from joserfc.jwk import ECKey

from overtrick.aliases import Json
from overtrick.audit.history import audit_history
from overtrick.audit.replay import Replay
from overtrick.audit.verdict import Finding, Verdict
from overtrick.eventlog import chain
from overtrick.eventlog.log import Log
from overtrick.eventlog.result import BUNDLE_FORMAT, result_claims
from overtrick.eventlog.signing import BadSignature, unverified_claims, verified_claims
from overtrick.notation.export import history_of
from overtrick.notation.history import Unreadable, quote
from overtrick.rules.variants import NewerFormat

UNSIGNED = "The signature was not checked, and whoever holds a bundle can chain it again."


@dataclass(frozen=True)
class Trust:
    """What the verifier knows from outside the bundle."""

    keys: dict[str, ECKey] | None
    commitment: str | None = None
    seen: Sequence[tuple[int, str]] = ()


def verify_bundle(bundle: Any, trust: Trust) -> Verdict:
    """The verdict holds the first bad event, if any, and the hands that came before it."""
    events = _events(bundle)
    secret = bytes.fromhex(bundle["secret"])
    replay = Replay(bundle["game"], secret)
    seen = {(seq, digest.lower()) for seq, digest in trust.seen}
    good, finding = 0, None
    for stored in events:
        try:
            finding = replay.take(stored)
        except NewerFormat as error:
            raise Unreadable(None, str(error)) from None
        if finding is None and any(n == good + 1 and h != stored["hash"] for n, h in seen):
            detail = "Its hash is not the one seen in play: the log up to here was rewritten."
            finding = Finding("not-as-seen", detail, seq=good + 1)
        if finding:
            break
        good += 1
    verdict = audit_history(history_of(events[:good])) if good else Verdict()
    if finding:
        verdict.findings = [finding]
    else:
        verdict.findings = list(ending_faults(replay.log, bundle.get("jws"), trust))
    if trust.commitment and trust.commitment.lower() != chain.commitment(secret):
        detail = "The bundle's secret is not the one behind the commitment that was saved."
        verdict.findings.insert(0, Finding("wrong-commitment", detail, seq=1))
    if trust.keys is None:
        verdict.note(UNSIGNED)
    if good and events[0]["data"]["scripted"]:
        verdict.note("The game was scripted: its creator chose deals in place of the shuffle.")
    return verdict


def _events(bundle: Any) -> list[Json]:
    if not isinstance(bundle, dict) or not isinstance(bundle.get("events"), list):
        raise Unreadable(None, 'this is not a bundle: it has no list of "events"')
    if bundle.get("format") != BUNDLE_FORMAT or bundle["format"] is True:
        found = quote(bundle.get("format"))
        raise Unreadable(None, f"this release reads bundles of format {BUNDLE_FORMAT}, not {found}")
    secret = bundle.get("secret")
    if not isinstance(secret, str) or not re.fullmatch("[0-9a-fA-F]{64}", secret):
        raise Unreadable(None, "the bundle's secret is not 64 hexadecimal digits")
    if not isinstance(bundle.get("game"), str):
        raise Unreadable(None, "the bundle does not name its game")
    events: list[Json] = bundle["events"]
    return events


def ending_faults(
    log: Log | None, jws: Any, trust: Trust, tenant: str | None = None
) -> Iterator[Finding]:
    """Whether the log reaches the end of the game, and is the one whose result was signed."""
    last = log.seq if log else 0
    if log is None or log.game.result is None or any(seq > last for seq, _ in trust.seen):
        detail = "It is missing: the log is cut off before the game's real end."
        yield Finding("cut-off", detail, seq=last + 1)
        return
    if trust.keys is None and not jws:
        return
    try:
        if not isinstance(jws, str):
            raise BadSignature("it has no signature")
        claims = unverified_claims(jws) if trust.keys is None else verified_claims(jws, trust.keys)
    except BadSignature as error:
        yield Finding("bad-signature", f"The result cannot be trusted: {error}.")
        return
    expected = orjson.loads(orjson.dumps(result_claims(log, tenant or str(claims.get("tenant")))))
    wrong = [key for key, value in expected.items() if claims.get(key) != value]
    if wrong:
        detail = f"The log is not the one that was signed: it differs in {', '.join(wrong)}."
        yield Finding("not-as-signed", detail)
