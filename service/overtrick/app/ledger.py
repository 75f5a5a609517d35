"""Reading a tenant's ledger: the feed of results, and the export of their bundles."""

import hashlib
from collections.abc import Iterator

import orjson

from overtrick.aliases import Json
from overtrick.app.access import Caller
from overtrick.app.errors import Problem, unauthorized
from overtrick.app.service import Service
from overtrick.audit.signed import is_as_signed, substitutions
from overtrick.eventlog.players import Seating, players_at
from overtrick.eventlog.result import bundle
from overtrick.eventlog.signing import unverified_claims
from overtrick.postgres import credentials, events, games, results
from overtrick.postgres.database import Session, Unavailable
from overtrick.postgres.results import StoredResult

_POSITION_DIGITS, _CHECK_DIGITS = 10, 8
_RESULTS_A_READ, _EVENTS_A_READ = 100, 1000


def cursor(position: int, jws: str) -> str:
    """All digits, as a cursor of format 1 is. That was the position alone."""
    check = int.from_bytes(hashlib.sha256(jws.encode()).digest()) % 10**_CHECK_DIGITS
    return f"{position:0{_POSITION_DIGITS}}{check:0{_CHECK_DIGITS}}"


def _position_of(db: Session, tenant_id: int, after: str) -> int:
    is_checked = len(after) == _POSITION_DIGITS + _CHECK_DIGITS
    position = int(after[:_POSITION_DIGITS] if is_checked else after)
    if position or is_checked:
        jws = results.at_position(db, tenant_id, position)
        if jws is None or (is_checked and cursor(position, jws) != after):
            detail = (
                "The ledger does not hold that cursor's result. Read it again from further back."
            )
            raise Problem("log-rewound", detail)
    return position


def result_document(stored: StoredResult) -> Json:
    """An id that the signature does not vouch for is not named."""
    claims, signed = unverified_claims(stored.jws), stored.signed
    seatings = [Seating(*each) for each in substitutions(claims)]
    seatings += [each for each in signed.seatings if each.player and is_as_signed(each, claims)]
    seatings.sort(key=lambda each: each.from_seq)
    unsigned = {"jws": stored.jws, "players": players_at(seatings, stored.seats)}
    return {"external_ref": signed.external_ref} | claims | unsigned


def feed(service: Service, caller: Caller, after: str, limit: int) -> Json:
    position = _position_of(service.db, caller.tenant_id, after)
    found = results.feed(service.db, caller.tenant_id, position, limit, {})
    return {
        "results": [result_document(stored) for stored in found],
        "next": cursor(found[-1].position, found[-1].jws) if found else after,
    }


def spans(last: int) -> Iterator[tuple[int, int]]:
    """A log is read in parts, so that other requests get their turn."""
    for first in range(1, last + 1, _EVENTS_A_READ):
        yield first, min(first + _EVENTS_A_READ - 1, last)


def bundle_text(
    db: Session, stored: StoredResult, end: bytes = b"", **more: str
) -> Iterator[bytes]:
    signed = stored.signed
    # A seat that never had an id is listed too, as the signed result lists it.
    sat = {(1, seat): Seating(seat, 1) for seat in range(stored.seats)}
    sat |= {(each.from_seq, each.seat): each for each in signed.seatings}
    ordered = sorted(sat.values(), key=lambda each: each[:2])
    head, _, tail = orjson.dumps(bundle(signed._replace(seatings=ordered), []) | more).partition(
        b"[]"
    )
    for first, last in spans(stored.last_seq):
        text = events.as_json_text(db, signed.game, first, last)
        if not text and (row := games.row_of(db, signed.game)) and row.is_archived:
            raise Unavailable("the game was archived while it was being read")
        opening = head + b"[" if first == 1 else b"," * bool(text)
        yield opening + text + (b"]" + tail + end) * (last == stored.last_seq)


def export_line(db: Session, stored: StoredResult) -> Iterator[bytes]:
    return bundle_text(db, stored, b"\n", cursor=cursor(stored.position, stored.jws))


def export(service: Service, caller: Caller, query: Json) -> Iterator[bytes]:
    return _lines(
        service.db, caller, _position_of(service.db, caller.tenant_id, query["after"]), query
    )


def _lines(db: Session, caller: Caller, after: int, query: Json) -> Iterator[bytes]:
    left, only = query.get("limit", float("inf")), query | {"unarchived": True}
    while page := results.feed(db, caller.tenant_id, after, min(left, _RESULTS_A_READ), only):
        for stored in page:
            yield from export_line(db, stored)
        after, left = page[-1].position, left - len(page)
        if credentials.lapsed(db, [caller.id]):
            raise unauthorized()
