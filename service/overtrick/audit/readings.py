"""The cards of a hand played through as recorded, or as they stood before a slip of the pen."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from overtrick.audit.holdings import Trick, held_at_play, tricks_of
from overtrick.rules.cards import BIT, CardSet, bits, names
from overtrick.rules.hand import Hand
from overtrick.rules.legality import Refusal, legal_cards, play_refusal

NOT_HELD = "card-not-held"
_MOST_SUSPECTS = 3
"""One mistyped card casts doubt on itself, its twin, and the first card that is not held."""


class Misplay(NamedTuple):
    place: int
    """Among the recorded cards."""
    trick: int
    seat: int
    card: str
    is_lead: bool
    refusal: Refusal
    legal: CardSet
    """What the seat could have played."""

    @property
    def is_not_held(self) -> bool:
        return self.refusal.code == NOT_HELD


class Reading(NamedTuple):
    cards: Sequence[str]
    tricks: list[Trick]
    held: list[CardSet]
    """When play began."""
    hand: Hand
    """After the last card."""
    misplays: list[Misplay]

    def seat_at(self, place: int) -> int:
        trick = self.tricks[place // self.hand.rules.players]
        return self.hand.rules.left_of(trick.leader, trick.places.index(place))


@dataclass(frozen=True, slots=True)
class RecordedPlay:
    start: Hand
    """Before the first lead."""
    leader: int
    cards: Sequence[str]
    is_deal_known: bool
    is_by_seat: bool
    """Whether the record says who played each card, and so leaves the order to be worked out."""

    def as_recorded(self) -> Reading:
        tricks = tricks_of(self.start.rules, self.leader, self.cards)
        return self._play(self.cards, tricks, self.start.held)

    def in_the_order_of(self, other: Reading) -> Reading:
        """The recorded cards, played by the seats that `other` gives them to."""
        return self._play(self.cards, other.tricks, other.held)

    def retyped(self, recorded: Reading) -> Iterator[tuple[int, Reading]]:
        """Each place where another card would leave every card held by its player."""
        pack = self.start.rules.pack
        times = Counter(self.cards)
        suspects = {n for n, card in enumerate(self.cards) if times[card] > 1}
        suspects.add(next(each.place for each in recorded.misplays if each.is_not_held))
        if len(suspects) > _MOST_SUSPECTS:
            return
        for place in sorted(suspects):
            could_hold = recorded.held[recorded.seat_at(place)] if self.is_deal_known else pack.bits
            for card in names(could_hold & ~bits(self.cards)):
                cards = list(self.cards)
                cards[place] = card
                reading = self._read(cards, recorded)
                if not any(each.is_not_held for each in reading.misplays):
                    yield place, reading

    def one_more_slip_explains(
        self, reading: Reading, misplay: Misplay, strays: Collection[int]
    ) -> bool:
        """`strays` are the places of wrong cards. Each may hide a card that is listed elsewhere."""
        earlier = [reading.seat_at(place) for place in strays if place < misplay.place]
        if earlier.count(misplay.seat) >= misplay.legal.bit_count():
            return True  # What the seat could have played may have gone in those places.
        seats = {reading.seat_at(place) for place in strays}
        for place in reading.tricks[misplay.trick - 1].places:
            seat = reading.seat_at(place)
            if seat not in seats:
                continue
            for lacking in names(reading.held[seat] & ~bits(self.cards)):
                cards = [self.cards[place] if each == lacking else each for each in reading.cards]
                cards[place] = lacking
                misplays = self._read(cards, reading).misplays
                at_fault = {each.seat for each in misplays if each.trick == misplay.trick}
                # What a seat with a wrong card still holds is not known.
                if at_fault <= seats - {misplay.seat}:
                    return True
        return False

    def swapped(self, recorded: Reading) -> Iterator[Reading]:
        """Each legal hand that the record becomes if two of one seat's cards change places."""
        first = recorded.misplays[0]
        # Without the deal, a card is known to be out of place only by what is played after it.
        last = first.place if self.is_deal_known else len(self.cards) - 1
        for one in range(last + 1):
            seat = recorded.seat_at(one)
            for other in range(one + 1, len(self.cards)):
                if self.is_deal_known and not recorded.held[seat] & BIT[self.cards[other]]:
                    continue
                cards = list(self.cards)
                cards[one], cards[other] = cards[other], cards[one]
                reading = self._read(cards, recorded, stop_at_misplay=True)
                if not reading.misplays and reading.seat_at(one) == reading.seat_at(other):
                    yield reading

    def _read(self, cards: list[str], recorded: Reading, stop_at_misplay: bool = False) -> Reading:
        rules = self.start.rules
        columns = [trick.leader for trick in recorded.tricks] if self.is_by_seat else None
        tricks = tricks_of(rules, self.leader, cards, columns)
        held = self.start.held if self.is_deal_known else held_at_play(rules, tricks, cards)
        return self._play(cards, tricks, held, stop_at_misplay)

    def _play(
        self,
        cards: Sequence[str],
        tricks: list[Trick],
        held: list[CardSet],
        stop_at_misplay: bool = False,
    ) -> Reading:
        hand = self.start.copy()
        hand.held = list(held)
        seats = hand.rules.players
        misplays: list[Misplay] = []
        for number, (seat, places, winner) in enumerate(tricks, 1):
            for place in places:
                card = cards[place]
                if refusal := play_refusal(hand, seat, card):
                    misplays.append(
                        Misplay(
                            place=place,
                            trick=number,
                            seat=seat,
                            card=card,
                            is_lead=not hand.trick,
                            refusal=refusal,
                            legal=bits(legal_cards(hand, seat)),
                        )
                    )
                hand.play(seat, card)
                seat = (seat + 1) % seats
            if winner is not None:
                hand.take_trick(winner)
            if misplays and stop_at_misplay:
                break
        return Reading(cards, tricks, held, hand, misplays)
