"""One method for each thing that a player's client or a platform usually does."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self, TypedDict, Unpack, cast
from urllib.parse import quote, urlencode

from overtrick.aliases import Json
from overtrick.client.shapes import Answer, Event, Game, Result
from overtrick.client.transport import Transport

_LONG_POLL_SECONDS = 25


class CommandOptions(TypedDict, total=False):
    seat: int
    turn: int
    idempotency_key: str


def _game(game_id: str, route: str = "") -> str:
    return f"/v1/games/{quote(game_id, safe='')}{route and '/'}{route}"


class Client:
    """`credential` is an API key or a game's token.

    Each command gets an idempotency key, so it is retried safely for up to `retry_seconds`.
    A refusal raises `Problem`, and a server that stays away raises `Unreachable`.
    """

    def __init__(
        self, url: str, credential: str, *, retry_seconds: float = 30, timeout: float = 10
    ) -> None:
        self._transport = Transport(url, credential, retry_seconds, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._transport.close()

    def request(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        idempotency_key: str | None = None,
    ) -> Any:
        """Calls any route. A POST is retried only if it has an idempotency key."""
        given = {name: value for name, value in (query or {}).items() if value is not None}
        path += f"?{urlencode(given)}" if given else ""
        repeatable = method != "POST" or idempotency_key is not None
        wait = given.get("wait", 0)
        return self._transport.send(method, path, body, idempotency_key, repeatable, wait)

    def _post_once(self, path: str, body: Json) -> Any:
        key = body.pop("idempotency_key", None) or str(uuid.uuid4())
        return self.request("POST", path, body, idempotency_key=key)

    def create_game(self, **fields: Any) -> Game:
        """Takes the fields of `POST /v1/games`, and optionally an `idempotency_key`."""
        return cast(Game, self._post_once("/v1/games", fields))

    def create_token(self, game_id: str, seat: int | None, ttl_seconds: int | None = None) -> Json:
        body = {"seat": seat} | ({"ttl_seconds": ttl_seconds} if ttl_seconds else {})
        # A second copy only makes a token that nobody holds.
        return cast(Json, self._transport.send("POST", _game(game_id, "tokens"), body, None, True))

    def game(
        self, game_id: str, *, seen_as: int | str | None = None, at: int | None = None
    ) -> Game:
        return cast(Game, self.request("GET", _game(game_id), query={"as": seen_as, "at": at}))

    def command(self, game_id: str, name: str, **fields: Any) -> Answer:
        """Any command by its route's name, such as "pause" or "entropy"."""
        return cast(Answer, self._post_once(_game(game_id, name), fields))

    def bid(
        self, game_id: str, tricks: int, *, blind: bool = False, **options: Unpack[CommandOptions]
    ) -> Answer:
        return self.command(game_id, "bids", tricks=tricks, blind=blind, **options)

    def play(self, game_id: str, card: str, **options: Unpack[CommandOptions]) -> Answer:
        return self.command(game_id, "plays", card=card, **options)

    def draw(self, game_id: str, keep: bool, **options: Unpack[CommandOptions]) -> Answer:
        return self.command(game_id, "draws", keep=keep, **options)

    def look(self, game_id: str, **options: Unpack[CommandOptions]) -> Answer:
        return self.command(game_id, "looks", **options)

    def pass_cards(
        self, game_id: str, cards: Sequence[str], **options: Unpack[CommandOptions]
    ) -> Answer:
        return self.command(game_id, "passes", cards=list(cards), **options)

    def events(
        self, game_id: str, *, after: int = 0, seen_as: int | str | None = None
    ) -> Iterator[Event]:
        """Each event once and in order, waiting for new ones, until the game ends."""
        ended = self.game(game_id)["status"] == "ended"
        while True:
            query = {"after": after, "as": seen_as, "wait": _LONG_POLL_SECONDS}
            page = self.request("GET", _game(game_id, "events"), query=query)
            for event in page["events"]:
                after, ended = event["seq"], ended or event["type"] == "game_ended"
                yield event
            if ended and not page["more"]:
                return

    def result(self, game_id: str) -> Result:
        return cast(Result, self.request("GET", _game(game_id, "result")))

    def results(self, after: str | None = None) -> tuple[list[Result], str]:
        """A page of the feed, and the cursor to pass next time."""
        page = self.request("GET", "/v1/results", query={"after": after})
        return page["results"], page["next"]

    def bundle(self, game_id: str) -> Json:
        return cast(Json, self.request("GET", _game(game_id, "bundle")))
