"""Copying a game's state, far faster than `copy.deepcopy`."""

from typing import Self


class Copyable:
    """For a class whose attributes are frozen values, flat lists, or other `Copyable`s."""

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        for name, value in vars(self).items():
            if isinstance(value, (list, Copyable)):
                setattr(twin, name, value.copy())
        return twin
