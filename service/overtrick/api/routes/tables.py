"""Running tables: tokens, results and erasure."""

from overtrick.api.operations import Call, Json, operation
from overtrick.api.routes.games import begin_reading
from overtrick.api.schemas import platform, queries, requests
from overtrick.api.schemas.evidence import Result, ResultPage
from overtrick.tables import credentials, evidence


@operation(
    "POST",
    "/v1/games/{id}/tokens",
    platform.Token,
    status=201,
    body=requests.NewToken,
    example={"seat": 1, "ttl_seconds": 7200},
)
def create_token(call: Call) -> Json:
    """Mint a token for a seat or a spectator.

    A seat's needs the scope `play`, and a spectator's `games`.
    """
    seat, ttl = call.body.get("seat"), call.body.get("ttl_seconds", requests.TOKEN_TTL)
    return credentials.mint_token(call.service, call.caller, call.path["id"], seat, ttl)


@operation("DELETE", "/v1/games/{id}/tokens/{token_id}", status=204)
def revoke_token(call: Call) -> None:
    """Revoke a token, and end its streams.

    Needs the scope `games` or `play`.
    """
    credentials.revoke_token(call.service, call.caller, call.path["id"], call.path["token_id"])


@operation("GET", "/v1/games/{id}/result", Result, query=queries.GameRead, conflicts=True)
def get_result(call: Call) -> Json:
    """Read an ended game's signed result."""
    return evidence.result(call.service, begin_reading(call))


@operation("GET", "/v1/results", ResultPage, query=queries.FeedRead, scopes=("games",))
def list_results(call: Call) -> Json:
    """Read the feed of results.

    Each of the tenant's endings comes once, in an order that never skips.
    """
    after, limit = call.query.get("after") or 0, call.query["limit"]
    return evidence.feed(call.service, call.caller, after, limit)


@operation("DELETE", "/v1/players/{player}", status=204, scopes=("games",))
def erase_player(call: Call) -> None:
    """Erase a player's id from everything stored.

    The games stay, and their bundles still verify.
    """
    evidence.erase_player(call.service, call.caller, call.path["player"])
