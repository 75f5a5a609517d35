"""Who is calling, and how much of the process they may take."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import Any

from flask import Request, Response, current_app, g, request
from marshmallow import Schema

from overtrick.api.arguments import MAX_BODY, Blueprint, path_values, read_body
from overtrick.api.limits import LARGE, Limits
from overtrick.app import access, credentials
from overtrick.app.errors import Problem, unauthorized
from overtrick.app.repository import UnreadableGame
from overtrick.app.service import DATABASE_FAULTS, Service
from overtrick.rules.variants import InvalidSetup

View = Callable[..., Any]


def authenticated(
    *scopes: str, max_body: int = MAX_BODY, is_command: bool = False
) -> Callable[[View], View]:
    """Gives the view the service and its caller, who must have one of the scopes if any are named.

    A command's append checks its credential, so one that was seen before is not looked up again.
    """

    def decorate(view: View) -> View:
        declared = view._apidoc.get("arguments", {}).get("parameters", ())  # type: ignore[attr-defined]
        takes_query = any(each["in"] == "query" for each in declared)

        @wraps(view)
        def guarded(**path: str) -> Response:
            req: Request = request._get_current_object()  # type: ignore[attr-defined]
            extensions, noted = current_app.extensions, vars(g)
            service: Service = extensions["overtrick"]
            scheme, _, bearer = req.headers.get("Authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not (bearer := bearer.strip()):
                raise unauthorized()
            noted["bearer"] = bearer
            try:
                return admitted(service, extensions["limits"], req, noted, path)
            except DATABASE_FAULTS:
                if is_command:
                    # Not the time that it took to send its body, or spent behind its own requests.
                    lost = time.perf_counter() - noted.get("admitted", noted["began"])
                    game_id = path_values(path)["id"]
                    service.health.move_failed(game_id, credentials.digest_of(bearer), lost)
                raise

        def admitted(
            service: Service,
            limits: Limits,
            req: Request,
            noted: dict[str, Any],
            path: dict[str, str],
        ) -> Response:
            bearer = noted["bearer"]
            known = credentials.remembered(service, bearer)
            caller, is_checked = known or credentials.authenticate(service, bearer), not known
            may = not scopes or any(scope in caller.scopes for scope in scopes)
            try:
                with ExitStack() as noted["under_way"]:
                    # Before queueing, so that a slow sender holds nobody up.
                    if may and req.method in ("POST", "PUT"):
                        if (size := min(max_body, req.content_length or max_body)) > LARGE:
                            noted["under_way"].callback(limits.hold(caller, size))
                        read_body(req, max_body)
                    noted["under_way"].enter_context(limits.under_way(caller))
                    noted["admitted"] = time.perf_counter()
                    if not (is_checked or is_command):
                        is_checked = True
                        credentials.authenticate(service, bearer)
                    if not caller.game_id:
                        credentials.note_use(service, caller)
                    if not may:
                        access.require(caller, *scopes)
                    values = path_values(path)
                    noted["game"] = values.get("id")
                    if req.query_string and not takes_query:
                        Blueprint.ARGUMENTS_PARSER.parse(Schema(), location="query")
                    answer: Response = view(service, caller, **values)
                    if not is_command and (size := answer.content_length or 0) > LARGE:
                        limits.charge(caller, size)
                        answer.call_on_close(limits.hold(caller, size))
                    return answer
            except (Problem, InvalidSetup, UnreadableGame) as error:
                # A revoked credential gets 401, whatever else is wrong. A refusal has checked it.
                if not is_checked and getattr(error, "status", None) not in (409, 429):
                    credentials.authenticate(service, bearer)
                if isinstance(error, UnreadableGame):
                    access.admit(caller, error.row)
                raise

        guarded.scopes = scopes  # type: ignore[attr-defined]
        return guarded

    return decorate
