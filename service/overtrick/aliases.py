"""Types that every layer shares."""

from typing import Any

Json = dict[str, Any]
Millis = int
"""A moment, in milliseconds since 1970, or a length of time."""
