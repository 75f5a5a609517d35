"""Creating games, and reading them as any viewer at any moment."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import wraps
from typing import Any

import orjson
from flask import Response, g
from marshmallow import EXCLUDE, Schema

from overtrick.aliases import Json
from overtrick.api.arguments import Blueprint, idempotency_key, takes_idempotency_key
from overtrick.api.auth import View, authenticated
from overtrick.api.responses import no_content
from overtrick.api.schemas import games, requests
from overtrick.api.schemas.queries import (
    EventsRead,
    GameRead,
    GameSearch,
    StreamHeaders,
    StreamRead,
)
from overtrick.app import creation, queries
from overtrick.app.access import SCOPES, Caller
from overtrick.app.errors import Problem, invalid
from overtrick.app.queries import Reading
from overtrick.app.service import Service, Unavailable
from overtrick.realtime import waiting
from overtrick.rules.variants import NewerFormat

blueprint = Blueprint("games", __name__, url_prefix="/v1/games", description=__doc__)

_NEW_GAME = {
    "variant": "partnership",
    "rules": {"target": 300},
    "external_ref": "match-81",
    "seats": [{"player": "u_17"}, {"bot": "standard"}, {}, {}],
    "clock": {"turn_seconds": 20, "bank_seconds": 60, "on_timeout": "autoplay"},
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
    return queries.list_games(service, caller, query)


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


@blueprint.get("/<id>/events")
@authenticated()
@blueprint.arguments(EventsRead(), location="query")
@blueprint.response(200, games.EventPage)
def list_events(service: Service, caller: Caller, query: Json, id: str) -> Json:
    """Read or wait for events.

    A hidden card is null, and no event is left out. Later releases may add types of event: skip
    those that you do not know.
    """
    read, after, limit = queries.begin(service, caller, id, query), query["after"], query["limit"]
    if not query["wait"] or read.is_over_after(after):
        return waiting.events_page(service, read, after, limit)
    g.waited = True
    with closing(waiting.Watch(service, read, after)) as watch:
        return watch.poll(limit, query["wait"])


@blueprint.get("/<id>/stream")
@authenticated()
@blueprint.arguments(StreamRead(), location="query")
@blueprint.arguments(StreamHeaders(), location="headers", unknown=EXCLUDE)
@blueprint.alt_response(
    200,
    schema={"type": "string"},
    content_type="text/event-stream",
    description="Each message's `id` is the seq, its `event` the type, and its `data` an `Event`. "
    "Comments are heartbeats.",
)
@blueprint.alt_response(204, description="The game has ended, and no event is left to send.")
def stream_events(
    service: Service, caller: Caller, query: Json, headers: Json, id: str
) -> Response:
    """Follow events as Server-Sent Events.

    The stream closes after `game_ended`. If it closes earlier, connect again. In a browser, read
    it with `fetch`, since `EventSource` cannot send the credential.
    """
    read, last_id = queries.begin(service, caller, id, query), headers.get("last_id")
    after = int(last_id) if last_id else query["after"]
    if read.is_over_after(after):
        return no_content()
    if after > read.row.seq:
        raise invalid("after", f"The game's last event is {read.row.seq}.")
    watch = waiting.Watch(service, read, after)
    response = Response(_messages(watch), content_type="text/event-stream")
    response.headers["X-Accel-Buffering"] = "no"
    response.call_on_close(watch.close)
    return response


def _messages(watch: waiting.Watch) -> Iterator[bytes]:
    yield b": open\n\n"
    # The status is long sent. The client connects again, and is then told what is wrong.
    with suppress(Problem, Unavailable, NewerFormat):
        yield from map(_as_messages, watch.stream())


def _as_messages(events: list[Json]) -> bytes:
    form = b"id: %d\nevent: %b\ndata: %b\n\n"
    messages = [form % (e["seq"], e["type"].encode(), orjson.dumps(e)) for e in events]
    return b"".join(messages) or b": heartbeat\n\n"
