"""Decides which of a hand's illegal plays are certain, and which may be slips in the record.

One wrong card can change who won its trick, after which every card lands on the wrong seat. So
no seat is accused of what a single slip of the pen would explain.
"""

from dataclasses import dataclass, field

from overtrick.audit.legal_play import played_out
from overtrick.audit.readings import NOT_HELD, Misplay, Reading, RecordedPlay
from overtrick.audit.verdict import Finding
from overtrick.rules.cards import BIT, CardSet, names
from overtrick.rules.hand import Hand

_MOST_NOT_HELD = 3
_MOST_MISPLAYS_EXPLAINED = 30
"""Two cards that changed places never cause more, and looking for them is slow."""


@dataclass(slots=True)
class Ruling:
    hand: Hand
    """As it is to be shown and scored."""
    held: list[CardSet]
    """When play began."""
    findings: list[Finding] = field(default_factory=list)
    unchecked: str | None = None
    """Why some of the play was not judged."""
    are_winners_known: bool = True
    are_holdings_known: bool = True


def rule_on_play(play: RecordedPlay) -> Ruling:
    if hand := played_out(play.start, play.leader, play.cards):
        return Ruling(hand, play.start.held)
    recorded = play.as_recorded()
    if not recorded.misplays:
        return Ruling(recorded.hand, recorded.held)
    has_stray_card = any(each.is_not_held for each in recorded.misplays)
    if has_stray_card and (retyped := list(play.retyped(recorded))):
        return _mistyped(play, retyped)
    is_one_seat = len({each.seat for each in recorded.misplays}) == 1
    if play.is_deal_known:
        may_be_swapped = not recorded.misplays[0].is_not_held
    else:
        may_be_swapped = not has_stray_card and len(recorded.misplays) <= _MOST_MISPLAYS_EXPLAINED
    if may_be_swapped and not is_one_seat and (swapped := list(play.swapped(recorded))):
        return _swapped(play, recorded, swapped)
    if has_stray_card:
        return _strayed(play, recorded)
    return Ruling(
        recorded.hand, recorded.held, [_finding(play, each) for each in recorded.misplays]
    )


def _finding(play: RecordedPlay, misplay: Misplay) -> Finding:
    deed = f"{'led' if misplay.is_lead else 'played'} {misplay.card}"
    if misplay.refusal.code == "must-follow-suit":
        deed = f"reneged: it {deed} while holding {' '.join(names(misplay.legal))}"
    elif misplay.is_not_held and misplay.card in play.cards[: misplay.place]:
        deed += ", which was played before"
    return Finding(
        code=misplay.refusal.code,
        detail=f"Seat {misplay.seat} {deed}. {misplay.refusal.detail}",
        hand=play.start.number,
        trick=misplay.trick,
        seat=misplay.seat,
    )


def _mistyped(play: RecordedPlay, retyped: list[tuple[int, Reading]]) -> Ruling:
    """One card is wrong. Whatever else is reported holds whichever card it should have been."""
    fewest = min(len(reading.misplays) for _, reading in retyped)
    likeliest = [(place, each) for place, each in retyped if len(each.misplays) == fewest]
    place, best = likeliest[-1]
    card = play.cards[place]
    seat = best.seat_at(place)
    trick = place // play.start.rules.players + 1
    how = "is recorded twice" if play.cards.count(card) > 1 else "the seat does not hold"
    detail = f"Seat {seat} played {card}, which {how}. The record may be mistyped"
    detail += f": {best.cards[place]} would fit." if len(likeliest) == 1 else "."
    found = {place: Finding(NOT_HELD, detail, play.start.number, trick, seat)}
    for misplay in best.misplays:
        is_in_all = all(_stands_in(reading, at, misplay) for at, reading in retyped)
        if is_in_all and not play.one_more_slip_explains(best, misplay, [place]):
            found[misplay.place] = _finding(play, misplay)
    shown = play.in_the_order_of(best)
    ruling = Ruling(shown.hand, shown.held, [found[each] for each in sorted(found)])
    if len(found) <= len(best.misplays):
        ruling.unchecked = _why_unchecked(play, "has a wrong card")
    ruling.are_winners_known = all(each.hand.tricks == best.hand.tricks for _, each in likeliest)
    ruling.are_holdings_known = play.is_deal_known
    return ruling


def _stands_in(reading: Reading, retyped: int, misplay: Misplay) -> bool:
    """Whether the misplay is in this reading too, and owes nothing to the card that was put in."""
    if misplay.trick == retyped // reading.hand.rules.players + 1:
        return False
    return any(
        (each.place, each.seat, each.refusal) == (misplay.place, misplay.seat, misplay.refusal)
        and each.legal & ~BIT[reading.cards[retyped]]
        for each in reading.misplays
    )


def _swapped(play: RecordedPlay, recorded: Reading, swapped: list[Reading]) -> Ruling:
    """The record goes on as if its first illegal play had not been made."""
    in_step = [each for each in swapped if each.hand.winners == recorded.hand.winners]
    shown = play.in_the_order_of((in_step or swapped)[0])
    if in_step or play.is_deal_known:
        finding = _finding(play, recorded.misplays[0])
    else:
        finding = _first_fault_of_all(play, recorded, swapped)
    return Ruling(
        hand=shown.hand,
        held=shown.held,
        findings=[finding],
        unchecked=_why_unchecked(play, "would be legal if two of one seat's cards changed places"),
        are_winners_known=bool(in_step),
        are_holdings_known=play.is_deal_known or bool(in_step),
    )


def _first_fault_of_all(play: RecordedPlay, recorded: Reading, swapped: list[Reading]) -> Finding:
    """Without the deal, a seat is named only if every reading of the record blames it."""
    firsts = [play.in_the_order_of(each).misplays[:1] for each in swapped]
    if all(firsts) and len({(each.place, each.seat) for (each,) in firsts}) == 1:
        return _finding(play, firsts[0][0])
    detail = "These plays cannot all be legal, but without the deal no seat can be blamed."
    return Finding(recorded.misplays[0].refusal.code, detail, play.start.number)


def _strayed(play: RecordedPlay, recorded: Reading) -> Ruling:
    """Cards are not where the record has them, and no single slip explains it."""
    strays = [each for each in recorded.misplays if each.is_not_held]
    twice = {card for card in play.cards if play.cards.count(card) > 1}
    doubtful = {each.trick for each in strays}
    seats = play.start.rules.players
    doubtful |= {n // seats + 1 for n, card in enumerate(play.cards) if card in twice}
    lost_at = _first_trick_out_of_step(play, recorded, strays, min(doubtful))
    stray_places = [each.place for each in strays]
    strays = [each for each in strays if each.trick < lost_at]
    certain = [
        each
        for each in recorded.misplays
        if each.trick < lost_at
        and each.trick not in doubtful
        and (each.refusal.code == "must-follow-suit" or each.trick < min(doubtful))
        and each.legal & _proof_for(each.seat, play, recorded, strays, lost_at)
        and not play.one_more_slip_explains(recorded, each, stray_places)
    ]
    reported = sorted([*strays[:_MOST_NOT_HELD], *certain])
    ruling = Ruling(recorded.hand, recorded.held, [_finding(play, each) for each in reported])
    ruling.are_holdings_known = bool(certain) and not strays
    if len(reported) < len(recorded.misplays):
        ruling.unchecked = _why_unchecked(play, "has cards out of place")
    if lost_at <= len(recorded.tricks):
        ruling.findings = ruling.findings or [_out_of_step(play, recorded, lost_at)]
        in_step = recorded._replace(tricks=recorded.tricks[: lost_at - 1])
        ruling.hand = play.in_the_order_of(in_step).hand
        ruling.are_winners_known = False
    return ruling


def _first_trick_out_of_step(
    play: RecordedPlay, recorded: Reading, strays: list[Misplay], first_doubtful: int
) -> int:
    """From this trick on, nobody can say whose each card is. It may be past the last."""
    if not play.is_deal_known and not play.is_by_seat and len(set(play.cards)) < len(play.cards):
        return first_doubtful + 1
    for number, trick in enumerate(recorded.tricks, 1):
        in_trick = sum(each.trick == number for each in strays)
        if in_trick == len(trick.places) > 1:
            return number
    return len(recorded.tricks) + 1


def _proof_for(
    seat: int, play: RecordedPlay, recorded: Reading, strays: list[Misplay], lost_at: int
) -> CardSet:
    """The cards that the seat surely held. Next to a stray card, the deal alone proves nothing."""
    if not strays and len(set(play.cards)) == len(play.cards):
        return recorded.held[seat]
    proof = 0
    for place, card in enumerate(play.cards[: (lost_at - 1) * play.start.rules.players]):
        if recorded.seat_at(place) == seat and play.cards.count(card) == 1:
            proof |= BIT[card]
    return proof


def _out_of_step(play: RecordedPlay, recorded: Reading, number: int) -> Finding:
    rules = play.start.rules
    trick = recorded.tricks[number - 1]
    for leader in range(rules.players):
        if leader != trick.leader and all(
            recorded.held[rules.left_of(leader, turn)] & BIT[play.cards[place]]
            for turn, place in enumerate(trick.places)
        ):
            if len(set(play.cards)) == len(play.cards):
                detail = f"Seat {leader} led, but the lead was seat {trick.leader}'s."
                return Finding("not-your-turn", detail, play.start.number, number, leader)
    detail = "No card of this trick is held by the seat whose turn it was."
    return Finding(NOT_HELD, detail, play.start.number, number)


def _why_unchecked(play: RecordedPlay, fault: str) -> str:
    return f"Hand {play.start.number} {fault}, so some of its plays were not judged."
