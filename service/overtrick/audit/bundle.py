"""Verifies a bundle: the commitment, the chain, every deal, move and score, and the signature."""

import re
from typing import Annotated, Any

import msgspec

from overtrick.audit.history import audit_history
from overtrick.audit.replay import Replay
from overtrick.audit.signed import Trust, claims_of, ending_faults
from overtrick.audit.verdict import Checked, Finding, Verdict
from overtrick.eventlog import chain
from overtrick.eventlog.players import Seating
from overtrick.eventlog.result import BUNDLE_FORMAT, SignedGame
from overtrick.notation.export import history_of
from overtrick.notation.history import Part, Unreadable, quote
from overtrick.rules.events import Count, Seat
from overtrick.rules.variants import NewerFormat

__all__ = ["Trust", "signed_game", "verify_bundle"]

UNSIGNED = "The signature was not checked, and whoever holds a bundle can chain it again."


class _Player(msgspec.Struct):
    seat: Seat
    from_seq: Count
    player: str | None = None
    salt: Annotated[str, msgspec.Meta(pattern=r"^([0-9a-fA-F]{2})*\Z")] | None = None


def verify_bundle(bundle: Any, trust: Trust) -> Verdict:
    """The verdict holds the first bad event, if any, and the hands that came before it."""
    signed, events = signed_game(bundle), bundle["events"]
    replay = Replay(signed.game, signed.secret)
    seen = {(seq, digest.lower()) for seq, digest in trust.seen}
    good, finding = 0, None
    for stored in events:
        try:
            finding = replay.take(stored)
        except NewerFormat as error:
            raise Unreadable(None, str(error)) from None
        if finding is None and seen and any(n == good + 1 and h != stored["hash"] for n, h in seen):
            detail = "Its hash is not the one seen in play: the log up to here was rewritten."
            finding = Finding("not-as-seen", detail, seq=good + 1)
        if finding:
            break
        good += 1
    verdict = audit_history(history_of(events[:good], signed.seatings)) if good else Verdict()
    verdict.findings = [finding] if finding else [*ending_faults(replay.log, events, signed, trust)]
    if trust.commitment and trust.commitment.lower() != chain.commitment(signed.secret):
        detail = "The bundle's secret is not the one behind the commitment that was saved."
        verdict.findings.insert(0, Finding("wrong-commitment", detail, seq=1))
    verdict.game = signed.game
    verdict.checked = Checked.SIGNED_BUNDLE if trust.keys else Checked.UNSIGNED_BUNDLE
    if trust.keys is None:
        verdict.leave_unchecked(Part.SIGNATURE, UNSIGNED)
    if verdict.findings:
        # What a forged log says of the winner or the players is not to be repeated.
        verdict.result = verdict.players = None
    elif verdict.players and not _commits_to_players(signed):
        why = "The result was signed before players were, so their ids are the operator's word."
        verdict.leave_unchecked(Part.PLAYERS, why)
    if good and events[0]["data"]["scripted"]:
        verdict.is_scripted = True
        verdict.note("The game was scripted: its creator chose deals in place of the shuffle.")
    return verdict


def _commits_to_players(signed: SignedGame) -> bool:
    claims = claims_of(signed.jws, Trust(None))
    return isinstance(claims, dict) and "seats" in claims


def signed_game(bundle: Any) -> SignedGame:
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
    try:
        players = msgspec.convert(bundle.get("players") or [], list[_Player])
        position = msgspec.convert(bundle.get("position"), Count | None)
        msgspec.json.encode([players, bundle["game"]])
    except (msgspec.ValidationError, UnicodeError):
        raise Unreadable(None, "the bundle's players or its position are malformed") from None
    seatings = sorted(
        (Seating(*msgspec.structs.astuple(each)) for each in players), key=lambda s: s[1]
    )
    claims = claims_of(bundle.get("jws"), Trust(None))
    # A copy that was saved with only the keys of format 1 says nothing of the reference.
    reference = bundle.get(
        "external_ref", claims.get("external_ref") if isinstance(claims, dict) else None
    )
    return SignedGame(
        bundle["game"], bytes.fromhex(secret), bundle.get("jws"), position, reference, seatings
    )
