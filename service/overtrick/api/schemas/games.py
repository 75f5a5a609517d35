"""Answers about a game and its projections."""

from marshmallow import Schema

from overtrick.api.schemas import fields as f
from overtrick.api.schemas.events import Rules, schema_of
from overtrick.api.schemas.fields import Answer
from overtrick.rules import events, scoring
from overtrick.rules.commands import Reason
from overtrick.rules.game import Status
from overtrick.rules.turns import Phase
from overtrick.rules.variants import VARIANTS

SideScore = schema_of(scoring.SideScore)
Play = schema_of(events.CardPlayed, "Play")
Passed = schema_of(events.CardsPassed, "Passed")
HandScore = schema_of(events.HandScored, "HandScore")


def by_side(about: str) -> f.Field:
    return f.many(f.integer(), f"{about}, by side.")


def next_cursor() -> f.Field:
    return f.string("Pass it as `after` for the next page; null on the last.", null=True)


class Clock(schema_of(events.ClockSettings)):  # type: ignore[misc]
    banks_ms = f.many(f.integer(), "By seat, the bank left as of the last event.")
    timeouts = f.many(f.integer(), "By seat, under `max_timeouts`.", optional=True)


class Seat(Answer):
    seat = f.integer()
    side = f.integer()
    player = f.string(null=True)
    bot = f.string(null=True)
    bid = f.integer(null=True)
    hint = f.boolean("Its bid is only a hint, since its partner makes the side's contract.")
    blind = f.boolean()
    withheld = f.boolean("The seat has not yet seen its cards, and may bid blind.")
    tricks = f.integer("Won in this hand.")
    cards_left = f.integer()
    cards = f.cards("Null unless the viewer may see them.", null=True)


class Side(Answer):
    side = f.integer()
    seats = f.many(f.integer())
    score = f.integer()
    bags = f.integer()
    contract = f.integer("Null until all its seats have bid.", null=True)
    sets = f.integer("Null unless the game has `max_sets`.", null=True)


class Trick(Answer):
    trick = f.integer("From 1.")
    leader = f.integer()
    plays = f.many(Play)
    winner = f.integer("Null while the trick is open.", null=True)


Legal = Answer.from_dict(
    {
        "bids": f.many(f.integer()),
        "cards": f.cards(),
        "draw": f.boolean(),
        "look": f.boolean(),
        "blind_nil": f.boolean(),
        "pass": f.integer("How many cards the seat must pass now, or 0."),
        "blind_bids": f.many(f.integer(), "Other than nil."),
        "claim": f.boolean(),
        "redeal": f.boolean(),
    },
    name="Legal",
)


class You(Answer):
    seat = f.integer()
    drawn = f.card("The stock card that the seat is deciding on.", null=True)
    legal = f.nested(Legal)


class Outcome(Answer):
    reason = f.open_choice(Reason)
    winners = f.many(f.integer(), "Sides. Empty if the game was voided or expired.")
    scores = by_side("Totals")


class Game(Answer):
    id = f.string()
    external_ref = f.string(null=True)
    status = f.choice(Status)
    variant = f.open_choice(VARIANTS)
    rules = f.nested(Rules)
    scripted = f.boolean()
    commitment = f.string("SHA-256 of the game's secret, in hex.")
    seq = f.integer("The last event.")
    hash = f.string("The last event's hash, in hex.")
    created_at = f.moment()
    updated_at = f.moment("The last event's time.")
    turn = f.integer("Draws, bids, passes, plays, claims and redeals so far.")
    hand = f.integer("From 1; null before the first deal.", null=True)
    dealer = f.integer()
    phase = f.open_choice(Phase, null=True)
    to_act = f.integer(null=True)
    deadline = f.moment("When the seat to act runs out of time, bank included.", null=True)
    clock = f.nested(Clock, null=True)
    seats_may = f.nested(schema_of(events.SeatsMay))
    time_called = f.boolean()
    spades_broken = f.boolean()
    seats = f.many(Seat)
    sides = f.many(Side)
    trick = f.many(Play, "The open trick.")
    last_trick = f.nested(Trick, null=True)
    you = f.nested(You, "Null unless the viewer is a seat.", null=True)
    result = f.nested(Outcome, null=True)


class GamePage(Answer):
    games = f.many(Game)
    unreadable = f.many(
        f.string(), "Ids of games left out, as damaged or from a later release.", optional=True
    )
    next = next_cursor()


class HandScoreAnswer(Answer):
    sides = f.many(SideScore)


def _on_the_sheet(kind: type[events.Event], name: str) -> type[Schema]:
    return schema_of(kind).from_dict({"hand": f.integer(), "seq": f.integer()}, name=name)


class Scores(Answer):
    hands = f.many(HandScore, "Those that were scored.")
    thrown_in = f.many(_on_the_sheet(events.HandThrownIn, "ThrownIn"))
    adjustments = f.many(
        _on_the_sheet(events.ScoreAdjusted, "Adjustment"), "Included in the totals."
    )
    substitutions = f.many(_on_the_sheet(events.PlayerChanged, "Substitution"))
    time_called = f.nested(_on_the_sheet(events.TimeCalled, "TimeCall"), null=True)
    totals = by_side("Totals")
    bags = by_side("Bags")


class Hand(Answer):
    hand = f.integer()
    dealer = f.integer()
    cards = f.many(f.cards(null=True), "By seat, as dealt or drawn; null where hidden.")
    bids = f.many(f.integer(null=True), "By seat.")
    blind = f.many(f.boolean(), "By seat.")
    passes = f.many(Passed)
    tricks = f.many(f.integer(), "By seat: how many won.")
    score = f.nested(HandScore, null=True)
    thrown_in = f.boolean()
    redeal = f.integer("The seat that had the hand thrown in.", null=True)
    claim = f.integer("The seat that claimed the last tricks.", null=True)


class Hands(Answer):
    hands = f.many(Hand)


class Tricks(Answer):
    tricks = f.many(Trick)


class CommandAnswer(Answer):
    events = f.many(f.Ref("Event"), "Those just appended.")
    game = f.nested(Game)


class EventPage(Answer):
    events = f.many(f.Ref("Event"))
    more = f.boolean()
    game = f.nested(Game, "With `view`: as of the page's last event.", optional=True)
