"""Following a game's events, by page, long poll or stream."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from flask import Response, current_app, g
from marshmallow import EXCLUDE

from overtrick.aliases import Json
from overtrick.api.auth import authenticated
from overtrick.api.responses import no_content
from overtrick.api.routes.games import blueprint
from overtrick.api.schemas import games
from overtrick.api.schemas.queries import EventsRead, StreamHeaders, StreamRead
from overtrick.app import queries
from overtrick.app.access import Caller
from overtrick.app.errors import Problem, invalid
from overtrick.app.repository import UnreadableGame
from overtrick.app.service import Service, Unavailable
from overtrick.realtime import following
from overtrick.realtime.fan_out import FanOut
from overtrick.rules.variants import NewerFormat

_MESSAGES = (
    "Each event is a message whose `id` is the seq, `event` the type, and `data` an `Event`. With "
    "`view`, a message `game` has no `id`, and a `Game` as its `data`. Comments are heartbeats."
)


@blueprint.get("/<id>/events")
@authenticated()
@blueprint.arguments(EventsRead(), location="query")
@blueprint.response(200, games.EventPage)
@blueprint.alt_response(409, "Problem409")
def list_events(service: Service, caller: Caller, query: Json, id: str) -> Json:
    """Read or wait for events.

    A hidden card is null, and no event is left out. Later releases may add types of event: skip
    those that you do not know.
    """
    read, after = queries.begin(service, caller, id, query), query["after"]
    following.check_not_rewound(service, read, after, query.get("hash"))
    if not query["wait"] or after < read.last or read.is_over_after(after):
        return following.page(service, read, after, query["limit"], query["view"])
    fan_out: FanOut = current_app.extensions["fan_out"]
    follower, g.waited = fan_out.follow(caller, read.game), True
    try:
        g.under_way.close()  # Waiting has a limit of its own.
        return following.poll(service, read, follower, query)
    finally:
        fan_out.leave(id, follower)


@blueprint.get("/<id>/stream")
@authenticated()
@blueprint.arguments(StreamRead(), location="query")
@blueprint.arguments(StreamHeaders(), location="headers", unknown=EXCLUDE)
@blueprint.alt_response(
    200, schema={"type": "string"}, content_type="text/event-stream", description=_MESSAGES
)
@blueprint.alt_response(204, description="The game has ended, and no event is left to send.")
@blueprint.alt_response(409, "Problem409")
def stream_events(service: Service, caller: Caller, query: Json, head: Json, id: str) -> Response:
    """Follow events as Server-Sent Events.

    The stream closes after `game_ended`. If it closes earlier, connect again, with the `after` and
    `hash` of the last event. In a browser, read it with `fetch`, since `EventSource` cannot send
    the credential.
    """
    read = queries.begin(service, caller, id, query)
    after = int(head["last_id"]) if head.get("last_id") else query["after"]
    following.check_not_rewound(service, read, query["after"] or after, query.get("hash"))
    if read.is_over_after(after):
        return no_content()
    if after > read.row.seq:
        raise invalid("after", f"The game's last event is {read.row.seq}.")
    fan_out: FanOut = current_app.extensions["fan_out"]
    follower = fan_out.follow(caller, read.game)
    messages = following.stream(service, read, follower, after, query["view"])
    response = Response(_until_it_fails(messages), content_type="text/event-stream")
    response.headers["X-Accel-Buffering"] = "no"
    response.call_on_close(partial(fan_out.leave, id, follower))
    return response


def _until_it_fails(messages: Iterator[bytes]) -> Iterator[bytes]:
    yield b": open\n\n"
    # The status is long sent. The client connects again, and is then told what is wrong.
    with suppress(Problem, Unavailable, NewerFormat, UnreadableGame):
        yield from messages
