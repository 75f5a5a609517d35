"""Who is calling, and how much of the process they may take."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, NamedTuple

from flask import Response, current_app
from marshmallow import Schema

from overtrick.aliases import Json
from overtrick.api.arguments import MAX_BODY, Blueprint, path_values, read_body
from overtrick.api.context import RequestContext, context
from overtrick.api.limits import LARGE, Lane, Limits
from overtrick.api.use_cases import UseCases
from overtrick.games import access
from overtrick.games.access import Caller
from overtrick.games.credentials import digest_of
from overtrick.problems import Problem, unauthorized
from overtrick.rules.variants import InvalidSetup
from overtrick.store.loaded_game import UnreadableGame
from overtrick.store.storage import faults_as_unavailable

View = Callable[..., Any]


class _Route(NamedTuple):
    view: View
    scopes: tuple[str, ...]
    max_body: int
    takes_query: bool


def authenticated(
    *scopes: str, max_body: int = MAX_BODY, is_command: bool = False
) -> Callable[[View], View]:
    """Gives the view the use cases and its caller, who must have one of any scopes named."""

    def decorate(view: View) -> View:
        declared = view._apidoc.get("arguments", {}).get("parameters", ())  # type: ignore[attr-defined]
        route = _Route(view, scopes, max_body, any(each["in"] == "query" for each in declared))

        @wraps(view)
        def guarded(**path: str) -> Response:
            call = _Call(route, context(), path)
            return call.command() if is_command else call.other()

        guarded.scopes = scopes  # type: ignore[attr-defined]
        return guarded

    return decorate


class _Call:
    def __init__(self, route: _Route, current: RequestContext, path: dict[str, str]) -> None:
        extensions = current_app.extensions
        self._use_cases: UseCases = extensions["use_cases"]
        self._limits: Limits = extensions["limits"]
        self._route = route
        self._context = current
        self._path = path
        scheme, _, bearer = current.request.headers.get("Authorization", "").partition(" ")
        current.bearer = bearer.strip()
        if scheme.lower() != "bearer" or not current.bearer:
            raise unauthorized()
        self._digest = digest_of(current.bearer)
        self._is_checked = False

    @cached_property
    def _values(self) -> Json:
        return path_values(self._path)

    def command(self) -> Response:
        """Its append checks its credential, so one that was seen before is not looked up again."""
        try:
            game_id = self._values["id"]
            # A command has arrived only once its body has, so a slow sender gains no time.
            read_body(self._context.request, self._route.max_body)
        except Problem:
            self._check(for_a_command=True)
            raise
        with self._use_cases.arrivals.receiving(game_id, self._digest) as self._context.arrived_at:
            with faults_as_unavailable():
                caller = self._use_cases.callers.remembered(self._digest)
                return self._answer(caller or self._check(for_a_command=True), Lane.COMMANDS)

    def other(self) -> Response:
        return self._answer(self._use_cases.callers.remembered(self._digest) or self._check())

    def _check(self, for_a_command: bool = False) -> Caller:
        self._is_checked = True
        return self._use_cases.callers.authenticate(self._digest, for_a_command)

    def _answer(self, caller: Caller, lane: Lane = Lane.OTHERS) -> Response:
        try:
            with self._context.memory, self._context.place:
                self._admit(caller, lane)
                return self._run(caller, lane)
        except (Problem, InvalidSetup, UnreadableGame) as error:
            # A revoked credential gets 401, whatever else is wrong. A refusal has checked it.
            if not self._is_checked and getattr(error, "status", None) not in (409, 429):
                self._check()
            if isinstance(error, UnreadableGame):
                access.admit(caller, error.row)
            raise

    def _admit(self, caller: Caller, lane: Lane) -> None:
        route = self._route
        request = self._context.request
        is_allowed = not route.scopes or any(scope in caller.scopes for scope in route.scopes)
        # Before queueing, so that a slow sender holds nobody up.
        if is_allowed and lane is Lane.OTHERS and request.method in ("POST", "PUT"):
            if (size := min(route.max_body, request.content_length or route.max_body)) > LARGE:
                self._context.memory.callback(self._limits.hold(caller, size))
            read_body(request, route.max_body)
        self._context.place.enter_context(self._limits.place(caller, lane))
        if lane is Lane.OTHERS and not self._is_checked:
            self._check()
        if not caller.game_id:
            self._use_cases.callers.record_use(caller)
        if not is_allowed:
            access.require(caller, *route.scopes)

    def _run(self, caller: Caller, lane: Lane) -> Response:
        values = self._values
        self._context.game_id = values.get("id")
        if self._context.request.query_string and not self._route.takes_query:
            Blueprint.ARGUMENTS_PARSER.parse(Schema(), location="query")
        answer: Response = self._route.view(self._use_cases, caller, **values)
        if lane is Lane.OTHERS and (size := answer.content_length or 0) > LARGE:
            self._limits.charge(caller, size)
            answer.call_on_close(self._limits.hold(caller, size))
        return answer
