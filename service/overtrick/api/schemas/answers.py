"""Describes the structs in `overtrick.answers` for the spec. Nothing here runs for a request."""

from functools import cache
from typing import Any

from marshmallow import INCLUDE, Schema, fields
from msgspec import Struct, inspect

from overtrick.answers.games import EventView
from overtrick.api.schemas import fields as f
from overtrick.rules.cards import CARD_PATTERN
from overtrick.rules.events import EVENT_TYPES, Event


class Answer(Schema):
    """Later releases may add fields to any answer."""

    class Meta:
        unknown = INCLUDE

    def dump(self, obj: Any, *, many: bool | None = None) -> Any:
        """The struct is encoded as it is."""
        return obj


Rules = Answer.from_dict(f.option_fields(in_request=False), name="Rules")


def name_in_the_spec(kind: type[Struct], title: str | None = None) -> str:
    suffix = "Data" if issubclass(kind, Event) else ""
    return title or kind.__name__.removesuffix("View") + suffix


def schema_of(kind: type[Struct], title: str | None = None) -> type[Schema]:
    return _schema(kind, name_in_the_spec(kind, title))


@cache
def _schema(kind: type[Struct], name: str) -> type[Schema]:
    return Answer.from_dict(_fields_of(kind), name=name)


def _fields_of(kind: type[Struct]) -> dict[str, f.Field]:
    described = inspect.type_info(kind)
    assert isinstance(described, inspect.StructType)
    made = {}
    for each in described.fields:
        made[each.encode_name] = _field(each.type, {})
        made[each.encode_name].required = each.required
    return made


def _field(kind: inspect.Type, notes: dict[str, Any]) -> f.Field:
    """`notes` has what the annotations around this type have said of it."""
    about = notes.get("description", "")
    null = notes.get("hidden") or notes.get("null", False)
    match kind:
        case inspect.Metadata():
            return _field(kind.type, (kind.extra_json_schema or {}) | (kind.extra or {}) | notes)
        case inspect.UnionType(types=(value, inspect.NoneType())):
            return _field(value, notes | {"null": True})
        case inspect.IntType():
            return f.integer(about, null=null)
        case inspect.FloatType():
            return fields.Float(metadata={"description": about} if about else {})
        case inspect.BoolType():
            return f.boolean(about)
        case inspect.StrType(pattern=pattern) if pattern == CARD_PATTERN:
            return f.card(about, null=null)
        case inspect.StrType():
            return f.moment(about, null=null) if "format" in notes else f.string(about, null=null)
        case inspect.LiteralType():
            return f.choice(map(str, kind.values), about)
        case inspect.EnumType(cls=choices):
            describe = f.choice if notes.get("closed") else f.open_choice
            return describe([each.value for each in choices], about, null=null)
        case inspect.VarTupleType() | inspect.ListType():
            return f.many(_field(kind.item_type, {}), about, null=null)
        case inspect.StructType(cls=struct) if struct in (EventView, Event):
            return f.Ref("Event")
        case inspect.StructType(cls=struct):
            return f.nested(schema_of(struct, notes.get("title")), about, null=null)
        case inspect.DictType() if notes.get("title") == "Rules":
            return f.nested(Rules, about)
        case inspect.DictType(value_type=inspect.ListType()):
            return fields.Dict(values=_field(kind.value_type, {}), metadata={"description": about})
        case inspect.DictType():
            return f.anything(about)
        case inspect.AnyType():
            return fields.Raw(allow_none=True)
    raise TypeError(f"no field describes {kind}")


EVENTS: dict[str, type[Schema]] = {
    type_: Answer.from_dict(
        _fields_of(EventView) | {"type": f.choice([type_]), "data": f.nested(schema_of(kind))},
        name=f"{kind.__name__}Event",
    )
    for type_, kind in EVENT_TYPES.items()
}
