"""One small game, always the same, from which the API reference takes its examples."""

from overtrick.aliases import Json
from overtrick.app.creation import first_events
from overtrick.audit.history import audit_history
from overtrick.eventlog.log import Actor
from overtrick.eventlog.players import Seating
from overtrick.eventlog.result import (
    EMPTY_LEDGER,
    SignedGame,
    bundle,
    count_moves,
    result_claims,
    seat_claims,
)
from overtrick.notation.export import history_of
from overtrick.notation.json_writer import to_json
from overtrick.projections.events import event_view
from overtrick.projections.game import tricks_view
from overtrick.projections.hands import HAND_EVENTS, hands_view
from overtrick.projections.scores import SCORE_EVENTS, scores_view
from overtrick.projections.viewer import SPECTATOR, Viewer
from overtrick.rules.commands import Bid, Play
from overtrick.rules.judging import legal

GAME_ID = "019b76da-a800-7000-8000-000000000001"
_NOW = 1_767_225_600_000
_JWS = "eyJhbGciOiJFUzI1NiJ9.eyJ9.c2ln"


def sample_answers() -> dict[str, Json]:
    """By the name of the schema that each fits."""
    seats = [{"player": "u_17"}, {"player": "u_42"}, {}, {}]
    asked = {
        "rules": {"max_hands": 1},
        "external_ref": "match-81",
        "seats": seats,
        "clock": {"turn_seconds": 20, "bank_seconds": 60},
    }
    pending = first_events(GAME_ID, 0, bytes(32), asked, _NOW)
    log, loaded = pending.log, pending.game()
    answers = {"Game": loaded.view(SPECTATOR)}
    while (seat := log.game.to_act) is not None and (hand := log.game.hand):
        pending.now += 1500
        cards = legal(log.game, seat).cards
        pending.add(Play(seat, cards[0]) if cards else Bid(seat, 3), Actor.SEAT)
        if log.game.turn == 6:
            played = [event_view(pending.events[-1], Viewer(seat))]
            answers["CommandAnswer"] = {"events": played, "game": loaded.view(Viewer(seat))}
            answers["EventPage"] = {"events": played, "more": False}
            answers["Tricks"] = {"tricks": tricks_view(hand)}
    (whole,) = hands_view([e for e in pending.events if e["type"] in HAND_EVENTS], Viewer(0))
    history = history_of(pending.events)
    result = result_claims(log, "acme")
    seatings = [Seating(*each[:3], salt="5a" * 32) for each in loaded.row.seatings]
    result |= {
        "position": 1,
        "previous": EMPTY_LEDGER.hex(),
        "seats": seat_claims(len(seats), seatings, count_moves(pending.events)),
        "jws": _JWS,
        "external_ref": asked["external_ref"],
        "players": [seat.get("player") for seat in seats],
    }
    return answers | {
        "Hand": whole,
        "Hands": {"hands": [whole]},
        "Scores": scores_view(e for e in pending.events if e["type"] in SCORE_EVENTS),
        "HandScoreAnswer": {"sides": whole["score"]["sides"]},
        "Result": result,
        "ResultPage": {"results": [result], "next": "1"},
        "Bundle": bundle(
            SignedGame(GAME_ID, log.secret, _JWS, 1, "match-81", seatings), pending.events[:2]
        ),
        "History": to_json(history),
        "Verdict": audit_history(history).to_json(),
    }
