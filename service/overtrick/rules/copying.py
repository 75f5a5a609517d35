"""Copying a game's state, far faster than `copy.deepcopy`."""

from typing import Self

_COPIED: set[type] = {list}


class Copyable:
    """For a class whose attributes are frozen values, flat lists, or other `Copyable`s."""

    def __init_subclass__(cls) -> None:
        _COPIED.add(cls)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = {
            name: value.copy() if type(value) in _COPIED else value
            for name, value in self.__dict__.items()
        }
        return twin
