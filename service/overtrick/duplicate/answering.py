"""A server's answers, from JSON to JSON. They are made in a process of their own."""

import msgspec

from overtrick.duplicate.standings import board_view, standings
from overtrick.duplicate.tables import Table


def standings_of(tables: str, left_out: list[str], min_boards: int) -> bytes:
    return msgspec.json.encode(standings(_decoded(tables), set(left_out), min_boards))


def board_of(tables: str, left_out: list[str], board: int) -> bytes:
    return msgspec.json.encode(board_view(board, _decoded(tables), set(left_out)))


def _decoded(tables: str) -> list[Table]:
    return msgspec.json.decode(tables, type=list[Table])
