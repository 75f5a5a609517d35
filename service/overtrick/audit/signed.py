"""Whether a game, and who played it, is what its result's signature says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from joserfc.jwk import ECKey

from overtrick.aliases import Json
from overtrick.audit.verdict import Finding
from overtrick.eventlog.log import Log
from overtrick.eventlog.players import Seating
from overtrick.eventlog.result import SignedGame, count_moves, result_claims, seat_claims
from overtrick.eventlog.signing import BadSignature, unverified_claims, verified_claims
from overtrick.rules.events import PlayerChanged


@dataclass(frozen=True)
class Trust:
    """What the verifier knows from outside the bundle."""

    keys: dict[str, ECKey] | None
    commitment: str | None = None
    seen: Sequence[tuple[int, str]] = ()


def claims_of(jws: Any, trust: Trust) -> Json | Finding:
    try:
        if not isinstance(jws, str):
            raise BadSignature("it has no signature")
        return unverified_claims(jws) if trust.keys is None else verified_claims(jws, trust.keys)
    except BadSignature as error:
        return Finding("bad-signature", f"The result cannot be trusted: {error}.")


def ending_faults(
    log: Log | None, stored: list[Json], signed: SignedGame, trust: Trust, tenant: str | None = None
) -> Iterator[Finding]:
    """Whether the log reaches the end of the game, and is the one whose result was signed."""
    last = log.seq if log else 0
    if log is None or log.game.result is None or any(seq > last for seq, _ in trust.seen):
        detail = "It is missing: the log is cut off before the game's real end."
        yield Finding("cut-off", detail, seq=last + 1)
        return
    if trust.keys is None and not signed.jws:
        return
    claims = claims_of(signed.jws, trust)
    if isinstance(claims, Finding):
        yield claims
        return
    expected = orjson.loads(orjson.dumps(result_claims(log, tenant or str(claims.get("tenant")))))
    wrong = [key for key, value in expected.items() if claims.get(key) != value]
    if "seats" in claims and not wrong and _without_ids(claims["seats"]) != _seats(log, stored):
        wrong.append("seats")
    if wrong:
        detail = f"The log is not the one that was signed: it differs in {', '.join(wrong)}."
        yield Finding("not-as-signed", detail)
    else:
        yield from identity_faults(signed, claims)


def _seats(log: Log, stored: list[Json]) -> list[Json]:
    changes = (event for event in stored if event["type"] == PlayerChanged.stored_as)
    seatings = [Seating(event["data"]["seat"], event["seq"]) for event in changes]
    return seat_claims(log.game.rules.players, seatings, count_moves(stored))


def _without_ids(seats: Any) -> list[Json] | None:
    try:
        return [
            {
                "players": [
                    {"from_seq": p["from_seq"], "commitment": None} for p in each["players"]
                ],
                "moves": each["moves"],
            }
            for each in seats
        ]
    except (TypeError, KeyError):
        return None


def identity_faults(signed: SignedGame, claims: Json) -> Iterator[Finding]:
    """A result of format 1 says nothing of these, and neither does an id that was erased."""
    if "seats" not in claims:
        return
    if signed.external_ref != claims.get("external_ref"):
        yield Finding("not-as-signed", "The external_ref is not the one that was signed.")
    for seating in signed.seatings:
        if not is_as_signed(seating, claims):
            detail = "The player's id is not the one that the signed result commits to."
            yield Finding("wrong-player", detail, seat=seating.seat)
    # Erasure empties a seating and leaves it. A copy with only the keys of format 1 has none.
    listed = {each[:2] for each in signed.seatings}
    for seat, from_seq in substitutions(claims) if listed else ():
        if (seat, from_seq) not in listed:
            yield Finding(
                "wrong-player", "A substitute has been left out.", seat=seat, seq=from_seq
            )


def substitutions(claims: Json) -> list[tuple[int, int]]:
    seats = enumerate(claims.get("seats", ()))
    return [(seat, each["from_seq"]) for seat, sat in seats for each in sat["players"][1:]]


def is_as_signed(seating: Seating, claims: Json) -> bool:
    if seating.player is None or "seats" not in claims:
        return True
    sat = {"from_seq": seating.from_seq, "commitment": seating.commitment()}
    seats = claims["seats"][seating.seat : seating.seat + 1]
    return seating.salt is not None and any(sat in each["players"] for each in seats)
