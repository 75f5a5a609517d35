"""Who is calling, and how much of the process they may take."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import Any

from flask import Request, Response, current_app, g, request
from marshmallow import Schema

from overtrick.api.arguments import MAX_BODY, Blueprint, path_values, read_body
from overtrick.api.limits import LARGE, Limits
from overtrick.app import access, credentials
from overtrick.app.access import Caller
from overtrick.app.errors import Problem, unauthorized
from overtrick.app.repository import UnreadableGame
from overtrick.app.service import Service
from overtrick.rules.variants import InvalidSetup

View = Callable[..., Any]


def authenticated(
    *scopes: str, max_body: int = MAX_BODY, checked_on_append: bool = False
) -> Callable[[View], View]:
    """Gives the view the service and its caller, who must have one of the scopes if any are named.

    With `checked_on_append`, a credential that was seen before is not looked up again.
    """

    def decorate(view: View) -> View:
        declared = view._apidoc.get("arguments", {}).get("parameters", ())  # type: ignore[attr-defined]
        takes_query = any(each["in"] == "query" for each in declared)

        @wraps(view)
        def guarded(**path: str) -> Any:
            req: Request = request._get_current_object()  # type: ignore[attr-defined]
            extensions = current_app.extensions
            running: Service = extensions["overtrick"]
            limits: Limits = extensions["limits"]
            scheme, _, bearer = req.headers.get("Authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not (bearer := bearer.strip()):
                raise unauthorized()
            known, g.bearer = credentials.remembered(running, bearer), bearer
            caller = known or credentials.authenticate(running, bearer)
            is_checked = not known
            try:
                with ExitStack() as body:
                    # Before queueing, so that a slow sender holds nobody up.
                    if req.method in ("POST", "PUT") and _may(caller, scopes):
                        if (size := min(max_body, req.content_length or max_body)) > LARGE:
                            body.callback(limits.hold(caller, size))
                        read_body(req, max_body)
                    with ExitStack() as g.under_way:
                        g.under_way.enter_context(limits.under_way(caller))
                        if not (is_checked or checked_on_append):
                            is_checked = True
                            credentials.authenticate(running, bearer)
                        if not caller.game_id:
                            credentials.note_use(running, caller)
                        if scopes:
                            access.require(caller, *scopes)
                        values = path_values(path)
                        g.game = values.get("id")
                        if req.query_string and not takes_query:
                            Blueprint.ARGUMENTS_PARSER.parse(Schema(), location="query")
                        return _within_budget(limits, caller, view(running, caller, **values))
            except (Problem, InvalidSetup, UnreadableGame) as error:
                # A revoked credential gets 401, whatever else is wrong. A refusal has checked it.
                if not is_checked and getattr(error, "status", None) not in (409, 429):
                    credentials.authenticate(running, bearer)
                if isinstance(error, UnreadableGame):
                    access.admit(caller, error.row)
                raise

        guarded.scopes = scopes  # type: ignore[attr-defined]
        return guarded

    return decorate


def _may(caller: Caller, scopes: tuple[str, ...]) -> bool:
    return not scopes or any(scope in caller.scopes for scope in scopes)


def _within_budget(limits: Limits, caller: Caller, answer: Response) -> Response:
    if (size := answer.content_length or 0) > LARGE:
        limits.charge(caller, size)
        answer.call_on_close(limits.hold(caller, size))
    return answer
