"""The service, its credentials and its errors."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Struct, UnsetType

from overtrick.answers.common import AllOptions, Moment, NextPage, Options, about


class ProblemView(Struct):
    type: Annotated[str, about("A fixed URI for each code.")]
    title: str
    status: int
    code: Annotated[str, about("Each error's answer lists its codes; later releases may add more.")]
    detail: Annotated[str, about("Fit to show to a player.")]
    errors: Annotated[dict[str, list[str]] | UnsetType, about("Messages, by field.")] = UNSET
    line: Annotated[int | UnsetType | None, about("Where an audited file cannot be read.")] = UNSET
    file: Annotated[str | UnsetType, about("The archive that holds the game.")] = UNSET


class HealthView(Struct):
    status: str


class CredentialView(Struct):
    kind: Annotated[str, about("One of `key`, `token`; later releases may add more.")]
    tenant: str
    scopes: Annotated[tuple[str, ...], about("A key's; a token has none.")]
    game: Annotated[str | None, about("A token's game.")]
    seat: Annotated[int | None, about("Null for a key or a spectator.")]
    expires_at: Moment | None


class _OfGame(Struct):
    id: Annotated[str, about("For revoking it.")]
    game: str
    seat: int | None
    expires_at: Moment


class Token(_OfGame):
    token: Annotated[str, about("Shown only here.")]


class ListedToken(_OfGame):
    created_at: Moment


class TokenPage(Struct):
    tokens: list[ListedToken]
    next: NextPage


class Variant(Struct):
    name: str
    preset: Annotated[Options, about("The options in which it differs from the defaults.")]
    rules: AllOptions


class OptionView(Struct):
    name: str
    description: str
    type: Annotated[Literal["boolean", "integer", "string"], about("Of each entry, for a list.")]
    is_list: Annotated[bool, about("Its value is a list of different entries from `values`.")]
    default: Any
    values: Annotated[tuple[Any, ...] | None, about("All that it may be, unless it is an integer.")]
    minimum: int | None
    maximum: int | None
    nullable: bool
    house: Annotated[bool, about("A house rule rather than a core one.")]


class Variants(Struct):
    variants: list[Variant]
    options: list[OptionView]
