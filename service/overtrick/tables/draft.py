"""Events that have been judged and chained, and their commit. Every write goes through here."""

from overtrick.record.codec import Json
from overtrick.record.result import result_claims
from overtrick.rules.commands import Command
from overtrick.rules.judging import judge
from overtrick.rules.legality import Refusal
from overtrick.store import appending, credentials
from overtrick.store.appending import Batch, Guard
from overtrick.tables.hints import DUTIES, WEBHOOKS
from overtrick.tables.service import Service
from overtrick.tables.table import TIMEOUT, Table, standing

NOTICES = ("game.ended", "hand.scored", "turn.started")
_NOTICE_OF = {"game_ended": "game.ended", "hand_scored": "hand.scored"}


class Draft:
    """Adding to a draft changes its table, which must be thrown away unless the commit succeeds."""

    def __init__(self, table: Table, now: int, open_gap_ms: int = 0) -> None:
        self.table, self.now = table, now
        self.events: list[Json] = []
        self._notices: list[Json] = []
        self._was = table.log.hash
        self.excused_ms = table.excused_ms + open_gap_ms

    def add(self, command: Command, actor: str, turn: int | None = None) -> Refusal | None:
        log = self.table.log
        game = log.game
        outcome = judge(game, command, turn)
        if isinstance(outcome, Refusal):
            return outcome
        before = game.turn, game.status
        written = log.write_all(outcome, actor, self.now, self.excused_ms)
        self.excused_ms = self.table.excused_ms = 0
        self.events += written
        for event in written:
            if event["type"] in _NOTICE_OF:
                self._notices.append({"seq": event["seq"], "type": _NOTICE_OF[event["type"]]})
        if game.status == "active" and before != (game.turn, game.status):
            self._notices.append({"seq": log.seq, "type": "turn.started"})
        return None

    def batch(self) -> Batch:
        log = self.table.log
        return Batch(log.game_id, self.events, self._notices, standing(log))

    def commit(
        self,
        service: Service,
        credential_id: str | None = None,
        key: bytes | None = None,
        request: bytes | None = None,
    ) -> bool:
        """False if the game, the credential or the key is no longer as it was judged to be."""
        table, batch, jws = self.table, self.batch(), None
        if table.log.game.result:
            tenant = credentials.tenant_name(service.db, table.head.tenant_id)
            jws = service.keys.sign(result_claims(table.log, tenant))
        guard = Guard(self._was, table.edition, credential_id, key, request)
        webhooks_owed = appending.append(service.db, batch, guard, jws)
        if webhooks_owed is None:
            return False
        announce(service, batch, webhooks_owed)
        return True


def announce(service: Service, batch: Batch, webhooks_owed: bool) -> None:
    service.hints.publish(batch.game_id)
    if batch.standing.due_for not in (None, TIMEOUT):
        service.hints.publish(DUTIES)
    if webhooks_owed:
        service.hints.publish(WEBHOOKS)
