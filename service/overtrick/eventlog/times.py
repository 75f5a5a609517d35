"""Moments are whole milliseconds since 1970, written in RFC 3339 with three decimals."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache

from overtrick.aliases import Millis

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


@lru_cache(maxsize=4096)
def format_time(moment: Millis) -> str:
    return (_EPOCH + moment * _MILLISECOND).isoformat(timespec="milliseconds")[:-6] + "Z"


def parse_time(text: str) -> Millis:
    return (datetime.fromisoformat(text) - _EPOCH) // _MILLISECOND
