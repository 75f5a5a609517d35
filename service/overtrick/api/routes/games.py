"""Creating games, and reading them as any viewer at any moment."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from marshmallow import Schema

from overtrick.aliases import Json
from overtrick.api.arguments import Blueprint, idempotency_key, takes_idempotency_key
from overtrick.api.auth import View, authenticated
from overtrick.api.schemas import games, requests
from overtrick.api.schemas.queries import (
    GameRead,
    GameSearch,
)
from overtrick.app import creation, listing, queries
from overtrick.app.access import SCOPES, Caller
from overtrick.app.queries import Reading
from overtrick.app.service import Service

blueprint = Blueprint("games", __name__, url_prefix="/v1/games", description=__doc__)

_NEW_GAME = {
    "variant": "partnership",
    "rules": {"target": 300},
    "external_ref": "match-81",
    "seats": [{"player": "u_17"}, {"bot": "standard"}, {"player": "u_42"}, {"bot": "standard"}],
    "clock": {"turn_seconds": 600, "bank_seconds": 60, "on_timeout": "autoplay"},
}
_MADE_BEFORE = "The same request, with this `external_ref`, made the game before."


def reads_game(answer: type[Schema]) -> Callable[[View], View]:
    """For a route that takes `as` and `at`. Its view is given the `Reading` that they allow."""

    def decorate(read: View) -> View:
        @authenticated()
        @blueprint.arguments(GameRead(), location="query")
        @blueprint.response(200, answer)
        @wraps(read)
        def view(service: Service, caller: Caller, query: Json, id: str, **path: int) -> Any:
            return read(service, queries.begin(service, caller, id, query), **path)

        return view

    return decorate


@blueprint.post("")
@authenticated("games", max_body=2**20)
@blueprint.arguments(requests.NewGame(), example=_NEW_GAME)
@blueprint.response(201, games.Game)
@blueprint.alt_response(200, schema=games.Game, description=_MADE_BEFORE)
@blueprint.alt_response(409, "Problem409")
@takes_idempotency_key
def create_game(service: Service, caller: Caller, body: Json) -> tuple[Json, int, Json]:
    """Create a game.

    Every field is optional. The answer is the game as a spectator sees it.
    """
    game, created = creation.create_game(service, caller, body, idempotency_key())
    return game, 201 if created else 200, {"Location": f"/v1/games/{game['id']}"}


@blueprint.get("")
@authenticated(*SCOPES)
@blueprint.arguments(GameSearch(), location="query")
@blueprint.response(200, games.GamePage)
def list_games(service: Service, caller: Caller, query: Json) -> Json:
    """List the tenant's games, as a spectator sees them."""
    return listing.list_games(service, caller, query)


@blueprint.get("/<id>")
@authenticated()
@blueprint.arguments(GameRead(), location="query")
@blueprint.response(200, games.Game)
def get_game(service: Service, caller: Caller, query: Json, id: str) -> Json:
    """Read a game.

    For a seat, `you.legal` lists exactly the moves that would be accepted.
    """
    return queries.game(service, caller, id, query)


@blueprint.get("/<id>/hands")
@reads_game(games.Hands)
def list_hands(service: Service, reading: Reading) -> Json:
    """List a game's hands."""
    return queries.hands(service, reading)


@blueprint.get("/<id>/hands/<hand>")
@reads_game(games.Hand)
def get_hand(service: Service, reading: Reading, hand: int) -> Json:
    """Read one hand."""
    return queries.hand(service, reading, hand)


@blueprint.get("/<id>/hands/<hand>/tricks")
@reads_game(games.Tricks)
def list_tricks(service: Service, reading: Reading, hand: int) -> Json:
    """List a hand's tricks."""
    return queries.tricks(service, reading, hand)


@blueprint.get("/<id>/scores")
@reads_game(games.Scores)
def get_scores(service: Service, reading: Reading) -> Json:
    """Read the score sheet, with each line's reason."""
    return queries.scores(service, reading)
