"""Fields that take exactly their JSON type. marshmallow's own turn 3.7 into 3, and take "yes"."""

import re
from collections.abc import Iterable
from typing import Any

from marshmallow import INCLUDE, Schema, ValidationError, fields, validate

from overtrick.notation import words
from overtrick.rules.cards import BIT, CARD_PATTERN, CARDS
from overtrick.rules.options import DEFAULTS, FORMAT_1_OPTIONS, OPTIONS

MAX_TEXT = 255
AnyField = fields.Field[Any]


class Answer(Schema):
    """Later releases may add fields to any answer."""

    class Meta:
        unknown = INCLUDE

    def dump(self, obj: Any, *, many: bool | None = None) -> Any:
        """Answers are built by allow-list in `projections`, so their schemas only describe them."""
        return obj


def _options(about: str | None, null: bool, optional: bool, **metadata: Any) -> dict[str, Any]:
    described = {"description": about} if about else {}
    return {"allow_none": null, "required": not optional, "metadata": described | metadata}


class _Boolean(fields.Boolean):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> bool:
        if not isinstance(value, bool):
            raise ValidationError("Must be true or false.")
        return value


class _Text(fields.String):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        text = super()._deserialize(value, attr, data, **kwargs)
        if "\0" in text:
            raise ValidationError("Must not contain a NUL character.")
        return text


class _Card(fields.String):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> str:
        if isinstance(value, str) and value in BIT:
            return value
        try:
            raise ValidationError(f'Write this card as "{words.card(value)}".')
        except words.BadWord:
            raise ValidationError('A card is rank then suit, such as "AS" or "TD".') from None


class _List(fields.List[Any]):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> list[Any]:
        # Before the items, or a long list would cost an error message for each.
        most = self.metadata.get("maxItems")
        if isinstance(value, list) and most is not None and len(value) > most:
            raise ValidationError(f"Must have at most {most} entries.")
        return super()._deserialize(value, attr, data, **kwargs)


class _Digits(fields.Integer):
    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> int:
        if not re.fullmatch("-?[0-9]{1,18}", value):
            raise ValidationError("Must be a whole number.")
        return int(value)


class Ref(fields.Field[Any]):
    """Stands for a schema that is written by hand."""

    def __init__(self, name: str) -> None:
        super().__init__(required=True)
        self.schema_name = name


def integer(
    about: str | None = None,
    least: int | None = None,
    most: int | None = None,
    *,
    null: bool = False,
    optional: bool = False,
) -> AnyField:
    checks = [validate.Range(least, most)] if least is not None or most is not None else []
    messages: dict[str, Any] = {"invalid": "Must be a whole number, without quotes."}
    return fields.Integer(
        strict=True, validate=checks, error_messages=messages, **_options(about, null, optional)
    )


def query_integer(about: str, least: int, most: int, default: int | None = None) -> AnyField:
    preset: dict[str, Any] = {} if default is None else {"load_default": default}
    return _Digits(validate=validate.Range(least, most), metadata={"description": about}, **preset)


def boolean(about: str | None = None, *, optional: bool = False) -> AnyField:
    return _Boolean(**_options(about, False, optional))


def string(
    about: str | None = None, *, null: bool = False, optional: bool = False, **metadata: Any
) -> AnyField:
    return fields.String(**_options(about, null, optional, **metadata))


def text(
    about: str, most: int = MAX_TEXT, *, null: bool = False, optional: bool = False
) -> AnyField:
    """Free text from a user."""
    return _Text(validate=validate.Length(1, most), **_options(about, null, optional))


def choice(
    values: Iterable[str], about: str | None = None, *, null: bool = False, optional: bool = False
) -> AnyField:
    return fields.String(
        validate=validate.OneOf([*map(str, values)]), **_options(about, null, optional)
    )


def open_choice(values: Iterable[str], about: str = "", *, null: bool = False) -> AnyField:
    """No enum, so that a generated client does not fail on a value added later."""
    known = ", ".join(f"`{value}`" for value in values)
    return string(f"{about} One of {known}; later releases may add more.".strip(), null=null)


def moment(about: str | None = None, *, null: bool = False) -> AnyField:
    return string(about, null=null, format="date-time")


def card(about: str | None = None, *, null: bool = False) -> AnyField:
    return _Card(**_options(about, null, False, pattern=CARD_PATTERN))


def many(
    item: AnyField | type[Schema],
    about: str | None = None,
    most: int | None = None,
    *,
    null: bool = False,
    optional: bool = False,
) -> AnyField:
    inner = item if isinstance(item, fields.Field) else fields.Nested(item)
    limit = {} if most is None else {"maxItems": most}
    return _List(inner, **_options(about, null, optional, **limit))


def cards(about: str | None = None, *, null: bool = False, optional: bool = False) -> AnyField:
    return many(card(), about, len(CARDS), null=null, optional=optional)


def nested(
    schema: type[Schema], about: str | None = None, *, null: bool = False, optional: bool = False
) -> AnyField:
    return fields.Nested(schema, **_options(about, null, optional))


def anything(about: str, *, optional: bool = False) -> AnyField:
    """An object of any shape."""
    return fields.Dict(**_options(about, False, optional))


def option_fields(*, in_request: bool) -> dict[str, AnyField]:
    made = {}
    for name, option in OPTIONS.items():
        about, optional = option.description, in_request or name not in FORMAT_1_OPTIONS
        if option.values:
            made[name] = choice(option.values, about, optional=optional)
        elif isinstance(DEFAULTS[name], bool):
            made[name] = boolean(about, optional=optional)
        else:
            least, most = option.minimum, option.maximum
            made[name] = integer(about, least, most, null=option.nullable, optional=optional)
    return made
