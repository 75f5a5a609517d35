"""The state of a game as a viewer may see it."""

from overtrick.aliases import Json
from overtrick.projections.viewer import Viewer
from overtrick.rules.cards import names
from overtrick.rules.game import Game
from overtrick.rules.hand import Hand
from overtrick.rules.judging import legal
from overtrick.rules.scoring import contracts
from overtrick.rules.turns import phase


def game_view(game: Game, viewer: Viewer) -> Json:
    return with_cards(public_view(game), game, viewer)


def with_cards(public: Json, game: Game, viewer: Viewer) -> Json:
    """Adds to the public view, without changing it, what else this viewer may see."""
    hand, seats = game.hand, public["seats"][:]
    for seat, shown in enumerate(seats):
        if viewer.sees(seat, shown["withheld"]):
            seats[seat] = shown | {"cards": names(hand.held[seat] if hand else 0)}
    you = None if viewer.seat is None else _you(game, viewer.seat)
    return public | {"seats": seats, "you": you}


def public_view(game: Game) -> Json:
    """What a spectator sees. The players' ids are kept beside the log, and are left null here."""
    rules, hand, result = game.rules, game.hand, game.result
    made = contracts(rules, hand.dealer, hand.bids) if hand else [None] * len(rules.sides)
    finished = len(hand.winners) if hand else 0
    return {
        "status": game.status,
        "variant": game.setup.variant,
        "rules": rules.as_dict(),
        "scripted": bool(game.setup.deals),
        "turn": game.turn,
        "hand": hand.number if hand else None,
        "dealer": hand.dealer if hand else game.setup.dealer,
        "phase": phase(hand) if hand and not result else None,
        "to_act": game.to_act,
        "time_called": game.time_called,
        "spades_broken": hand.spades_broken if hand else False,
        "seats": [_seat(game, seat) for seat in range(rules.players)],
        "sides": [
            {
                "side": side,
                "seats": seats,
                "score": game.scores[side],
                "bags": game.bags[side],
                "contract": made[side],
                "sets": game.sets[side] if game.sets else None,
            }
            for side, seats in enumerate(rules.sides)
        ],
        "trick": _plays(hand, finished + 1) if hand else [],
        "last_trick": trick_view(hand, finished) if hand and finished else None,
        "you": None,
        "result": result
        and {"reason": result.reason, "winners": result.winners, "scores": result.scores},
    }


def _seat(game: Game, seat: int) -> Json:
    hand = game.hand
    held, withheld = (hand.held[seat], hand.withheld[seat]) if hand else (0, False)
    return {
        "seat": seat,
        "side": game.rules.side_of(seat),
        "player": None,
        "bot": game.bots[seat],
        "bid": hand.bids[seat] if hand else None,
        "hint": game.rules.gives_hint(seat, hand.dealer) if hand else False,
        "blind": hand.blind[seat] if hand else False,
        "withheld": withheld,
        "tricks": hand.tricks[seat] if hand else 0,
        "cards_left": held.bit_count(),
        "cards": None,
    }


def _you(game: Game, seat: int) -> Json:
    may, hand = legal(game, seat), game.hand
    return {
        "seat": seat,
        "drawn": hand.stock[0] if hand and hand.stock and game.to_act == seat else None,
        "legal": {
            "bids": may.bids,
            "cards": may.cards,
            "draw": may.draw,
            "look": may.look,
            "blind_nil": may.blind_nil,
            "pass": may.pass_size,
            "blind_bids": may.blind_bids,
            "claim": may.claim,
            "redeal": may.redeal,
        },
    }


def tricks_view(hand: Hand) -> list[Json]:
    """Cards once played are public, so this is the same for every viewer."""
    return [trick_view(hand, n + 1) for n in range(len(hand.winners) + bool(hand.trick))]


def trick_view(hand: Hand, trick: int) -> Json:
    plays = _plays(hand, trick)
    winner = hand.winners[trick - 1] if trick <= len(hand.winners) else None
    return {"trick": trick, "leader": plays[0]["seat"], "plays": plays, "winner": winner}


def _plays(hand: Hand, trick: int) -> list[Json]:
    first, end = (trick - 1) * hand.rules.players, trick * hand.rules.players
    cards = hand.plays[first:end] or hand.trick
    seats = hand.played_by[first:end]
    return [{"seat": seat, "card": card} for seat, card in zip(seats, cards, strict=True)]
