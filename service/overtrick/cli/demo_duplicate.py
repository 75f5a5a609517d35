"""A small duplicate event of bots, from announcing it to checking it as a player would."""

import json
import secrets
import tempfile
from pathlib import Path

import click

from overtrick.cli.verify import verify
from overtrick.client import Client

_BOARDS = 8
_BOTS = {1: "beginner", 2: "standard", 3: "standard", 4: "beginner", 5: "standard", 6: "standard"}
_ROUNDS = ([(1, 2), (3, 4), (5, 6)], [(1, 4), (3, 6), (5, 2)])


def play_event(platform: Client, variant: str) -> None:
    """It exits as `verify` does."""
    source = "16 random hexadecimal digits, which this demo draws once the set exists"
    deal_set = platform.create_deal_set(boards=_BOARDS, variant=variant, entropy_source=source)
    click.echo(f"Announced the commitment {deal_set['commitment']}.")
    platform.add_deal_set_entropy(deal_set["id"], secrets.token_hex(8))
    seats = deal_set["rules"]["players"]
    boards = _BOARDS // len(_ROUNDS)
    for number, tables in enumerate(_ROUNDS):
        first = 1 + number * boards
        click.echo(f"Round {number + 1}: playing boards {first} to {first + boards - 1} ...")
        games = []
        for pair in tables:
            # Where each plays alone, the other seats are only there to be compared with.
            entries = [*pair, *[None] * (0 if deal_set["rules"]["partnerships"] else seats - 2)]
            place = {"id": deal_set["id"], "entries": entries, "first_board": first}
            sitters = [_sitter(entries[seat % len(entries)], seat) for seat in range(seats)]
            games.append(platform.create_game(deal_set=place | {"boards": boards}, seats=sitters))
        for game in games:
            for _ in platform.views(game["id"]):
                pass
    closed = platform.close_deal_set(deal_set["id"])
    click.echo("Closed the set. Verifying its export, offline ...\n")
    _verify(platform, json.dumps(closed), closed["id"], deal_set["commitment"])


def _sitter(entry: int | None, seat: int) -> dict[str, str]:
    if entry is None:
        return {"bot": "standard"}
    return {"bot": _BOTS[entry], "player": f"{_BOTS[entry]}-{entry}{'ab'[seat // 2]}"}


def _verify(platform: Client, closed: str, set_id: str, commitment: str) -> None:
    export = "".join(f"{json.dumps(bundle)}\n" for bundle in platform.export(deal_set=set_id))
    keys = json.dumps(platform.request("GET", "/.well-known/jwks.json"))
    with tempfile.TemporaryDirectory(prefix="overtrick-demo-") as folder:
        paths = [Path(folder, name) for name in ("games.jsonl", "keys.json", "set.json")]
        for path, text in zip(paths, (export, keys, closed), strict=True):
            path.write_text(text)
        games, jwks, deal_set = map(str, paths)
        verify([games, "--keys", jwks, "--deal-set", deal_set, "--commitment", commitment])
