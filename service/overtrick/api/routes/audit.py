"""Evidence of games played here, and verdicts on those played elsewhere."""

from flask import Response, request

from overtrick.aliases import Json
from overtrick.api.arguments import Blueprint
from overtrick.api.auth import authenticated
from overtrick.api.downloads import download
from overtrick.api.routes.games import reads_game
from overtrick.api.schemas import evidence as schemas
from overtrick.api.schemas import games, requests
from overtrick.api.schemas.queries import ExportRead, HistoryRead, SuppliedRules
from overtrick.app import audits, evidence, ledger, queries
from overtrick.app.access import SCOPES, Caller
from overtrick.app.queries import Reading
from overtrick.app.service import Service
from overtrick.notation.csv_writer import to_csv
from overtrick.notation.json_writer import to_json
from overtrick.notation.lines import MAX_CHARACTERS
from overtrick.notation.text_writer import to_text

blueprint = Blueprint("audit", __name__, url_prefix="/v1", description=__doc__)

# Plain text too, since client generators know no type for JSON Lines.
_JSON_LINES = ("application/x-ndjson", "text/plain")
_EXPORTED = {
    "description": "A `Bundle` on each line.",
    "content": {each: {"schema": {"type": "string"}} for each in _JSON_LINES},
}
_SHEET = "variant: partnership\n\nhand 1\ndealer: 3\nbids: 4 nil 3 5\ntricks won: 5 0 4 4\n"
_HISTORY = {"hands": [{"dealer": 3, "bids": [4, 0, 3, 5], "plays": ["4H", "9H", "KH", "2H"]}]}
_HAND = {"bids": [4, 0, 3, 5], "tricks": [5, 0, 4, 4], "scores": [120, 45], "bags": [8, 2]}
# Not marked as required: openapi-python-client writes a module that cannot be imported for a
# required body with two media types.
_ANY_FILE = {
    "description": "Its form is told by its content, whatever its Content-Type.",
    "content": {
        "application/octet-stream": {
            "schema": {"type": "string", "format": "binary"},
            "example": _SHEET,
        },
        "application/json": {"schema": schemas.History, "example": _HISTORY},
    },
}


@blueprint.get("/games/<id>/bundle")
@reads_game(schemas.Bundle)
@blueprint.alt_response(409, "Problem409")
def get_bundle(service: Service, reading: Reading) -> Response:
    """Take an ended game's evidence, for `overtrick verify`.

    Needs the scope `audit`, or a seat's token if the game is not scripted.
    """
    return download(reading.caller, evidence.bundle(service, reading), "application/json")


@blueprint.get("/games/<id>/history")
@authenticated()
@blueprint.arguments(HistoryRead(), location="query")
@blueprint.response(200, schemas.History)
@blueprint.alt_response(200, schema={"type": "string"}, content_type="text/plain")
@blueprint.alt_response(200, schema={"type": "string"}, content_type="text/csv")
@blueprint.alt_response(409, "Problem409")
def get_history(service: Service, caller: Caller, query: Json, id: str) -> Json | Response:
    """Export an ended game as a hand history, or as a score sheet in CSV.

    Needs the scope `audit`, or a seat's token if the game is not scripted.
    """
    history = evidence.history(service, queries.begin(service, caller, id, query))
    if query.get("format") == "text":
        return Response(to_text(history), mimetype="text/plain")
    if query.get("format") == "csv":
        return Response(to_csv(history), mimetype="text/csv")
    return to_json(history)


@blueprint.get("/export")
@authenticated("audit")
@blueprint.arguments(ExportRead(), location="query")
@blueprint.doc(responses={200: _EXPORTED})
@blueprint.alt_response(409, "Problem409")
def export_bundles(service: Service, caller: Caller, query: Json) -> Response:
    """Take the bundles of many ended games, in the feed's order.

    Archived games are left out. If it is cut off, go on from the last whole line's `cursor`.
    """
    media_type = request.accept_mimetypes.best_match(_JSON_LINES, _JSON_LINES[0])
    return download(caller, ledger.export(service, caller, query), media_type)


@blueprint.get("/games/<id>/hands/<hand>/analysis")
@reads_game(schemas.Analysis)
@blueprint.alt_response(409, "Problem409")
def get_analysis(service: Service, reading: Reading, hand: int) -> Json:
    """Estimate what each bid and play of an ended game's hand was worth.

    Needs the scope `audit`, or a seat's token if the game is not scripted.
    """
    return evidence.analysis(service, reading, hand)


@blueprint.get("/games/<id>/refusals")
@reads_game(schemas.Refusals)
def list_refusals(service: Service, reading: Reading) -> Json:
    """List the commands that the game refused.

    They show what a seat holds, so until the game is disclosed they need the scope `play`. The
    first 100 and the latest 100 of each seat are kept.
    """
    return evidence.refused_commands(service, reading)


@blueprint.post("/audits")
@authenticated("audit", max_body=MAX_CHARACTERS)
@blueprint.arguments(SuppliedRules(), location="query")
@blueprint.response(200, schemas.Verdict)
@blueprint.doc(requestBody=_ANY_FILE)
def audit(service: Service, caller: Caller, query: Json) -> Response:
    """Referee one hand history, or verify one bundle.

    The body is JSON, text, CSV or PTN, perhaps in gzip. The answer is 200 whether or not the play
    was valid; a body that cannot be read is 422, with its `line`. Nothing is stored.
    """
    return Response(
        audits.audit(service, caller, request.get_data(), query), content_type="application/json"
    )


@blueprint.post("/scores")
@authenticated(*SCOPES)
@blueprint.arguments(requests.HandToScore(), example=_HAND)
@blueprint.response(200, games.HandScoreAnswer)
def score_hand(service: Service, caller: Caller, body: Json) -> Json:
    """Score one hand that was played elsewhere.

    It scores the bids as given. To learn whether they were legal, use an audit. Nothing is stored.
    """
    return audits.score(body)
