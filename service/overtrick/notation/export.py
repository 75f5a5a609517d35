"""A game's log as a hand history."""

from collections.abc import Iterable

from overtrick.aliases import Json
from overtrick.eventlog import codec
from overtrick.notation.history import HandRecord, History
from overtrick.rules import events
from overtrick.rules.cards import bits, names


def history_of(stored: Iterable[Json]) -> History:
    """`stored` is a log, or the start of one, that is ours or has been verified."""
    created, *later = map(codec.decode, stored)
    assert isinstance(created, events.GameCreated)
    setup = created.setup()
    history = History(setup.variant, setup.rules, setup.scores, setup.bags, [])
    seats = setup.rules.players
    for event in later:
        if isinstance(event, events.HandDealt):
            cards = [list(held) for held in event.cards]
            hand = HandRecord(event.dealer, [None] * seats, [], [False] * seats, cards)
            hand.stock = list(event.stock) if event.stock else None
            history.hands.append(hand)
        elif isinstance(event, events.GameEnded):
            history.result = event
        elif history.hands:
            _record(history.hands[-1], event, setup.rules.first_lead == "two_of_clubs")
    return history


def _record(hand: HandRecord, event: events.Event, name_leader: bool) -> None:
    match event:
        case events.CardPlayed(seat, card):
            if name_leader and not hand.plays:
                hand.leader = seat
            hand.plays.append(card)
        case events.BidMade(seat, tricks, blind):
            hand.bids[seat], hand.blind[seat] = tricks, blind
        case events.CardDrawn(seat, keep, card) if hand.cards:
            hand.draws.append(keep)
            hand.cards[seat] = names(bits([*hand.cards[seat], card]))
        case events.CardsPassed(cards=cards):
            hand.passes.append(list(cards))
        case events.HandScored(sides=sides):
            hand.totals = [side.total for side in sides]
