"""Answers for settling and auditing."""

from overtrick.api.schemas import fields as f
from overtrick.api.schemas import games
from overtrick.api.schemas.events import StoredEvent, schema_of
from overtrick.api.schemas.fields import Answer
from overtrick.rules.events import GameEnded

GameEndedData = schema_of(GameEnded)


class Result(GameEndedData):  # type: ignore[valid-type,misc]
    game = f.string()
    tenant = f.string()
    commitment = f.string()
    scripted = f.boolean()
    ended_at = f.moment()
    seq = f.integer()
    hash = f.string()
    jws = f.string("All the other fields but `external_ref` and `players`, signed with ES256.")
    external_ref = f.string(null=True)
    players = f.many(f.string(null=True), "By seat.")


class ResultPage(Answer):
    results = f.many(Result)
    next = f.string("Pass it as `after`. On an empty page it stays where it was.")


class Bundle(Answer):
    format = f.integer()
    game = f.string()
    secret = f.string()
    events = f.many(StoredEvent)
    jws = f.string()


class KeySet(Answer):
    keys = f.many(
        f.anything("A public JWK."), "The current key first, then any next or retired ones."
    )


class RefusedCommand(Answer):
    at = f.moment()
    seq = f.integer("The game's last event at the time.")
    seat = f.integer(null=True)
    actor = f.string()
    code = f.string()
    detail = f.string()
    command = f.anything("Its `type` and fields.")


class Refusals(Answer):
    refusals = f.many(RefusedCommand)


class HistoryHand(Answer):
    dealer = f.integer()
    cards = f.many(f.cards(), "By seat, before any passing.", optional=True)
    stock = f.cards(optional=True)
    draws = f.many(f.boolean(), "In order: true for keep.", optional=True)
    bids = f.many(f.integer(null=True), "By seat.")
    blind = f.many(f.boolean(), "By seat.", optional=True)
    passes = f.many(f.cards(), "In order.", optional=True)
    leader = f.integer(optional=True)
    plays = f.cards("In the order played.")
    tricks_won = f.many(f.integer(), "By seat, for a score sheet without plays.", optional=True)
    totals = f.many(f.integer(), "By side, after the hand.", optional=True)


class HistoryResult(games.Outcome):
    forfeited_seat = f.integer(optional=True)


class History(Answer):
    variant = f.string(optional=True)
    rules = f.anything("Options, as in `Rules`.", optional=True)
    scores = f.many(f.integer(), optional=True)
    bags = f.many(f.integer(), optional=True)
    first_hand = f.integer(optional=True)
    hands = f.many(HistoryHand)
    result = f.nested(HistoryResult, optional=True)


class Finding(Answer):
    code = f.string("A refusal's code, or one such as `wrong-score`. Later releases may add more.")
    detail = f.string()
    hand = f.integer(null=True)
    trick = f.integer(null=True)
    seat = f.integer(null=True)
    seq = f.integer("For a bundle, the first bad event.", null=True)


class AuditedHand(Answer):
    hand = f.integer()
    dealer = f.integer()
    cards = f.many(f.many(f.card()), "By seat, as read or as worked out from the plays.")
    held = f.many(f.many(f.card()), "By seat, when play began.")
    bids = f.many(f.integer(null=True))
    blind = f.many(f.boolean())
    tricks = f.many(f.integer(), "By seat: how many won.")
    played = f.many(games.Trick)
    points = f.many(f.integer(), "By side; null if the hand is unfinished.", null=True)
    sides = f.many(games.SideScore, null=True)


class Verdict(Answer):
    valid = f.boolean()
    findings = f.many(Finding)
    notes = f.many(f.string())
    variant = f.string(null=True)
    sides = f.many(f.many(f.integer()), "The seats of each side.")
    hands = f.many(AuditedHand)
    totals = games.by_side("Totals")
    bags = games.by_side("Bags")
    result = f.nested(GameEndedData, null=True)
