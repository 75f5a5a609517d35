"""Moments are whole milliseconds since 1970, written in RFC 3339 with three decimals."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache

from overtrick.aliases import Millis

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def format_time(moment: Millis) -> str:
    return f"{_second(moment // 1000)}.{moment % 1000:03d}Z"


@lru_cache(maxsize=256)
def _second(second: int) -> str:
    return (_EPOCH + timedelta(seconds=second)).strftime("%Y-%m-%dT%H:%M:%S")


def parse_time(text: str) -> Millis:
    return (datetime.fromisoformat(text) - _EPOCH) // _MILLISECOND
