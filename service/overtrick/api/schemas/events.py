"""Each type of event, with a named schema for its data."""

from marshmallow import Schema

from overtrick.api.schemas import fields as f
from overtrick.api.schemas import games
from overtrick.api.schemas.fields import Answer
from overtrick.record.chain import ACTORS


class Envelope(Answer):
    seq = f.integer()
    at = f.moment()
    actor = f.open_choice(ACTORS, "`seat` used a token and `platform` an API key.")
    hash = f.string()
    excused_ms = f.integer("Time given back to the seat to act after an outage.", optional=True)


class Deal(Answer):
    cards = f.many(f.cards(), optional=True)
    stock = f.cards(optional=True)


class Carried(Answer):
    dealer = f.integer()
    scores = games.by_side("Totals")
    bags = games.by_side("Bags")
    bots = f.many(f.string(null=True), "By seat.")


class GameCreatedData(Carried):
    revision = f.integer("Of the rules and the shuffle.")
    commitment = f.string()
    variant = f.string()
    rules = f.nested(games.Rules)
    scripted = f.boolean()
    deals = f.many(Deal, "The scripted deals; null unless the viewer sees all.", null=True)
    clock = f.nested(games.ClockSettings, null=True)
    bot_pace_ms = f.integer()


class HandDealtData(Carried):
    hand = f.integer()
    cards = f.many(f.cards(null=True), "By seat; null where hidden.")
    stock = f.cards("For two players; null where hidden.", null=True)
    withheld = f.many(f.boolean(), "By seat: dealt face down, for blind nil.")
    turn = f.integer()
    entropy = f.many(f.string(null=True), "By seat.")
    banks_ms = f.many(f.integer(), "By seat; null without a clock.", null=True)


class GameEndedData(games.Outcome):
    forfeited_seat = f.integer(null=True)


def _data(name: str, **fields: f.AnyField) -> type[Schema]:
    return Answer.from_dict(dict(fields), name=f"{name}Data")


def _of_seat(name: str, **fields: f.AnyField) -> type[Schema]:
    return _data(name, seat=f.integer(), **fields)


_DATA: dict[str, type[Schema]] = {
    "game_created": GameCreatedData,
    "entropy_added": _of_seat("EntropyAdded", sha256=f.string()),
    "game_started": _data("GameStarted"),
    "hand_dealt": HandDealtData,
    "card_drawn": _of_seat(
        "CardDrawn",
        keep=f.boolean(),
        card=f.card("The card taken; null where hidden.", null=True),
        discarded=f.card("Null where hidden, as it is even from a drawer who kept.", null=True),
    ),
    "cards_seen": _of_seat("CardsSeen", cards=f.cards("Null where hidden.", null=True)),
    "bid_made": _of_seat("BidMade", tricks=f.integer(), blind=f.boolean()),
    "cards_passed": type("CardsPassedData", (games.Passed,), {}),
    "card_played": _of_seat("CardPlayed", card=f.card()),
    "trick_won": _data("TrickWon", trick=f.integer(), winner=f.integer()),
    "hand_scored": type("HandScoredData", (games.HandScore,), {}),
    "controller_changed": _of_seat("ControllerChanged", bot=f.string(null=True)),
    "game_paused": _data("GamePaused"),
    "game_resumed": _data("GameResumed"),
    "game_ended": GameEndedData,
}
EVENTS: dict[str, type[Schema]] = {
    type_: Envelope.from_dict(
        {"type": f.choice([type_]), "data": f.nested(data)},
        name=data.__name__.replace("Data", "Event"),
    )
    for type_, data in _DATA.items()
}


class StoredEvent(Envelope):
    game = f.string()
    type = f.open_choice(list(EVENTS))
    version = f.integer()
    data = f.anything("As in `Event`, with nothing hidden.")
