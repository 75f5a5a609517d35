"""Events that have been judged and chained, and are not yet stored."""

from enum import StrEnum

from overtrick.aliases import Json, Millis
from overtrick.app.loaded_game import LoadedGame, derived_columns, summary_of
from overtrick.eventlog.log import Actor
from overtrick.eventlog.players import Seating
from overtrick.postgres.appending import Batch
from overtrick.rules.commands import Command
from overtrick.rules.events import GameEnded, HandScored
from overtrick.rules.game import Status
from overtrick.rules.judging import judge
from overtrick.rules.legality import Refusal


class WebhookType(StrEnum):
    GAME_ENDED = "game.ended"
    HAND_SCORED = "hand.scored"
    TURN_STARTED = "turn.started"


_WEBHOOK_OF = {
    GameEnded.stored_as: WebhookType.GAME_ENDED,
    HandScored.stored_as: WebhookType.HAND_SCORED,
}


class Refused(Exception):
    def __init__(self, refusal: Refusal, seq: int) -> None:
        self.refusal, self.seq = refusal, seq


class PendingEvents:
    def __init__(self, base: LoadedGame, now: Millis, owed_ms: Millis = 0) -> None:
        self.base, self.log, self.now = base, base.log.copy(), now
        self.excused_ms = base.row.excused_ms + owed_ms
        self.events: list[Json] = []
        self.substitute: Seating | None = None
        self._webhooks: list[Json] = []

    def add(self, command: Command, actor: Actor, turn: int | None = None) -> None:
        log, game = self.log, self.log.game
        outcome = judge(game, command, turn)
        if isinstance(outcome, Refusal):
            raise Refused(outcome, log.seq)
        before = game.turn, game.status
        written = log.write_all(outcome, actor, self.now, self.excused_ms)
        self.excused_ms = 0
        self.events += written
        for event in written:
            if event["type"] in _WEBHOOK_OF:
                self._webhooks.append({"seq": event["seq"], "type": _WEBHOOK_OF[event["type"]]})
        if game.status is Status.ACTIVE and before != (game.turn, game.status):
            self._webhooks.append({"seq": log.seq, "type": WebhookType.TURN_STARTED})

    def batch(self) -> Batch:
        log = self.log
        return Batch(
            log.game_id, self.events, self._webhooks, derived_columns(log), summary_of(log)
        )

    def game(self) -> LoadedGame:
        """As it will be once the events are stored."""
        if not self.events:
            return self.base
        row = self.base.row._replace(status=self.log.game.status, seq=self.log.seq, excused_ms=0)
        if self.substitute:
            players = [*(row.players or ()), self.substitute[:3]]
            row = row._replace(players=players, row_version=row.row_version + 1)
        return LoadedGame(self.log, row)
