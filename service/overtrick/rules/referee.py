"""A whole game in memory, for programs that embed the rules."""

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

from overtrick.rules.automatic import next_automatic_event
from overtrick.rules.cards import BIT, names
from overtrick.rules.commands import Bid, Claim, Draw, Look, Move, Pass, Play, Redeal
from overtrick.rules.events import Event, GameStarted
from overtrick.rules.game import Game
from overtrick.rules.judging import judge, legal
from overtrick.rules.legality import Refusal
from overtrick.rules.setup import check_seat, set_up
from overtrick.rules.variants import DEFAULT_VARIANT


class IllegalMove(Exception):
    """The rules refuse the move. `code` is the API's code for the same refusal."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


class Referee:
    """Referees one game. `shuffle` reorders a list in place, as `random.shuffle` does."""

    def __init__(
        self,
        variant: str = DEFAULT_VARIANT,
        rules: Mapping[str, Any] | None = None,
        *,
        shuffle: Callable[[list[str]], object],
    ) -> None:
        self._game = Game(set_up(variant, rules))
        self._shuffle = shuffle
        self._apply(GameStarted())

    @property
    def to_act(self) -> int | None:
        """The seat whose turn it is, or None once the game has ended."""
        return self._game.to_act

    @property
    def scores(self) -> tuple[int, ...]:
        """Each side's total."""
        return self._game.scores

    @property
    def winners(self) -> tuple[int, ...] | None:
        """The winning sides, or None until the game has ended."""
        return self._game.result.winners if self._game.result else None

    def cards(self, seat: int) -> list[str]:
        """What the seat holds. Keeping it from other seats is the caller's job."""
        return names(self._game.hand.held[seat]) if self._game.hand else []

    def legal_moves(self) -> list[Move]:
        """Every move that the seat to act may make."""
        seat = self.to_act
        if seat is None:
            return []
        may = legal(self._game, seat)
        moves: list[Move] = [Play(seat, card) for card in may.cards]
        moves += [Bid(seat, tricks) for tricks in may.bids]
        moves += [Draw(seat, True), Draw(seat, False)] if may.draw else []
        moves += [Look(seat)] if may.look else []
        moves += [Bid(seat, 0, blind=True)] if may.blind_nil else []
        moves += [Bid(seat, tricks, blind=True) for tricks in may.blind_bids]
        moves += [Claim(seat)] if may.claim else []
        moves += [Redeal(seat)] if may.redeal else []
        if may.pass_size:
            moves += [Pass(seat, some) for some in combinations(self.cards(seat), may.pass_size)]
        return moves

    def submit(self, move: Move) -> None:
        """Makes the move, or raises `IllegalMove` (`ValueError` if it is malformed)."""
        check_seat(self._game.rules, move.seat, "seat")
        named = [move.card] if isinstance(move, Play) else getattr(move, "cards", ())
        if unknown := [card for card in named if card not in BIT]:
            raise ValueError(f"{unknown[0]!r} is not a card; write rank then suit, such as 'TH'")
        if isinstance(move, Bid) and type(move.tricks) is not int:
            raise ValueError(f"a bid is a whole number, not {move.tricks!r}")
        outcome = judge(self._game, move)
        if isinstance(outcome, Refusal):
            raise IllegalMove(outcome.code, outcome.detail)
        self._apply(outcome)

    def _apply(self, event: Event | None) -> None:
        while event:
            self._game.apply(event)
            event = next_automatic_event(self._game, self._shuffled)

    def _shuffled(self, hand: int) -> list[str]:
        deck = list(self._game.rules.pack.cards)
        self._shuffle(deck)
        return deck
