"""Audit: evidence of our games, and verdicts on anyone's."""

from flask import Response

from overtrick.api.operations import Call, Json, operation
from overtrick.api.parsing import raw_body
from overtrick.api.routes.games import begin_reading
from overtrick.api.schemas import evidence as schemas
from overtrick.api.schemas import games, queries, requests
from overtrick.notation.json_form import to_json
from overtrick.notation.lines import MAX_CHARACTERS
from overtrick.notation.text_writer import to_text
from overtrick.tables import auditing, evidence
from overtrick.tables.access import SCOPES

_TEXT = {"text/plain": {"schema": {"type": "string"}}}
_SHEET = "variant: partnership\n\nhand 1\ndealer: 3\nbids: 4 nil 3 5\ntricks won: 5 0 4 4\n"


@operation("GET", "/v1/games/{id}/bundle", schemas.Bundle, query=queries.GameRead, conflicts=True)
def get_bundle(call: Call) -> Json:
    """Take an ended game's evidence, for `overtrick verify`.

    Needs the scope `audit`, or a seat's token if the game is not scripted.
    """
    return evidence.bundle(call.service, call.caller, begin_reading(call))


@operation(
    "GET",
    "/v1/games/{id}/history",
    schemas.History,
    query=queries.HistoryRead,
    conflicts=True,
    spec={"responses": {"200": {"content": _TEXT}}},
)
def get_history(call: Call) -> Json | Response:
    """Export an ended game as a hand history.

    Needs the scope `audit`, or a seat's token if the game is not scripted.
    """
    history = evidence.history(call.service, call.caller, begin_reading(call))
    if call.query.get("format") == "text":
        return Response(to_text(history), mimetype="text/plain")
    return to_json(history)


@operation("GET", "/v1/games/{id}/refusals", schemas.Refusals, query=queries.GameRead)
def list_refusals(call: Call) -> Json:
    """List the commands that the game refused.

    They show what a seat holds, so until the game is disclosed they need the scope `play`. The
    first 100 and the latest 100 of each seat are kept.
    """
    return evidence.refused_commands(call.service, call.caller, begin_reading(call))


@operation(
    "POST",
    "/v1/audits",
    schemas.Verdict,
    scopes=("audit",),
    spec={
        # Not marked as required: openapi-python-client writes a module that cannot be imported
        # for a required body with two media types.
        "requestBody": {
            "description": "Its form is told by its content, whatever its Content-Type.",
            "content": {
                "application/octet-stream": {
                    "schema": {"type": "string", "format": "binary"},
                    "example": _SHEET,
                },
                "application/json": {"schema": schemas.History},
            },
        }
    },
)
def audit(call: Call) -> Json:
    """Referee one hand history, or verify one bundle.

    The body is JSON, text or PTN, perhaps in gzip. The answer is 200 whether or not the play was
    valid; a body that cannot be read is 422, with its `line`. Nothing is stored.
    """
    return auditing.audit(call.service, raw_body(call.environ, MAX_CHARACTERS))


@operation(
    "POST",
    "/v1/scores",
    games.HandScoreAnswer,
    body=requests.HandToScore,
    example={"bids": [4, 0, 3, 5], "tricks": [5, 0, 4, 4], "scores": [120, 45], "bags": [8, 2]},
    scopes=SCOPES,
)
def score_hand(call: Call) -> Json:
    """Score one hand that was played elsewhere.

    It scores the bids as given. To learn whether they were legal, use an audit. Nothing is stored.
    """
    return auditing.score(call.body)
