"""Whether the search can run here. This imports none of it."""

from functools import cache
from importlib.util import find_spec


@cache
def why_no_search() -> str | None:
    if find_spec("numba") is None:
        return "the search needs Numba, which is not installed"
    return None
