"""The bids and plays of an audited hand that were choices, each as its seat saw it."""

from collections.abc import Iterator
from typing import NamedTuple

from overtrick.audit.holdings import play_on
from overtrick.audit.verdict import HandReport, Verdict
from overtrick.eventlog.log import Actor
from overtrick.notation.history import Part
from overtrick.rules.cards import CardSet, bits
from overtrick.rules.hand import Hand
from overtrick.rules.legality import legal_cards, open_bids
from overtrick.rules.turns import first_leader, owed_passes
from overtrick.search.position import AFTER_LOOKING, Choice, Position

_NEEDED = {Part.DEAL, Part.BIDS, Part.PASSES, Part.PLAY, Part.SCORE}


class Decision(NamedTuple):
    position: Position
    choices: list[Choice]
    """The one that was made comes first."""
    held: tuple[CardSet, ...]
    """What each seat really held."""
    seq: int | None
    by_a_person: bool

    @property
    def trick(self) -> int | None:
        is_bid = isinstance(self.choices[0], int)
        return None if is_bid else len(self.position.plays) // self.position.rules.players + 1


def why_not(verdict: Verdict, report: HandReport) -> str | None:
    """Why the hand's moves cannot be weighed, if they cannot."""
    record, hand = report.record, report.played
    if any(finding.hand in (None, hand.number) for finding in verdict.findings):
        return "the audit has a finding in it"
    if not (record.cards or record.stock) and (not hand.played_out or record.passes):
        return "its cards are not known"
    if len(record.bids) < hand.rules.players:
        return "its bids are by side"
    if parts := _NEEDED & verdict.unchecked.keys():
        return f"the record's {min(parts)} could not be checked"
    return None


def decisions(report: HandReport) -> Iterator[Decision]:
    record, rules = report.record, report.played.rules
    seats, stock = range(rules.players), record.stock if record.draws else None
    dealt = [bits(cards) for cards in record.cards] if record.cards else report.held
    held = [0] * rules.players if stock else list(dealt)
    hand = Hand(
        rules, report.played.number, record.dealer, held, [*(stock or ())], [False for _ in seats]
    )
    made = iter(record.moves)

    def decision(seat: int, choice: Choice, allowed: list[Choice]) -> Iterator[Decision]:
        seq, actor = next(made, (None, Actor.BOT if seat in record.automated else Actor.SEAT))
        if len(allowed) > 1 and actor != Actor.REFEREE:
            choices = [choice, *(each for each in allowed if each != choice)]
            position, is_person = (
                Position.of(hand, seat, report.before),
                actor in (Actor.SEAT, Actor.PLATFORM),
            )
            yield Decision(position, choices, tuple(hand.held), seq, is_person)

    for turn, keep in enumerate(record.draws):
        hand.draw(rules.left_of(record.dealer, 1 + turn), hand.stock[0 if keep else 1])
    for seat in rules.in_turn(record.dealer):
        if (tricks := record.bids[seat]) is None:
            break
        hand.withheld[seat] = record.blind[seat]
        allowed: list[Choice] = (
            [tricks, AFTER_LOOKING] if record.blind[seat] else [*open_bids(hand, seat)]
        )
        # A hint is only talk, so it has no worth of its own.
        yield from decision(seat, tricks, [] if rules.gives_hint(seat, hand.dealer) else allowed)
        hand.bid(seat, tricks, record.blind[seat])
        hand.withheld[seat] = False
    for cards in record.passes:
        hand.pass_cards(*owed_passes(hand)[0][:2], cards)
    seat = first_leader(hand)
    for card in record.plays:
        yield from decision(seat, card, [*legal_cards(hand, seat)])
        seat = play_on(hand, seat, card)
