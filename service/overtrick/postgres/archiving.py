"""Dropping the events of games that are safe in a file. Only the database's owner can."""

from overtrick.postgres.database import Database, Session


def may_archive(db: Session) -> bool:
    return bool(
        db.value(
            """SELECT has_table_privilege('events', 'DELETE')
                  AND has_table_privilege('archived_games', 'INSERT')"""
        )
    )


def drop_events(db: Database, game_ids: list[str], file: str) -> None:
    params = {"games": game_ids, "file": file}
    with db.transaction() as transaction:
        transaction.rows("SET LOCAL overtrick.archiving = on")
        transaction.rows(
            """INSERT INTO archived_games (game_id, seats, file)
               SELECT game_id, json_array_length(data -> 'bots'), %(file)s FROM events
               WHERE game_id = ANY(%(games)s::uuid[]) AND seq = 1 ON CONFLICT DO NOTHING""",
            params,
        )
        for table in ("events", "idempotency_keys"):
            transaction.rows(f"DELETE FROM {table} WHERE game_id = ANY(%(games)s::uuid[])", params)
