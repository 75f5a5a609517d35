"""Events to and from the `data` that is stored."""

import msgspec

from overtrick.aliases import Json
from overtrick.rules.events import EVENT_TYPES, Event
from overtrick.rules.variants import NewerFormat

MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError, IndexError)
"""What decoding and folding raise on data that no release wrote."""
_ENVELOPE = {"game", "seq", "type", "version", "at", "actor", "data", "hash", "excused_ms"}


def encode(value: msgspec.Struct) -> Json:
    data: Json = msgspec.to_builtins(value)
    return data


def _current_data(stored: Json) -> Json:
    """A stored event's data, in its type's current version."""
    type_ = stored["type"]
    version = stored["version"]
    data = stored["data"]
    if type(type_) is not str or type(version) is not int:
        raise TypeError("an event's type is text, and its version a number")
    kind = EVENT_TYPES.get(type_)
    if kind is None:
        raise NewerFormat(f"event {stored['seq']} is of the type {type_[:40]!a}")
    if version > kind.version or not stored.keys() <= _ENVELOPE:
        raise NewerFormat(f"event {stored['seq']} is a later version of {type_}")
    for earlier in range(version, kind.version):
        data = kind.upcast(earlier, data)
    current: Json = data
    return current


def decode(stored: Json) -> Event:
    data = _current_data(stored)
    try:
        return msgspec.convert(data, EVENT_TYPES[stored["type"]])
    except msgspec.ValidationError as error:
        # msgspec has one exception for every kind of mismatch.
        if str(error).startswith(("Object contains unknown field", "Invalid enum value")):
            raise NewerFormat(f"event {stored['seq']} has a new field or value") from None
        raise ValueError(f"event {stored['seq']} does not fit its type") from None
