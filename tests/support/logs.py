"""Reaching a stored log from below the write path, so that no server hears of it."""

from overtrick.app.loaded_game import derived_columns
from overtrick.eventlog.log import Log
from overtrick.postgres import appending, events, games

AS_AN_INTRUDER = "SET session_replication_role = replica;"


def stored_log(db, game_id):
    return Log.replayed(games.secret(db, game_id), events.whole_log(db, game_id))


def append_unheard(db, log, written):
    was = db.value("SELECT hash FROM games WHERE id = %(id)s", {"id": log.game_id})
    batch = appending.Batch(log.game_id, written, [], derived_columns(log))
    assert (
        appending.append(db, appending.Append(batch, was, 0, games.NOBODY))
        is appending.Appended.DONE
    )
