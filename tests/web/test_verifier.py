"""The player's verifier, as a saved file with no network."""

import copy
import gzip
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.api.test_directing import SEATS, substitute
from tests.audit.test_bundles import chain_again

pytestmark = pytest.mark.slow
RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture
def check(page, api, tmp_path):
    (tmp_path / "verify.html").write_text(api.get("/verify").ok())
    page.context.set_offline(True)
    page.goto((tmp_path / "verify.html").as_uri())

    def run(bundle, keys):
        """The checks that did not hold."""
        run.count += 1
        for name, document in (("keys", keys), ("bundle", bundle)):
            file = {
                "name": f"{name}-{run.count}",
                "mimeType": "",
                "buffer": json.dumps(document).encode(),
            }
            page.locator(f"#{name}").set_input_files(file)
        expect(page.get_by_role("status")).to_contain_text(f"bundle-{run.count}.")
        return re.findall(r"([✗?] [A-Z][a-z ]+)\.", page.get_by_role("status").inner_text())

    run.count = 0
    return run


@pytest.mark.parametrize("release", sorted(path.name for path in RELEASED.glob("v*")))
def test_released_bundles(check, release):
    keys = json.loads((RELEASED / release / "jwks.json").read_text())
    for line in gzip.decompress(
        (RELEASED / release / "bundles.jsonl.gz").read_bytes()
    ).splitlines():
        bundle = json.loads(line)
        assert check(bundle, keys) == ["? Deals"] * bundle["events"][0]["data"]["scripted"]


def test_a_new_bundle_and_its_forgeries(check, page, api, signer):
    rules = {"max_hands": 1, "top_trumps": ["2C", "LJ"], "left_out": ["2S"]}
    game = api.new_game(variant="three_player", rules=rules, seats=SEATS[:3], start=False)
    game.post("entropy", {"seat": 1, "value": "my dice"}).ok()
    game.post("start").ok()
    substitute(game, 0, "李雷").ok()
    bundle, keys = game.play_out().get("bundle").ok(), api.get("/.well-known/jwks.json").ok()
    assert check(bundle, keys) == []
    assert check(bundle, signer.jwks()) == ["✗ Signature"]

    def forged(change):
        change(twin := copy.deepcopy(bundle))
        return twin

    swapped = forged(lambda b: b["events"][3]["data"]["cards"].reverse())
    assert check(swapped, keys) == ["✗ Chain", "✗ Deals"]
    assert check(chain_again(swapped), keys) == ["✗ Deals", "✗ Signature"]
    assert check(forged(lambda b: b["events"].pop()), keys) == ["✗ Chain", "✗ Signature"]
    assert check(forged(lambda b: b["players"][0].update(player="eve")), keys) == ["✗ Players"]
    assert check(bundle | {"external_ref": "x"}, keys) == ["✗ Signature"]
    assert "✗ Commitment" in check(bundle | {"secret": "0" * 64}, keys)
    assert check(bundle | {"jws": bundle["jws"][:-4] + "AAAA"}, keys) == ["✗ Signature"]
    for field, right, wrong in (
        ("commitment", game.view()["commitment"], "0" * 64),
        ("seen", f"9:{bundle['events'][8]['hash']}", f"8:{bundle['events'][8]['hash']}"),
        ("entropy", "my dice", "other dice"),
        ("player", "李雷", "eve"),
    ):
        for value, faults in ((wrong, ["✗ What you saved"]), (right, [])):
            page.locator(f"#{field}").fill(value)
            assert check(bundle, keys) == faults
