"""Referees one recorded hand with the rules of live play, going on past a finding where it can."""

from collections.abc import Collection, Sequence

from overtrick.audit.holdings import (
    after_unknown_passes,
    before_passing,
    held_at_play,
    play_on,
    played_by,
)
from overtrick.audit.verdict import Finding, Verdict
from overtrick.notation.history import NO_PASSES, HandRecord, Part
from overtrick.rules.cards import bits, names
from overtrick.rules.hand import Hand
from overtrick.rules.legality import (
    Refusal,
    bid_refusal,
    open_bids,
    pass_refusal,
    play_refusal,
    redeal_refusal,
)
from overtrick.rules.options import Rules
from overtrick.rules.scoring import by_side, contracts
from overtrick.rules.setup import Deal, misdeal
from overtrick.rules.turns import Phase, first_leader, owed_passes, phase, to_act

# One wrong card can change who won its trick, after which every play lands on the wrong seat.
_MOST_NOT_HELD = 3


class HandAudit:
    def __init__(
        self,
        rules: Rules,
        number: int,
        record: HandRecord,
        withheld: Sequence[bool],
        into: Verdict,
        unchecked: Collection[Part],
    ) -> None:
        self.passes_may_be_missing = Part.PASSES in unchecked
        self.rules, self.record, self.verdict = rules, record, into
        self.inferred = record.cards is None and record.stock is None
        if record.stock is not None and (record.draws or not any(record.cards or ())):
            held, stock = [0] * rules.players, record.stock
        elif record.cards is not None:
            held, stock = [bits(cards) for cards in record.cards], []
        else:
            held, stock = held_at_play(rules, record), []
        self.hand = Hand(rules, number, record.dealer, held, list(stock), list(withheld))
        self.held = list(held)
        self.followed = True
        """False once the record has a gap, after which its moves cannot be placed."""

    def run(self) -> bool:
        """Whether the hand was played to its end, and so can be scored."""
        for step in (self._deal, self._draws, self._bids, self._passes, self._plays):
            if self.followed:
                step()
        return self.followed and self._tricks_won()

    def _find(self, code: str, detail: str, seat: int | None, trick: int | None = None) -> None:
        self.verdict.findings.append(Finding(code, detail, self.hand.number, trick, seat))

    def _refuse(self, refusal: Refusal, deed: str, seat: int, trick: int | None = None) -> None:
        self._find(refusal.code, f"Seat {seat} {deed}. {refusal.detail}", seat, trick)

    def _stop(self, missing: str, *later: object) -> None:
        """The record stops here. That is a finding only if it goes on with `later` moves."""
        self.followed = False
        if any(later) or self.record.plays or self.record.tricks_won:
            seat = to_act(self.hand)
            self._find("wrong-phase", f"The hand goes on without seat {seat}'s {missing}.", seat)

    def _deal(self) -> None:
        record, hand, rules = self.record, self.hand, self.rules
        if self.inferred:
            return
        if hand.stock:
            deal = Deal((), tuple(hand.stock))
        else:
            dealt = 0
            for cards in hand.held:
                dealt |= cards if cards.bit_count() == rules.tricks else -1
            sizes = sum(map(len, record.cards or ()))
            if dealt & ~rules.pack.bits == 0 and dealt.bit_count() == sizes:
                return
            deal = Deal(tuple(map(tuple, record.cards or ())))
        if fault := misdeal(rules, deal):
            self._find("misdeal", f"The cards are not a deal: {fault}.", None)
            self.followed = not hand.stock or len(hand.stock) == len(rules.pack.cards)

    def _draws(self) -> None:
        record, hand = self.record, self.hand
        for keep in record.draws:
            if not hand.stock or (seat := to_act(hand)) is None:
                self._find("wrong-phase", "There are more draws than the stock allows.", None)
                break
            hand.draw(seat, hand.stock[0 if keep else 1])
        if record.draws:
            self.held = list(hand.held)
            for seat, cards in enumerate(record.cards or ()):
                if bits(cards) != hand.held[seat]:
                    self._find("misdeal", f"Seat {seat}'s cards are not those it drew.", seat)
        if hand.stock:
            self._stop("draw", *(bid is not None for bid in record.bids))

    def _bids(self) -> None:
        record, hand = self.record, self.hand
        if phase(hand) is not Phase.BIDDING:
            if any(bid is not None for bid in record.bids):
                self._find("wrong-phase", "This hand bids itself, so it has no bids.", None)
            return
        is_by_side = len(record.bids) < self.rules.players
        if record.redeal is not None and (is_by_side or set(record.bids) == {None}):
            self._redeal(record.redeal)  # Any bids before it were not written down.
        elif is_by_side:
            self._bids_by_side()
        else:
            self._bids_by_seat()
        made = (
            contracts(self.rules, hand.dealer, record.bids) if self.rules.min_table_bid else [None]
        )
        if (
            self.followed
            and None not in made
            and sum(filter(None, made)) < self.rules.min_table_bid
        ):
            self._throw_in("The bids are too low")
        elif record.redeal is not None and not hand.thrown_in:
            self._find("wrong-phase", "A redeal is called out of the seat's turn.", record.redeal)

    def _redeal(self, seat: int, *later: object) -> None:
        self.hand.withheld[seat] = False
        if refusal := redeal_refusal(self.hand, seat):
            self._refuse(refusal, "called a redeal", seat)
        self._throw_in("A redeal is called", *later)

    def _throw_in(self, why: str, *later: object) -> None:
        if any(later) or self.record.plays or self.record.passes or self.record.tricks_won:
            self._find("wrong-phase", f"{why}, so the hand is thrown in; but it goes on.", None)
        self.hand.thrown_in, self.followed = True, False

    def _bids_by_side(self) -> None:
        record, rules = self.record, self.rules
        seats = 1 if rules.bid_by == "side" else 2
        least = max(rules.min_contract, seats * (rules.zero_bid == "forbidden"))
        most = seats * rules.tricks if rules.max_contract is None else rules.max_contract
        for side, (tricks, blind) in enumerate(zip(record.bids, record.blind, strict=True)):
            if tricks is None:
                self.followed = False
                if record.plays or record.tricks_won:
                    self._find("wrong-phase", f"The hand goes on without side {side}'s bid.", None)
            elif not least <= tricks <= most:
                detail = f"Side {side} bid {tricks}, but a contract is from {least} to {most}."
                self._find("illegal-bid", detail, None)
            elif blind and not (self.hand.withheld[side] and tricks >= (rules.blind_bid_min or 99)):
                self._find("illegal-bid", f"Side {side} could not bid {tricks} blind here.", None)

    def _bids_by_seat(self) -> None:
        record, hand = self.record, self.hand
        if self.inferred and record.passes:
            self._undo_passes()
        for seat in self.rules.in_turn(hand.dealer):
            tricks, blind = record.bids[seat], record.blind[seat]
            if tricks is None and record.redeal == seat:
                self._redeal(seat, record.bids != hand.bids)
                return
            if tricks is None:
                self._stop("bid", record.bids != hand.bids, record.passes)
                return
            # A bid made in the open implies the look before it.
            hand.withheld[seat] &= blind and (not tricks or bool(self.rules.blind_bid_min))
            refusal = bid_refusal(hand, seat, tricks, blind)
            # After a partner's illegal bid there may be no legal one, which is no second fault.
            if refusal and open_bids(hand, seat) and self._can_judge_bid(seat, tricks, blind):
                self._refuse(refusal, f"bid {tricks}{' blind' if blind else ''}", seat)
            hand.bid(seat, tricks, blind)

    def _can_judge_bid(self, seat: int, tricks: int, blind: bool) -> bool:
        hand, rules = self.hand, self.rules
        if not self.inferred or blind or rules.bidding not in ("whiz", "mirror"):
            return True
        unseen = rules.tricks - hand.held[seat].bit_count()
        spades = (hand.held[seat] & rules.pack.spades).bit_count()
        passed_unseen = 0 in self.record.bids and not self.record.passes
        slack = max(rules.nil_pass, rules.blind_nil_pass) if passed_unseen else 0
        if spades - slack <= tricks <= spades + unseen + slack:
            why = "Without the cards, some bids could not be checked against spades."
            self.verdict.leave_unchecked(Part.BIDS, why)
            return False
        return True

    def _undo_passes(self) -> None:
        hand, record = self.hand, self.record
        if None not in record.bids:
            bid = hand.copy()
            bid.bids, bid.blind = record.bids, record.blind
            hand.held = before_passing(hand.held, owed_passes(bid), record.passes)

    def _passes(self) -> None:
        record, hand = self.record, self.hand
        for cards in record.passes:
            if not owed_passes(hand):
                self._find("wrong-phase", "Cards are passed where no pass is due.", None)
                break
            seat, to, _ = owed_passes(hand)[0]
            if refusal := pass_refusal(hand, seat, cards):
                self._refuse(refusal, f"passed {' '.join(cards[:8]) or 'nothing'}", seat)
            hand.pass_cards(seat, to, cards)
        if record.passes:
            self.held = list(hand.held)
        if (
            owed_passes(hand)
            and not record.passes
            and (self.inferred or self.passes_may_be_missing)
        ):
            self.verdict.leave_unchecked(Part.PASSES, NO_PASSES)
            if not self.inferred:
                hand.held = after_unknown_passes(
                    hand.held, owed_passes(hand), played_by(self.rules, record)
                )
                self.held = list(hand.held)
        elif owed_passes(hand):
            self._stop("pass")

    def _plays(self) -> None:
        record, hand = self.record, self.hand
        seat, not_held = first_leader(hand), 0
        if record.plays and record.leader is not None and record.leader != seat:
            detail = f"Seat {record.leader} led, but the lead was seat {seat}'s."
            self._find("not-your-turn", detail, record.leader, 1)
            seat = record.leader
        whole = self.rules.tricks * self.rules.players
        for card in record.plays[:whole]:
            if refusal := play_refusal(hand, seat, card):
                not_held += refusal.code == "card-not-held"
                if not_held <= _MOST_NOT_HELD:
                    self._refuse_play(refusal, seat, card, doubtful=not_held > 0)
                else:
                    why = f"Hand {hand.number} strays too far to be judged further."
                    self.verdict.leave_unchecked(Part.PLAY, why)
            seat = play_on(hand, seat, card)
        for card in record.plays[whole : whole + 1]:
            self._find("wrong-phase", f"{card} is played after the last trick.", None)

    def _refuse_play(self, refusal: Refusal, seat: int, card: str, doubtful: bool) -> None:
        hand, pack = self.hand, self.rules.pack
        deed = f"{'played' if hand.trick else 'led'} {card}"
        if refusal.code == "card-not-held":
            deed += ", which was played before" if card in hand.plays + hand.trick else ""
        elif not self._still_refused(seat, card, doubtful):
            return
        elif refusal.code == "must-follow-suit":
            could = names(hand.held[seat] & pack.of_suit[pack.suit[hand.trick[0]]])
            deed = f"reneged: it played {card} while holding {' '.join(could)}"
        self._refuse(refusal, deed, seat, len(hand.winners) + 1)

    def _still_refused(self, seat: int, card: str, doubtful: bool) -> bool:
        """A card proves nothing if another seat plays it, or if it may have been mistyped."""
        hand, played = self.hand, played_by(self.rules, self.record)
        held = hand.held[seat]
        hand.held[seat] &= played[seat] if doubtful else played[seat] | ~sum(played)
        refused = play_refusal(hand, seat, card) is not None
        hand.held[seat] = held
        return refused

    def _tricks_won(self) -> bool:
        hand, claimed = self.hand, self.record.tricks_won
        if claimed is None:
            return hand.played_out
        if self.record.plays:
            won = (
                hand.tricks
                if len(claimed) == self.rules.players
                else by_side(self.rules, hand.tricks)
            )
            if claimed != won:
                detail = f"The tricks won are given as {claimed}, but the plays give {won}."
                self._find("wrong-score", detail, None)
            return hand.played_out
        if sum(claimed) != self.rules.tricks or min(claimed) < 0:
            detail = f"The tricks won, {claimed}, do not share out a hand's {self.rules.tricks}."
            self._find("wrong-score", detail, None)
            self.followed = False
            return False
        why = "Where only the tricks won are given, the play was not checked."
        self.verdict.leave_unchecked(Part.PLAY, why)
        return True
