"""Each type of event, described from its declaration in `rules.events`."""

from functools import cache

from marshmallow import Schema
from msgspec import Struct, inspect

from overtrick.api.schemas import fields as f
from overtrick.api.schemas.fields import Answer
from overtrick.eventlog.log import Actor
from overtrick.rules.cards import CARD_PATTERN
from overtrick.rules.events import EVENT_TYPES, Event

Rules = Answer.from_dict(f.option_fields(in_request=False), name="Rules")


@cache
def schema_of(kind: type[Struct], name: str = "") -> type[Schema]:
    described = inspect.type_info(kind)
    assert isinstance(described, inspect.StructType)
    fields = {each.name: _field(each.type) for each in described.fields}
    for each in described.fields:
        fields[each.name].required = each.required
    return Answer.from_dict(fields, name=name or kind.__name__ + "Data" * issubclass(kind, Event))


def _field(kind: inspect.Type, about: str = "", null: bool = False) -> f.Field:
    match kind:
        case inspect.Metadata():
            about = (kind.extra_json_schema or {}).get("description", "")
            return _field(kind.type, about, null or "hidden" in (kind.extra or {}))
        case inspect.UnionType(types=(value, inspect.NoneType())):
            return _field(value, about, null=True)
        case inspect.IntType():
            return f.integer(about, null=null)
        case inspect.BoolType():
            return f.boolean(about)
        case inspect.StrType(pattern=pattern):
            return (
                f.card(about, null=null) if pattern == CARD_PATTERN else f.string(about, null=null)
            )
        case inspect.EnumType(cls=choices):
            return f.open_choice([each.value for each in choices], about, null=null)
        case inspect.VarTupleType():
            return f.many(_field(kind.item_type), about, null=null)
        case inspect.StructType():
            return f.nested(schema_of(kind.cls), about, null=null)
        case inspect.DictType():
            return f.nested(Rules, about)
    raise TypeError(f"no field describes {kind}")


class Envelope(Answer):
    seq = f.integer()
    at = f.moment()
    actor = f.open_choice(Actor, "`seat` used a token and `platform` an API key.")
    hash = f.string()
    excused_ms = f.integer("Time given back to the seat to act after an outage.", optional=True)


EVENTS: dict[str, type[Schema]] = {
    type_: Envelope.from_dict(
        {"type": f.choice([type_]), "data": f.nested(schema_of(kind))}, name=f"{kind.__name__}Event"
    )
    for type_, kind in EVENT_TYPES.items()
}


class StoredEvent(Envelope):
    game = f.string()
    type = f.open_choice(EVENTS)
    version = f.integer()
    data = f.anything("As in `Event`, with nothing hidden.")
