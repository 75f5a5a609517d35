"""Answers for settling and auditing."""

from marshmallow import fields

from overtrick.api.schemas import fields as f
from overtrick.api.schemas import games
from overtrick.api.schemas.events import StoredEvent, schema_of
from overtrick.api.schemas.fields import Answer
from overtrick.audit.verdict import Checked
from overtrick.notation.history import Part
from overtrick.rules.events import GameEnded, ScoreAdjusted

GameEndedData = schema_of(GameEnded)


class SignedPlayer(Answer):
    from_seq = f.integer()
    commitment = f.string("HMAC-SHA256 of the id under its salt; null without an id.", null=True)


MoveCounts = Answer.from_dict(
    {actor: f.integer() for actor in ("seat", "platform", "bot", "timeout")}, name="MoveCounts"
)


class SignedSeat(Answer):
    players = f.many(SignedPlayer, "In turn.")
    moves = f.nested(MoveCounts, "By who made them.")


class Result(GameEndedData):  # type: ignore[valid-type,misc]
    game = f.string()
    tenant = f.string()
    commitment = f.string()
    scripted = f.boolean()
    ended_at = f.moment()
    seq = f.integer()
    hash = f.string()
    position = f.integer("In the ledger. Older results lack this and the next two.", optional=True)
    previous = f.string("The ledger's hash before this result.", optional=True)
    seats = f.many(SignedSeat, optional=True)
    jws = f.string("The other fields, signed with ES256; but not `players`, so it can be erased.")
    external_ref = f.string(null=True)
    players = f.many(f.string(null=True), "By seat, at the end.")


class ResultPage(Answer):
    results = f.many(Result)
    next = f.string("Pass it as `after`. On an empty page it stays where it was.")


class BundledPlayer(Answer):
    seat = f.integer()
    from_seq = f.integer()
    player = f.string("Null if there was none, or it was erased.", null=True)
    salt = f.string(null=True)


class Bundle(Answer):
    format = f.integer()
    game = f.string()
    secret = f.string()
    events = f.many(StoredEvent)
    jws = f.string()
    position = f.integer("In the tenant's ledger.")
    external_ref = f.string(null=True)
    players = f.many(BundledPlayer)
    cursor = f.string("In an export: pass it as `after` to go on from here.", optional=True)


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
    bids = f.many(f.integer(null=True), "By seat, or by side.")
    blind = f.many(f.boolean(), "For each bid.", optional=True)
    passes = f.many(f.cards(), "In order.", optional=True)
    leader = f.integer(optional=True)
    plays = f.cards("In the order played.")
    tricks_won = f.many(f.integer(), "By seat or side, for a sheet without plays.", optional=True)
    totals = f.many(f.integer(), "By side, after the hand.", optional=True)
    redeal = f.integer("The seat that called one.", optional=True)
    adjustments = f.many(schema_of(ScoreAdjusted), "They count before `totals`.", optional=True)
    time_called = f.boolean(optional=True)
    substituted = f.many(f.integer(), "Seats that another player took.", optional=True)
    players = f.many(f.string(null=True), "At the deal, if not the history's.", optional=True)
    automated = f.many(f.integer(), "Seats for which a bot or a timeout moved.", optional=True)


class HistoryResult(games.Outcome):
    forfeited_seat = f.integer(optional=True)


class History(Answer):
    variant = f.string(optional=True)
    rules = f.anything("Options, as in `Rules`.", optional=True)
    scores = f.many(f.integer(), optional=True)
    bags = f.many(f.integer(), optional=True)
    sets = f.many(f.integer(), optional=True)
    players = f.many(f.string(null=True), "By seat, at the end.", optional=True)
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
    play = f.nested(games.Play, "That event, if it is a play.", null=True)


class AuditedHand(Answer):
    hand = f.integer()
    dealer = f.integer()
    cards = f.many(f.many(f.card()), "By seat, as read or as worked out from the plays.")
    held = f.many(f.many(f.card()), "By seat, when play began.")
    bids = f.many(f.integer(null=True))
    blind = f.many(f.boolean())
    tricks = f.many(f.integer(), "How many won: by seat, or as a sheet gives them.")
    thrown_in = f.boolean()
    adjustments = f.many(schema_of(ScoreAdjusted))
    played = f.many(games.Trick)
    points = f.many(f.integer(), "By side; null if the hand is unfinished or unchecked.", null=True)
    sides = f.many(games.SideScore, null=True)


class Unchecked(Answer):
    part = f.open_choice(Part)
    why = f.string()


class Verdict(Answer):
    valid = f.boolean("Nothing was found, in what was checked.")
    checked = f.open_choice(Checked, "The kind of record.")
    unchecked = f.many(Unchecked)
    players = f.many(f.string(null=True), "By seat, for a valid bundle.", null=True)
    findings = f.many(Finding)
    notes = f.many(f.string())
    variant = f.string(null=True)
    rules = f.anything("The options that it was judged by, where they differ from the defaults.")
    sides = f.many(f.many(f.integer()), "The seats of each side.")
    hands = f.many(AuditedHand)
    totals = f.many(f.integer(), "By side; empty if the score cannot be known.")
    bags = games.by_side("Bags")
    result = f.nested(GameEndedData, null=True)


class Choice(Answer):
    card = f.card(optional=True)
    tricks = f.integer("A bid.", optional=True)
    blind = f.boolean(optional=True)
    look = f.boolean("In place of a blind bid.", optional=True)


class AnalysedMove(Answer):
    seq = f.integer("Null for a history.", null=True)
    seat = f.integer()
    trick = f.integer("Null for a bid.", null=True)
    move = f.nested(Choice)
    expected = fields.Float(required=True)
    best = f.nested(Choice, "The best of the other choices.")
    best_expected = fields.Float(required=True)
    cost = fields.Float(required=True, metadata={"description": "0 if nothing looks better."})


class Analysis(Answer):
    hand = f.integer()
    note = f.string("What the figures mean.")
    skipped = f.string("Why there are no moves, if the hand cannot be analysed.", null=True)
    moves = f.many(AnalysedMove, "Each bid and play that was a choice.")
