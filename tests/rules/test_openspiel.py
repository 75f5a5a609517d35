import gzip
import json

from tests.support.games import DATA, Sitting


def test_live_play_agrees_with_openspiel_on_a_thousand_hands():
    lines = gzip.decompress((DATA / "openspiel_hands.jsonl.gz").read_bytes()).splitlines()
    assert len(lines) == 1000
    for history in map(json.loads, lines):
        (hand,) = history["hands"]
        setup = {name: history[name] for name in ("rules", "scores", "bags")}
        table = Sitting(dealer=hand["dealer"], deals=[{"cards": hand["cards"]}], **setup)
        table.bid(*(hand["bids"][(hand["dealer"] + n) % 4] for n in range(1, 5)))
        table.play(" ".join(hand["plays"]))
        winners = [e["data"]["winner"] for e in table.events if e["type"] == "trick_won"]
        assert winners == history["expected"]["winners"]
        assert list(table.game.scores) == hand["totals"]
