"""Declares an operation once, for both the app and the spec."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from marshmallow import Schema

from overtrick.api.responses import Reply
from overtrick.api.schemas.queries import NoQuery
from overtrick.tables.access import Caller
from overtrick.tables.service import Service

Json = dict[str, Any]
MAX_BODY = 64 * 2**10


@dataclass(slots=True)
class Call:
    """A request that has been authenticated and parsed."""

    service: Service
    environ: Json
    path: dict[str, Any]
    credential: Caller | None = None
    query: Json = field(default_factory=dict)
    body: Json = field(default_factory=dict)
    key: str | None = None

    @property
    def caller(self) -> Caller:
        assert self.credential is not None, "a public operation has no caller"
        return self.credential


Handler = Callable[[Call], Json | Reply | None]


@dataclass(frozen=True)
class Operation:
    """The handler's name is the operation's id, and its docstring is the description."""

    method: str
    path: str
    handler: Handler
    answer: type[Schema] | None = None
    status: int = 200
    body: type[Schema] | None = None
    example: Json | None = None
    query: type[Schema] = NoQuery
    public: bool = False
    scopes: tuple[str, ...] = ()
    """Any one will do. Empty where access depends on the game, which the use case judges."""
    idempotent: bool = False
    appends: bool = False
    """Its append checks the credential again, so one that was seen before need not be looked up."""
    conflicts: bool = False
    max_body: int = MAX_BODY
    spec: Mapping[str, Any] = field(default_factory=dict)
    """Merged into the operation's part of the spec."""

    @property
    def id(self) -> str:
        return self.handler.__name__


OPERATIONS: list[Operation] = []


def operation(
    method: str, path: str, answer: type[Schema] | None = None, **details: Any
) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        OPERATIONS.append(Operation(method, path, handler, answer, **details))
        return handler

    return register
