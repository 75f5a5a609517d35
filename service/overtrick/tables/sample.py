"""One small game, always the same, from which the API reference takes its examples."""

from overtrick.audit.history import audit_history
from overtrick.notation.export import history_of
from overtrick.notation.json_form import to_json
from overtrick.record.clock import ClockSettings
from overtrick.record.codec import Charter, Json
from overtrick.record.log import Log
from overtrick.record.result import bundle, result_claims
from overtrick.rules.commands import Bid, Play, Start
from overtrick.rules.judging import legal
from overtrick.rules.setup import set_up
from overtrick.store.games import Head
from overtrick.tables.draft import Draft
from overtrick.tables.table import Table
from overtrick.views.events import event_view
from overtrick.views.game import tricks_view
from overtrick.views.hands import HAND_EVENTS, hands_view
from overtrick.views.viewer import SPECTATOR, Viewer

GAME_ID = "019b76da-a800-7000-8000-000000000001"
_NOW = 1_767_225_600_000
_JWS = "eyJhbGciOiJFUzI1NiJ9.eyJ9.c2ln"


def sample_answers() -> dict[str, Json]:
    """By the name of the schema that each fits."""
    charter = Charter(set_up(rules={"max_hands": 1}), (None,) * 4, ClockSettings(20, 60))
    log = Log(GAME_ID, bytes(32), charter)
    players: list[str | None] = ["u_17", "u_42", None, None]
    table = Table(log, Head(GAME_ID, 0, "active", 0, False), "match-81", players)
    draft = Draft(table, _NOW)
    draft.events.append(log.write_first(_NOW))
    draft.add(Start(), "platform")
    answers = {"Game": table.view(SPECTATOR)}
    while (seat := log.game.to_act) is not None and (hand := log.game.hand):
        draft.now += 1500
        cards = legal(log.game, seat).cards
        draft.add(Play(seat, cards[0]) if cards else Bid(seat, 3), "seat")
        if log.game.turn == 6:
            played = [event_view(draft.events[-1], Viewer(seat))]
            answers["CommandAnswer"] = {"events": played, "game": table.view(Viewer(seat))}
            answers["EventPage"] = {"events": played, "more": False}
            answers["Tricks"] = {"tricks": tricks_view(hand)}
    (whole,) = hands_view([e for e in draft.events if e["type"] in HAND_EVENTS], Viewer(0))
    history = history_of(draft.events)
    result = result_claims(log, "acme")
    result |= {"jws": _JWS, "external_ref": table.external_ref, "players": players}
    return answers | {
        "Hand": whole,
        "Hands": {"hands": [whole]},
        "Scores": {"hands": [whole["score"]], "totals": log.game.scores, "bags": log.game.bags},
        "HandScoreAnswer": {"sides": whole["score"]["sides"]},
        "Result": result,
        "ResultPage": {"results": [result], "next": "1"},
        "Bundle": bundle(log.secret, draft.events[:2], _JWS),
        "History": to_json(history),
        "Verdict": audit_history(history).to_json(),
    }
