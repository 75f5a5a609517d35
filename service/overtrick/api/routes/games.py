"""Games: creating them, and reading them as any viewer at any moment."""

from collections.abc import Iterator
from contextlib import closing, suppress

import orjson
from flask import Response

from overtrick.api.operations import Call, Json, operation
from overtrick.api.responses import Reply, json_response, no_content
from overtrick.api.schemas import games, queries, requests
from overtrick.tables import creating, reading, waiting
from overtrick.tables.access import SCOPES
from overtrick.tables.problems import Problem, invalid
from overtrick.tables.reading import Reading
from overtrick.tables.service import Unavailable


def begin_reading(call: Call) -> Reading:
    seen_as, at = call.query.get("seen_as"), call.query.get("at")
    return reading.begin(call.service, call.caller, call.path["id"], seen_as, at)


@operation(
    "POST",
    "/v1/games",
    games.Game,
    status=201,
    body=requests.NewGame,
    example={
        "variant": "partnership",
        "rules": {"target": 300},
        "external_ref": "match-81",
        "seats": [{"player": "u_17"}, {"bot": "standard"}, {}, {}],
        "clock": {"turn_seconds": 20, "bank_seconds": 60, "on_timeout": "autoplay"},
    },
    scopes=("games",),
    idempotent=True,
    conflicts=True,
    max_body=2**20,
    spec={
        "responses": {
            "200": {
                "description": "The same request, with this `external_ref`, made the game before.",
                "content": {"application/json": {"schema": games.Game}},
            }
        }
    },
)
def create_game(call: Call) -> Reply:
    """Create a game.

    Every field is optional. The answer is the game as a spectator sees it.
    """
    game, created = creating.create_game(call.service, call.caller, call.body, call.key)
    return json_response(game, 201 if created else 200, ("Location", f"/v1/games/{game['id']}"))


@operation("GET", "/v1/games", games.GamePage, query=queries.GameSearch, scopes=SCOPES)
def list_games(call: Call) -> Json:
    """List the tenant's games, as a spectator sees them."""
    after, limit = call.query.pop("after", None), call.query.pop("limit")
    order = call.query.pop("order", "oldest")
    return reading.list_games(call.service, call.caller, call.query, after, limit, order)


@operation("GET", "/v1/games/{id}", games.Game, query=queries.GameRead)
def get_game(call: Call) -> Json:
    """Read a game.

    For a seat, `you.legal` lists exactly the moves that would be accepted.
    """
    seen_as, at = call.query.get("seen_as"), call.query.get("at")
    return reading.game(call.service, call.caller, call.path["id"], seen_as, at)


@operation("GET", "/v1/games/{id}/hands", games.Hands, query=queries.GameRead)
def list_hands(call: Call) -> Json:
    """List a game's hands."""
    return reading.hands(call.service, begin_reading(call))


@operation("GET", "/v1/games/{id}/hands/{hand}", games.Hand, query=queries.GameRead)
def get_hand(call: Call) -> Json:
    """Read one hand."""
    return reading.hand(call.service, begin_reading(call), call.path["hand"])


@operation("GET", "/v1/games/{id}/hands/{hand}/tricks", games.Tricks, query=queries.GameRead)
def list_tricks(call: Call) -> Json:
    """List a hand's tricks."""
    return reading.tricks(call.service, begin_reading(call), call.path["hand"])


@operation("GET", "/v1/games/{id}/scores", games.Scores, query=queries.GameRead)
def get_scores(call: Call) -> Json:
    """Read the score sheet, with each line's reason."""
    return reading.scores(call.service, begin_reading(call))


@operation("GET", "/v1/games/{id}/events", games.EventPage, query=queries.EventsRead)
def list_events(call: Call) -> Json:
    """Read or wait for events.

    A hidden card is null, and no event is left out. Later releases may add types of event: skip
    those that you do not know.
    """
    read, after, limit = begin_reading(call), call.query["after"], call.query["limit"]
    if not call.query["wait"] or read.is_over_after(after):
        return waiting.events_page(call.service, call.caller, read, after, limit)
    call.environ["overtrick.waited"] = True
    with closing(waiting.Watch(call.service, call.caller, read, after)) as watch:
        return watch.poll(limit, call.query["wait"])


@operation(
    "GET",
    "/v1/games/{id}/stream",
    query=queries.StreamRead,
    spec={
        "parameters": [
            {
                "name": "Last-Event-ID",
                "in": "header",
                "description": "Begin after this event. It overrides `after`.",
                "schema": {"type": "string", "pattern": "^[0-9]{0,9}$"},
            }
        ],
        "responses": {
            "200": {
                "description": "Each message's `id` is the seq, its `event` the type, and its "
                "`data` an `Event`. Comments are heartbeats.",
                "content": {"text/event-stream": {"schema": {"type": "string"}}},
            },
            "204": {"description": "The game has ended, and no event is left to send."},
        },
    },
)
def stream_events(call: Call) -> Response:
    """Follow events as Server-Sent Events.

    The stream closes after `game_ended`. If it closes earlier, connect again. In a browser, read
    it with `fetch`, since `EventSource` cannot send the credential.
    """
    read, after = begin_reading(call), call.query["after"]
    if last_id := call.environ.get("HTTP_LAST_EVENT_ID"):
        if not (last_id.isascii() and last_id.isdigit() and len(last_id) <= 9):
            raise invalid("Last-Event-ID", "Last-Event-ID must be the seq of an event.")
        after = int(last_id)
    if read.is_over_after(after):
        return no_content()
    if after > read.head.seq:
        raise invalid("after", f"The game's last event is {read.head.seq}.")
    watch = waiting.Watch(call.service, call.caller, read, after)
    response = Response(_messages(watch), content_type="text/event-stream")
    response.headers["X-Accel-Buffering"] = "no"
    response.call_on_close(watch.close)
    return response


def _messages(watch: waiting.Watch) -> Iterator[bytes]:
    yield b": open\n\n"
    # The status is long sent. The client connects again, and is then told what is wrong.
    with suppress(Problem, Unavailable):
        yield from map(_as_messages, watch.stream())


def _as_messages(events: list[Json]) -> bytes:
    form = b"id: %d\nevent: %b\ndata: %b\n\n"
    messages = [form % (e["seq"], e["type"].encode(), orjson.dumps(e)) for e in events]
    return b"".join(messages) or b": heartbeat\n\n"
