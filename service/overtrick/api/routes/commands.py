"""Commands: a seat's moves, and the running of a table."""

import hashlib
from collections.abc import Callable

from marshmallow import Schema

from overtrick.api.operations import Call, Handler, Json, operation
from overtrick.api.schemas import games, requests
from overtrick.rules import commands
from overtrick.tables.commanding import Order, submit


def _command(
    name: str, body: type[Schema], example: Json, method: str = "POST"
) -> Callable[[Handler], Handler]:
    return operation(
        method,
        f"/v1/games/{{id}}/{name}",
        games.CommandAnswer,
        body=body,
        example=example,
        idempotent=True,
        appends=True,
        conflicts=True,
    )


def _submit(call: Call, build: Callable[..., commands.Command], *args: object) -> Json:
    seat = call.path.get("seat", call.body.get("seat"))
    order = Order(build, args, seat, call.body.get("turn"), call.key)
    return submit(call.service, call.caller, call.path["id"], order)


@_command("bids", requests.BidCommand, {"tricks": 4, "turn": 0})
def bid(call: Call) -> Json:
    """Bid.

    Nil is a bid of 0, and blind nil adds `"blind": true`.
    """
    return _submit(call, commands.Bid, call.body["tricks"], call.body.get("blind", False))


@_command("plays", requests.PlayCommand, {"card": "QS", "turn": 41})
def play(call: Call) -> Json:
    """Play a card."""
    return _submit(call, commands.Play, call.body["card"])


@_command("draws", requests.DrawCommand, {"keep": True})
def draw(call: Call) -> Json:
    """Keep or discard the top card of the stock, which is `you.drawn`."""
    return _submit(call, commands.Draw, call.body["keep"])


@_command("looks", requests.SeatCommand, {})
def look(call: Call) -> Json:
    """Look at withheld cards, giving up blind nil.

    A seat may look at any time in the bidding, in turn or not.
    """
    return _submit(call, commands.Look)


@_command("passes", requests.PassCommand, {"cards": ["AS", "KS"]})
def pass_cards(call: Call) -> Json:
    """Pass cards to the partner, after a nil bid."""
    return _submit(call, commands.Pass, tuple(call.body["cards"]))


@_command("entropy", requests.EntropyCommand, {"value": "c0ffee-7f3a9d"})
def add_entropy(call: Call) -> Json:
    """Add a seat's entropy to the shuffle.

    Once a seat, before `start`. Save the game's `commitment` first.
    """
    return _submit(
        call, commands.AddEntropy, hashlib.sha256(call.body["value"].encode()).hexdigest()
    )


@_command("start", requests.TableCommand, {})
def start_game(call: Call) -> Json:
    """Start a game that was created with `"start": false`.

    Needs the scope `games`.
    """
    return _submit(call, commands.Start)


@_command("pause", requests.TableCommand, {})
def pause_game(call: Call) -> Json:
    """Pause a game and its clock.

    Needs the scope `games`.
    """
    return _submit(call, commands.Pause)


@_command("resume", requests.TableCommand, {})
def resume_game(call: Call) -> Json:
    """Resume a paused game.

    Needs the scope `games`.
    """
    return _submit(call, commands.Resume)


@_command("void", requests.TableCommand, {})
def void_game(call: Call) -> Json:
    """End a game with no winner.

    Needs the scope `games`.
    """
    return _submit(call, commands.CallOff, "void")


@_command("forfeit", requests.SeatCommand, {"seat": 1})
def forfeit_game(call: Call) -> Json:
    """Forfeit for a seat.

    The highest of the other sides wins. Needs the seat's token, or the scope `games` or `play`.
    """
    return _submit(call, commands.Forfeit)


@_command("seats/{seat}/controller", requests.ControllerCommand, {"bot": "standard"}, "PUT")
def set_controller(call: Call) -> Json:
    """Give a seat to a bot, or take it back.

    Needs the seat's token, or the scope `games` or `play`. If nothing changes, `events` is empty.
    """
    return _submit(call, commands.ChangeController, call.body["bot"])
