"""The options and small files that the offline commands share."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import click
import msgspec

from overtrick.audit.signed import Trust
from overtrick.cli.parallel import pieces_of
from overtrick.cli.terminal import Failure
from overtrick.eventlog.signing import public_keys
from overtrick.notation.history import Supplied, Unreadable
from overtrick.notation.json import syntax
from overtrick.notation.reading import NO_HISTORY, Form, Piece
from overtrick.notation.supplied import read_supplied
from overtrick.rules.variants import InvalidSetup
from overtrick.search.installed import why_no_search

files = click.argument("files", nargs=-1, required=True, metavar="FILE...")
keys = click.option("--keys", metavar="JWKS", help="A saved copy of /.well-known/jwks.json.")


def rules(command: Callable[..., Any]) -> Callable[..., Any]:
    about = "for a file that does not state it."
    command = click.option(
        "--rule", metavar="KEY=VALUE", multiple=True, help=f"An option, {about}"
    )(command)
    return click.option("--variant", metavar="NAME", help=f"The variant, {about}")(command)


def supplied(variant: str | None, rule: tuple[str, ...]) -> Supplied:
    try:
        return read_supplied(variant, rule)
    except InvalidSetup as error:
        hint = "--variant" if error.field == "variant" else "--rule"
        raise click.BadParameter(str(error), param_hint=hint) from None


def require_search() -> None:
    if why := why_no_search():
        raise Failure(f"This command cannot run here: {why}.")


def document_of(piece: Piece | Unreadable) -> Any:
    if isinstance(piece, Unreadable) and not piece.cause.startswith(NO_HISTORY):
        raise piece
    if isinstance(piece, Unreadable) or piece.form is not Form.JSON:
        raise Unreadable(None, "it is not JSON")
    return syntax.parse(piece.text, piece.line, piece.most)


def read_jwks(path: str | None) -> bytes | None:
    """As text, which other processes can be sent. Raises `Unreadable` or `BadKeys`."""
    if path is None:
        return None
    jwks = msgspec.json.encode(document_of(next(pieces_of([path]))[1]))
    trust_in(jwks)
    return jwks


@lru_cache(maxsize=1)
def trust_in(jwks: bytes | None) -> Trust:
    return Trust(None if jwks is None else public_keys(msgspec.json.decode(jwks)))
