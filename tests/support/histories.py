"""Reading and auditing histories from bytes, as the command line and the API do."""

import io
import json

from overtrick.audit.bundle import Trust
from overtrick.audit.pieces import audit_piece
from overtrick.notation.export import history_of
from overtrick.notation.history import Unreadable
from overtrick.notation.json_writer import to_json
from overtrick.notation.reading import read_piece, read_pieces
from overtrick.notation.supplied import read_supplied
from tests.support.games import as_json


def _pieces(content):
    if isinstance(content, dict | list):
        content = json.dumps(content)
    return read_pieces(io.BytesIO(content.encode() if isinstance(content, str) else content))


def read_all(content):
    return [read_piece(piece) for piece in _pieces(content)]


def outcomes(content, variant=None, *rules):
    return [
        audit_piece(piece, Trust(None), read_supplied(variant, rules)) for piece in _pieces(content)
    ]


def verdict(content, *supplied):
    (outcome,) = outcomes(content, *supplied)
    assert not isinstance(outcome, Unreadable), outcome
    return as_json(outcome.to_json())


def findings(content):
    return [(f["code"], f["hand"], f["trick"], f["seat"]) for f in verdict(content)["findings"]]


def exported(table):
    return as_json(to_json(history_of(as_json(table.events))))
