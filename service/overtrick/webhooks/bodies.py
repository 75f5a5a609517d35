"""The body of each delivery. It is made at each attempt, and only from what a spectator sees."""

from overtrick.answers.games import GameView
from overtrick.answers.webhooks import (
    GameEndedWebhook,
    HandScoredNotice,
    HandScoredWebhook,
    TurnStartedNotice,
    TurnStartedWebhook,
    WebhookBody,
    WebhookType,
)
from overtrick.ledger.feed import result_view
from overtrick.postgres import results
from overtrick.postgres.database import Session
from overtrick.postgres.deliveries import Delivery
from overtrick.projections.viewer import SPECTATOR
from overtrick.rules.events import HandScored
from overtrick.store.reading import recorded
from overtrick.store.repository import GameRepository


def body_of(db: Session, games: GameRepository, delivery: Delivery) -> WebhookBody:
    if delivery.type is WebhookType.GAME_ENDED:
        stored = results.of_game(db, delivery.game_id)
        assert stored
        result = result_view(stored)
        return GameEndedWebhook("game.ended", result.ended_at, result)
    loaded = games.load(delivery.game_id, delivery.seq)
    game = loaded.view(SPECTATOR)
    if delivery.type is WebhookType.TURN_STARTED:
        return TurnStartedWebhook("turn.started", game.updated_at, _turn_started(game))
    (scored,) = recorded(db, loaded.row, delivery.seq, delivery.seq)
    assert isinstance(scored.event, HandScored)
    return HandScoredWebhook("hand.scored", game.updated_at, _hand_scored(game, scored.event))


def _turn_started(game: GameView) -> TurnStartedNotice:
    assert game.to_act is not None and game.hand and game.phase
    seat = game.seats[game.to_act]
    return TurnStartedNotice(
        game=game.id,
        external_ref=game.external_ref,
        seq=game.seq,
        turn=game.turn,
        hand=game.hand,
        phase=game.phase,
        deadline=game.deadline,
        seat=seat.seat,
        player=seat.player,
        bot=seat.bot,
    )


def _hand_scored(game: GameView, scored: HandScored) -> HandScoredNotice:
    return HandScoredNotice(
        game=game.id,
        external_ref=game.external_ref,
        seq=game.seq,
        hand=scored.hand,
        sides=scored.sides,
        bids=[seat.bid for seat in game.seats],
        blind=[seat.blind for seat in game.seats],
        tricks=[seat.tricks for seat in game.seats],
    )
