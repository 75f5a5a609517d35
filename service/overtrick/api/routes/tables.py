"""Tokens, results and erasure."""

from flask import Response

from overtrick.aliases import Json
from overtrick.api.arguments import Blueprint, retry_key, takes_idempotency_key
from overtrick.api.auth import authenticated
from overtrick.api.responses import no_content
from overtrick.api.schemas import platform, requests
from overtrick.api.schemas.evidence import Result, ResultPage
from overtrick.api.schemas.queries import FeedRead, GameRead, TokenSearch, TokensOfSeat
from overtrick.app import credentials, evidence, ledger
from overtrick.app.access import Caller
from overtrick.app.service import Service

blueprint = Blueprint("tables", __name__, url_prefix="/v1", description=__doc__)


@blueprint.get("/me")
@authenticated()
@blueprint.response(200, platform.Credential)
def get_me(service: Service, caller: Caller) -> Json:
    """Learn what the credential is.

    A device that has only a token finds its game and seat here.
    """
    return credentials.describe(service, caller)


@blueprint.post("/games/<id>/tokens")
@authenticated()
@blueprint.arguments(requests.NewToken(), example={"seat": 1, "ttl_seconds": 7200})
@blueprint.response(201, platform.Token)
@takes_idempotency_key
def create_token(service: Service, caller: Caller, body: Json, id: str) -> Json:
    """Mint a token for a seat or a spectator.

    A seat's needs the scope `play`, and a spectator's `games`.
    """
    ttl = body.get("ttl_seconds", requests.DAY)
    return credentials.mint_token(service, caller, id, body.get("seat"), ttl, retry_key(caller))


@blueprint.get("/games/<id>/tokens")
@authenticated()
@blueprint.arguments(TokenSearch(), location="query")
@blueprint.response(200, platform.TokenPage)
def list_tokens(service: Service, caller: Caller, query: Json, id: str) -> Json:
    """List a game's live tokens, without their secrets.

    Needs the scope `games` or `play`.
    """
    return credentials.list_tokens(service, caller, id, query)


@blueprint.delete("/games/<id>/tokens")
@authenticated()
@blueprint.arguments(TokensOfSeat(), location="query")
@blueprint.response(204)
def revoke_tokens(service: Service, caller: Caller, query: Json, id: str) -> Response:
    """Revoke a seat's tokens, or all of a game's, and end their streams.

    Needs the scope `games` or `play`.
    """
    credentials.revoke_tokens(service, caller, id, None, query.get("seat"))
    return no_content()


@blueprint.delete("/games/<id>/tokens/<token_id>")
@authenticated()
@blueprint.response(204)
def revoke_token(service: Service, caller: Caller, id: str, token_id: str) -> Response:
    """Revoke a token, and end its streams.

    Needs the scope `games` or `play`.
    """
    credentials.revoke_tokens(service, caller, id, token_id)
    return no_content()


@blueprint.get("/games/<id>/result")
@authenticated()
@blueprint.arguments(GameRead(), location="query")
@blueprint.response(200, Result)
@blueprint.alt_response(409, "Problem409")
def get_result(service: Service, caller: Caller, query: Json, id: str) -> Json:
    """Read an ended game's signed result."""
    return evidence.result(service, caller, id, query)


@blueprint.get("/results")
@authenticated("games", "audit")
@blueprint.arguments(FeedRead(), location="query")
@blueprint.response(200, ResultPage)
@blueprint.alt_response(409, "Problem409")
def list_results(service: Service, caller: Caller, query: Json) -> Json:
    """Read the feed of results.

    Each of the tenant's endings comes once, in an order that never skips.
    """
    return ledger.feed(service, caller, query["after"], query["limit"])


@blueprint.delete("/players/<text:player>")
@authenticated("games")
@blueprint.response(204)
def erase_player(service: Service, caller: Caller, player: str) -> Response:
    """Erase a player's id from everything stored.

    The games stay, and their bundles still verify.
    """
    evidence.erase_player(service, caller, player)
    return no_content()
