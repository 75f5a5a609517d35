"""Referees a stored log again from its secret, trusting nothing in it.

Each move is judged and written anew; what comes out must be what was stored.
"""

import re
from typing import Any

from overtrick.audit.verdict import Finding
from overtrick.notation.history import quote
from overtrick.record import chain, codec
from overtrick.record.clock import ON_TIMEOUT, ClockSettings
from overtrick.record.codec import Charter, Json, NewerFormat
from overtrick.record.log import Log
from overtrick.record.times import format_time, parse_time
from overtrick.rules import commands, events
from overtrick.rules.cards import BIT
from overtrick.rules.ending import CALLED_OFF
from overtrick.rules.judging import judge
from overtrick.rules.legality import Refusal
from overtrick.rules.setup import set_up
from overtrick.rules.variants import InvalidSetup

_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError, IndexError)
_PEOPLE = ("seat", "platform")
_WRONG = {
    events.HandDealt: ("wrong-deal", "deal"),
    events.TrickWon: ("wrong-trick", "trick's winner"),
    events.HandScored: ("wrong-score", "score"),
    events.GameEnded: ("wrong-result", "result"),
}


class BadEvent(Exception):
    def __init__(self, code: str, detail: str, seat: int | None = None) -> None:
        self.code, self.detail, self.seat = code, detail, seat


class Replay:
    def __init__(self, game_id: str, secret: bytes) -> None:
        self.game_id, self.secret = game_id, secret
        self.log: Log | None = None

    def take(self, stored: Any) -> Finding | None:
        """Checks the next event. After a finding, the replay cannot go on."""
        log = self.log
        seq, hand = (log.seq + 1, log.game.hand) if log else (1, None)
        number = hand.number if hand else None
        trick = len(hand.winners) + 1 if hand and hand.phase == "playing" else None
        if log and log.game.scored and isinstance(log.owed(), events.HandDealt):
            number = (number or 0) + 1
        if hand and hand.played_out:
            trick = None
        try:
            self._check_link(seq, stored)
            self._referee(stored)
        except BadEvent as bad:
            return Finding(bad.code, bad.detail, number, trick, bad.seat, seq)
        except _MALFORMED:
            detail = "It lacks a field, or has one of the wrong kind."
            return Finding("malformed-event", detail, number, trick, None, seq)
        return None

    def _check_link(self, seq: int, stored: Json) -> None:
        if stored["seq"] != seq:
            detail = f"It is missing or out of order: event {quote(stored['seq'])} stands here."
            raise BadEvent("broken-sequence", detail)
        if seq == 1 and stored["data"]["commitment"] != chain.commitment(self.secret):
            detail = "The secret is not the one that the game committed to."
            raise BadEvent("wrong-commitment", detail)
        unhashed = {key: value for key, value in stored.items() if key != "hash"}
        previous = self.log.hash if self.log else chain.GENESIS
        if stored["hash"] != chain.link(self.secret, previous, unhashed).hex():
            raise BadEvent("broken-chain", "It was changed: its hash does not fit its content.")
        if stored["game"] != self.game_id:
            raise BadEvent("wrong-event", "It belongs to another game.")
        if type(stored["version"]) is int and stored["version"] > codec.VERSION:
            raise NewerFormat(f"event {seq} has a version unknown to this release")

    def _referee(self, stored: Json) -> None:
        at = parse_time(stored["at"])
        if format_time(at) != stored["at"] or (self.log and at < self.log.at):
            raise BadEvent("wrong-time", "Its time is malformed, or before the last event's.")
        if self.log is None:
            self.log = Log(self.game_id, self.secret, _charter(stored))
            _compare(stored, self.log.write_first(at), "wrong-event", "set-up")
            return
        log, excused = self.log, 0
        event, actor = log.owed(), "referee"
        if event is None:
            command, actor = _command(log, stored), stored["actor"]
            excused = _whole(stored.get("excused_ms", 0), 2**52)
            seat = getattr(command, "seat", None)
            outcome = judge(log.game, command)
            if isinstance(outcome, Refusal):
                move = f"Seat {seat}'s move" if seat is not None else "This"
                move += f", {command.card}," if isinstance(command, commands.Play) else ""
                raise BadEvent(outcome.code, f"{move} is illegal. {outcome.detail}", seat)
            _check_actor(log, command, actor, at - excused)
            event = outcome
        code, what = _WRONG.get(type(event), ("wrong-event", "event"))
        _compare(stored, log.write(event, actor, at, excused), code, what)


def _compare(stored: Json, expected: Json, code: str, what: str) -> None:
    if stored["hash"] == expected["hash"]:
        return
    if stored["type"] != expected["type"]:
        detail = f"The rules call for {expected['type']} here, not {quote(stored['type'])}."
        raise BadEvent(code, detail)
    where, found, wanted = _difference("event", {**stored, "hash": 0}, {**expected, "hash": 0})
    if code == "wrong-deal" and re.match(r"event\.data\.(cards|stock)", where):
        detail = "The deck was stacked: these are not the cards that were committed to."
        raise BadEvent(code, detail)
    where = where.removeprefix("event.").removeprefix("data.")
    raise BadEvent(code, f"The {what} is wrong: {where} is {quote(found)}, not {quote(wanted)}.")


def _difference(where: str, found: Any, wanted: Any) -> tuple[str, Any, Any]:
    pairs: list[tuple[str, Any, Any]] = []
    if isinstance(wanted, dict) and isinstance(found, dict):
        pairs = [(f"{where}.{key}", found.get(key), value) for key, value in wanted.items()]
        pairs += [(f"{where}.{quote(key)}", found[key], None) for key in found.keys() - wanted]
    elif isinstance(wanted, list | tuple) and isinstance(found, list):
        both = enumerate(zip(found, wanted, strict=False))
        pairs = [(f"{where}[{n}]", one, other) for n, (one, other) in both]
    for inner, one, other in pairs:
        if chain.canonical(one) != chain.canonical(other):
            return _difference(inner, one, other)
    return where, found, wanted


def _whole(value: Any, below: int) -> int:
    if type(value) is not int or not 0 <= value < below:
        raise ValueError
    return value


def _card(value: Any) -> str:
    if value not in BIT:
        raise ValueError
    return str(value)


def _bot(value: Any) -> str | None:
    if value is not None and not isinstance(value, str):
        raise ValueError
    return value


def _charter(stored: Json) -> Charter:
    data = stored["data"]
    if type(data["revision"]) is int and data["revision"] > codec.REVISION:
        raise NewerFormat("the game uses a revision of the rules unknown to this release")
    deals = [
        {"stock": [_card(card) for card in deal["stock"]]}
        if "stock" in deal
        else {"cards": [[_card(card) for card in cards] for cards in deal["cards"]]}
        for deal in data["deals"]
    ]
    try:
        setup = set_up(
            data["variant"], data["rules"], data["dealer"], data["scores"], data["bags"], deals
        )
    except InvalidSetup as error:
        raise BadEvent("wrong-event", f"No game can be set up like this. {error}") from None
    clock = None
    if data["clock"] is not None:
        turn, bank = (_whole(data["clock"][key], 10**9) for key in ("turn_seconds", "bank_seconds"))
        clock = ClockSettings(turn, bank, ON_TIMEOUT[ON_TIMEOUT.index(data["clock"]["on_timeout"])])
    bots = tuple(_bot(data["bots"][seat]) for seat in range(setup.rules.players))
    return Charter(setup, bots, clock, _whole(data["bot_pace_ms"], 10**9))


def _command(log: Log, stored: Json) -> commands.Command:
    """What somebody must have asked for, if this event is genuine."""
    data, seats = stored["data"], log.game.rules.players
    seat = _whole(data["seat"], seats) if "seat" in data else None
    match stored["type"], seat:
        case "card_played", int(seat):
            return commands.Play(seat, _card(data["card"]))
        case "bid_made", int(seat):
            return commands.Bid(seat, _whole(data["tricks"], 10**9), data["blind"] is True)
        case "card_drawn", int(seat):
            return commands.Draw(seat, data["keep"] is True)
        case "cards_seen", int(seat):
            return commands.Look(seat)
        case "cards_passed", int(seat):
            return commands.Pass(seat, tuple(map(_card, data["cards"])))
        case "entropy_added", int(seat) if re.fullmatch("[0-9a-f]{64}", data["sha256"]):
            return commands.AddEntropy(seat, data["sha256"])
        case "controller_changed", int(seat):
            return commands.ChangeController(seat, _bot(data["bot"]))
        case "game_started", _:
            return commands.Start()
        case "game_paused", _:
            return commands.Pause()
        case "game_resumed", _:
            return commands.Resume()
        case "game_ended", _ if data["reason"] == "forfeit":
            return commands.Forfeit(_whole(data["forfeited_seat"], seats))
        case "game_ended", _ if data["reason"] in CALLED_OFF:
            return commands.CallOff(data["reason"])
        case "game_ended", _:
            raise BadEvent("wrong-result", "The game is ended here, but play should go on.")
    raise BadEvent("wrong-event", f"Nothing in the game calls for {quote(stored['type'])} here.")


def _check_actor(log: Log, command: commands.Command, actor: Any, at: int) -> None:
    """`at` is the event's time, less any outage that it excuses."""
    seat = getattr(command, "seat", None)
    if isinstance(command, commands.CallOff) and command.reason == "expired":
        allowed = actor == "referee"
    elif seat is None:
        allowed = actor == "platform"
    elif actor == "bot":
        allowed = isinstance(command, commands.Move) and log.game.bots[seat] is not None
    elif actor == "timeout":
        clock = log.clock
        if clock is None or clock.deadline is None or at < clock.deadline:
            raise BadEvent("wrong-time", f"Seat {seat} was timed out with time left.", seat)
        kinds: Json = {"autoplay": commands.Move, "bot": commands.ChangeController}
        allowed = seat == log.game.to_act and isinstance(
            command, kinds.get(clock.settings.on_timeout, commands.Forfeit)
        )
    else:
        allowed = actor in _PEOPLE
    if not allowed:
        raise BadEvent("wrong-actor", f"Its actor, {quote(actor)}, could not have done this.", seat)
