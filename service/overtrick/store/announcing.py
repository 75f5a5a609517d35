"""Tells whoever may be waiting, in any process, that a game has been written."""

from overtrick.postgres.appending import Appended
from overtrick.runtime.loops import Topic
from overtrick.runtime.notifier import LOOK_SECONDS, Notifier
from overtrick.store.due import DueFor, due_work
from overtrick.store.repository import GameChange


def announce(notifier: Notifier, change: GameChange) -> None:
    if change.appended is None:
        return
    log = change.game.log
    notifier.publish_game(log.game_id, log.seq)
    # The workers find a later deadline by themselves, in time.
    due = due_work(log, excused_ms=0)
    if due and (due.kind is not DueFor.TIMEOUT or due.at <= log.at + 1000 * LOOK_SECONDS):
        notifier.publish(Topic.DUE_WORK)
    if change.appended is Appended.WITH_WEBHOOKS:
        notifier.publish(Topic.WEBHOOKS)
