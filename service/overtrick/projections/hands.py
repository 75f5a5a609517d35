"""Each hand of a game, as a viewer may see it."""

from collections.abc import Iterable

from overtrick.answers.hands import HandView
from overtrick.eventlog.log import Recorded
from overtrick.projections.events import dealt_cards, pass_as_seen
from overtrick.projections.viewer import Viewer
from overtrick.rules import events
from overtrick.rules.cards import bits, names

HAND_EVENTS = (
    events.HandDealt,
    events.CardDrawn,
    events.CardsSeen,
    events.BidMade,
    events.CardsPassed,
    events.TrickWon,
    events.HandScored,
    events.HandThrownIn,
    events.TricksClaimed,
)
"""All that `hands_view` needs."""


def hands_view(log: Iterable[Recorded], viewer: Viewer) -> list[HandView]:
    """`log` begins at a deal or before one. The last hand may be unfinished."""
    hands: list[HandView] = []
    for recorded in log:
        if isinstance(recorded.event, events.HandDealt):
            hands.append(_as_dealt(recorded.event, viewer))
        elif hands:
            _add(hands[-1], recorded.event, viewer)
    return hands


def _as_dealt(dealt: events.HandDealt, viewer: Viewer) -> HandView:
    seats = len(dealt.cards)
    return HandView(
        hand=dealt.hand,
        dealer=dealt.dealer,
        cards=[None if cards is None else list(cards) for cards in dealt_cards(dealt, viewer)],
        bids=[None] * seats,
        blind=[False] * seats,
        passes=[],
        tricks=[0] * seats,
        score=None,
        thrown_in=False,
        redeal=None,
        claim=None,
    )


def _add(hand: HandView, event: events.Event, viewer: Viewer) -> None:
    match event:
        case events.CardDrawn(seat=seat) if viewer.sees(seat):
            hand.cards[seat] = names(bits([*(hand.cards[seat] or ()), event.card]))
        case events.CardsSeen(seat=seat) if viewer.sees(seat):
            hand.cards[seat] = list(event.cards)
        case events.BidMade(seat=seat):
            hand.bids[seat] = event.tricks
            hand.blind[seat] = event.blind
        case events.CardsPassed():
            hand.passes.append(pass_as_seen(event, viewer))
        case events.TrickWon():
            hand.tricks[event.winner] += 1
        case events.HandThrownIn():
            hand.thrown_in = True
            hand.redeal = event.seat
        case events.TricksClaimed():
            hand.claim = event.seat
        case events.HandScored():
            hand.score = event
