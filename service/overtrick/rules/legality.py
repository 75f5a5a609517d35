"""Why a move in turn is refused. Judging, lists of legal moves, bots and the auditor share this.

A refusal speaks only of what the moving seat may know.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from overtrick.rules.bidding import bids_open_to
from overtrick.rules.cards import BIT, RANKS, SUIT_NAMES, SUITS, names
from overtrick.rules.hand import Hand
from overtrick.rules.scoring import count
from overtrick.rules.turns import club_to_lead, owed_passes


@dataclass(frozen=True, slots=True)
class Refusal:
    code: str
    detail: str


_MUST_LOOK = Refusal("must-look", "Look at your cards before any bid that is not blind.")
_NO_BLIND_BID = Refusal(
    "illegal-bid", "A blind bid is made by an eligible side, before any of its seats has looked."
)
_BLIND_TOO_LATE = Refusal(
    "illegal-bid", "A blind bid is a nil, made by an eligible seat before it looks at its cards."
)
_NO_BLIND_NIL = Refusal("illegal-bid", "This game is played without the option blind_nil.")
_MUST_FOLLOW = {
    suit: Refusal("must-follow-suit", f"A {name} was led, so a seat that holds one must play one.")
    for suit in SUITS
    for name in [SUIT_NAMES[suit]]
}
_NOT_BROKEN = Refusal(
    "spades-not-broken", "Spades are not broken, so only a seat with nothing else may lead one."
)
_NOT_LOWEST_CLUB = Refusal(
    "must-play-lowest-club", "In the first trick, a seat that holds a club must play its lowest."
)
_NO_TRUMP_YET = Refusal(
    "no-trump-first-trick", "A spade may go on the first trick only when no other card may."
)


def open_bids(hand: Hand, seat: int) -> tuple[int, ...]:
    """The bids that the seat could make with its cards in sight."""
    spades = (hand.held[seat] & hand.rules.pack.spades).bit_count()
    return bids_open_to(hand.rules, hand.dealer, hand.bids, seat, spades)


def blind_bids(hand: Hand, seat: int) -> tuple[int, ...]:
    """Those other than nil. Partners must agree, and a partner who has looked cannot."""
    least = hand.rules.blind_bid_min
    partner = hand.rules.partner_of(seat)
    if not least or not hand.withheld[seat] or (partner is not None and not hand.withheld[partner]):
        return ()
    return tuple(bid for bid in open_bids(hand, seat) if bid >= least)


def awaits_blind_contract(hand: Hand, seat: int) -> bool:
    """Whether the seat has given a blind hint, to which its partner may still agree."""
    partner = hand.rules.partner_of(seat)
    if partner is None or not hand.rules.gives_hint(seat, hand.dealer):
        return False
    return hand.blind[seat] and hand.withheld[partner] and hand.bids[partner] is None


def bid_refusal(hand: Hand, seat: int, tricks: int, blind: bool) -> Refusal | None:
    rules = hand.rules
    if blind and rules.blind_bid_min and (tricks or not rules.blind_nil):
        if tricks in (allowed := blind_bids(hand, seat)):
            return None
        return _not_among(allowed, " blind") if allowed else _NO_BLIND_BID
    if hand.withheld[seat] and (tricks or not blind):
        return _MUST_LOOK
    if blind and not hand.withheld[seat]:
        return _BLIND_TOO_LATE if rules.blind_nil else _NO_BLIND_NIL
    allowed = open_bids(hand, seat)
    if tricks in allowed:
        return None
    if blind:
        return Refusal("illegal-bid", "This seat may not bid nil here, blind or not.")
    return _not_among(allowed)


def _not_among(bids: Sequence[int], how: str = "") -> Refusal:
    return Refusal(
        "illegal-bid", f"That bid is not allowed here; the seat may bid {_say(bids)}{how}."
    )


def redeal_refusal(hand: Hand, seat: int) -> Refusal | None:
    rules = hand.rules
    held = hand.held[seat]
    if rules.redeal == "never":
        return Refusal("illegal-redeal", "This game is played without redeals.")
    if hand.withheld[seat]:
        return Refusal("illegal-redeal", "Look at your cards before asking for a redeal.")
    if not held & rules.pack.spades:
        return None
    if rules.redeal == "no_spades":
        return Refusal("illegal-redeal", "The seat holds a spade.")
    if any(rules.pack.rank[card] > RANKS.index("T") for card in names(held)):
        return Refusal("illegal-redeal", "The seat holds a spade, and a card above a ten.")
    return None


def _say(bids: Sequence[int]) -> str:
    """Such as "0 or 4 to 13"."""
    parts: list[str] = []
    for _, places in groupby(range(len(bids)), key=lambda place: bids[place] - place):
        run = [bids[place] for place in places]
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run)
    return " or ".join(parts) or "nothing"


def pass_refusal(hand: Hand, seat: int, cards: Sequence[str]) -> Refusal | None:
    size = owed_passes(hand)[0].size
    if len(cards) != size or len(set(cards)) != size:
        return Refusal("illegal-pass", f"A pass here is {count(size, 'different card')}.")
    for card in cards:
        if not hand.held[seat] & BIT[card]:
            return _not_held(card)
    return None


def legal_cards(hand: Hand, seat: int) -> list[str]:
    return [card for card in names(hand.held[seat]) if play_refusal(hand, seat, card) is None]


def play_refusal(hand: Hand, seat: int, card: str) -> Refusal | None:
    held = hand.held[seat]
    pack = hand.rules.pack
    if not held & BIT[card]:
        return _not_held(card)
    suit = pack.suit[card]
    if hand.trick:
        led = pack.suit[hand.trick[0]]
        if suit == led:
            if hand.rules.lowest_club_first and suit == "C" and not hand.winners:
                return None if BIT[card] == pack.lowest_club(held) else _NOT_LOWEST_CLUB
            return None
        if held & pack.of_suit[led]:
            return _MUST_FOLLOW[led]
    elif not hand.winners and (club := club_to_lead(hand)) and BIT[card] != club:
        return Refusal("must-lead-club", f"The lowest club, {names(club)[0]}, must be led first.")
    if suit != "S":
        return None
    if not hand.trick and not hand.spades_broken and hand.rules.break_spades:
        barred = _NOT_BROKEN
    elif not hand.winners and not hand.rules.trump_first_trick:
        barred = _NO_TRUMP_YET
    else:
        return None
    return barred if held & ~pack.spades else None


def _not_held(card: str) -> Refusal:
    return Refusal("card-not-held", f"The seat does not hold {card}.")
