"""Lists of games, served from their stored summaries so that nothing is replayed."""

from overtrick.aliases import Json
from overtrick.app.access import Caller
from overtrick.app.loaded_game import summary_of, view_of_summary
from overtrick.app.repository import UnreadableGame
from overtrick.app.service import Service
from overtrick.postgres import summaries


def list_games(service: Service, caller: Caller, query: Json) -> Json:
    found, limit = summaries.listed(service.db, caller.tenant_id, query), query["limit"]
    page: Json = {"games": [], "next": str(found[limit - 1][0]) if len(found) > limit else None}
    for _, row, summary in found[:limit]:
        try:
            if summary is None:
                # Another release wrote the game last. It is replayed this once.
                game = service.games.load(row.id)
                row, summary = game.row, summary_of(game.log)
                summaries.save(service.db, row.id, game.log.hash, summary)
            page["games"].append(view_of_summary(summary, row))
        except UnreadableGame:
            page.setdefault("unreadable", []).append(row.id)
    return page
