"""What every operation goes through: authentication, limits, parsing, and errors as problems."""

from contextlib import nullcontext

from overtrick.api import parsing
from overtrick.api.operations import Call, Json, Operation
from overtrick.api.rate_limit import Lanes, RateLimit
from overtrick.api.responses import Reply, json_response, no_content, problem_response
from overtrick.rules.variants import InvalidSetup
from overtrick.tables import access, credentials
from overtrick.tables.problems import Problem, invalid, unauthorized
from overtrick.tables.service import Service, Unavailable
from overtrick.telemetry import logs


class Dispatcher:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._rate_limit, self._lanes = RateLimit(service.settings.rate_limit), Lanes()

    def __call__(self, operation: Operation, environ: Json, path: dict[str, str]) -> Reply:
        environ["overtrick.operation"] = operation.id
        try:
            return self._answer(operation, environ, path)
        except Problem as raised:
            problem = raised
        except InvalidSetup as error:
            problem = invalid(error.field, str(error))
        except Unavailable:
            detail = (
                "The database is away. Try again, with the same Idempotency-Key if you had one."
            )
            problem = Problem("unavailable", detail)
        except Exception as error:
            logs.failure("request failed", error, request_id=environ["overtrick.request_id"])
            problem = Problem("internal-error", "Something went wrong on our side.")
        return problem_response(problem)

    def _answer(self, operation: Operation, environ: Json, path: dict[str, str]) -> Reply:
        call = Call(self._service, environ, path)
        if operation.public:
            return self._handle(operation, call)
        scheme, _, bearer = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer" or not (bearer := bearer.strip()):
            raise unauthorized()
        known = credentials.remembered(self._service, bearer)
        if known:
            self._rate_limit.spend(known.id)
        trusted = known if operation.appends else None
        call.credential = trusted or credentials.authenticate(self._service, bearer)
        if not known:
            self._rate_limit.spend(call.caller.id)
        try:
            if operation.scopes:
                access.require(call.caller, *operation.scopes)
            call.path = parsing.path_values(path)
            environ["overtrick.game"] = call.path.get("id")
            call.query = parsing.query(operation, environ)
            if operation.idempotent:
                call.key = parsing.idempotency_key(environ)
            if operation.body:
                call.body = parsing.json_body(operation, operation.body, environ)
            # Long polls have a limit of their own.
            with nullcontext() if call.query.get("wait") else self._lanes.entered(call.caller):
                return self._handle(operation, call)
        except (Problem, InvalidSetup) as error:
            # A revoked credential gets 401, whatever else is wrong. A refusal has checked it.
            if trusted and not (isinstance(error, Problem) and error.status == 409):
                credentials.authenticate(self._service, bearer)
            raise

    def _handle(self, operation: Operation, call: Call) -> Reply:
        answer = operation.handler(call)
        if isinstance(answer, dict):
            return json_response(answer, operation.status)
        return no_content() if answer is None else answer
