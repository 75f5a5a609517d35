"""Pieces that many statements share."""

import msgspec

SERVICE_NOW = "(now() + coalesce((SELECT clock_offset FROM heartbeat), '0'))"
"""For what need not be exact. Anything that decides a turn is given the process's `now`."""


def rfc3339(column: str) -> str:
    return f"""to_char({column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')"""


def millis(moment: str) -> str:
    return f"floor(extract(epoch FROM {moment}) * 1000)::bigint"


def moment(in_millis: str) -> str:
    return f"to_timestamp({in_millis}::bigint / 1000.0)"


NOW = moment("%(now)s")


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
