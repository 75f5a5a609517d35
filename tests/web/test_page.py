import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.games import DATA, ONE_SUIT_EACH
from tests.support.http import GameAt
from tests.support.servers import Instance

MARKUP = "<img src=x onerror=alert(1)>"
CHOICES = ".actions button:enabled, button.card:not(.picked)"


def test_the_printed_link_signs_in_and_is_then_cleared(page, tmp_path, photograph):
    server = Instance(tmp_path, {"OVERTRICK_DATA_DIR": tmp_path / "data"}, "--workers=1")
    try:
        link = re.search(r"http\S+#key=\S+", server.greeting)[0]
        assert (tmp_path / "data" / "api-key").read_text().strip() not in link
        page.goto(link)
        page.get_by_text("House rules").click()
        photograph("new-game")
        assert page.url == f"{server.url}/#/play"
        page.get_by_role("button", name="Deal").click()
        expect(page.get_by_role("status")).to_have_text("Your bid.")
        photograph("bidding")
    finally:
        server.stop()


def test_signing_in_by_hand(page, api, photograph):
    response = page.goto(f"{api.url}/#/games")
    assert "default-src 'none'; script-src 'self'" in response.headers["content-security-policy"]
    photograph("sign-in")
    page.get_by_label("API key").fill("otk-wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not valid")
    page.get_by_label("API key").fill(api.credential)
    page.keyboard.press("Enter")
    expect(page.get_by_text("No game matches.")).to_be_visible()


@pytest.mark.parametrize(
    ("variant", "house"),
    [
        (
            "suicide",
            {"blind_nil": "true", "nil_pass": "2", "blind_nil_pass": "2", "deck": "jokers"},
        ),
        ("two_player", {}),
        ("three_player", {}),
    ],
)
def test_a_game_against_bots(visit, api, photograph, variant, house):
    page = visit("/play")
    page.get_by_label("Variant").select_option(variant)
    page.get_by_label("Bots' pace").select_option("Instant")
    page.get_by_text("Core options").click()
    page.get_by_text("House rules").click()
    for name, value in (house | {"max_hands": "1"}).items():
        control = page.locator(f"[name={name}]")
        (control.fill if value.isdigit() else control.select_option)(value)
    page.get_by_role("button", name="Deal").click()
    done, clicks = page.get_by_role("link", name="Play again"), 0
    while True:
        page.locator(CHOICES).or_(done).first.wait_for()
        if done.count():
            break
        if (clicks := clicks + 1) == 7:
            photograph(f"play-{variant}")
        # The last is the button, where there are both cards and a button. Waiting for it to go
        # keeps a second click from landing on the same turn.
        choice = page.locator(CHOICES).last.element_handle()
        choice.evaluate("(button) => button.click()")
        choice.wait_for_element_state("hidden")
    game = GameAt(api, page.url.rpartition("/")[2])
    assert game.view()["result"]["reason"] in ("max_hands", "floor")
    assert {
        e["actor"] for e in game.events() if e["data"].get("card") and e["data"]["seat"] == 0
    } == {"seat"}
    expect(page.locator(".total b").first).to_have_text(str(game.view()["result"]["scores"][0]))
    expect(page.get_by_role("alert")).to_be_empty()


def test_replaying_a_game(visit, api, photograph):
    seats = [{"player": f"u_{n}", "bot": "standard"} for n in (17, 42, 58, 96)]
    game = api.new_game(
        external_ref="match-81", seats=seats, rules={"max_hands": 6, "floor": None, "target": 999}
    )
    game.wait_for("game_ended")
    api.new_game(external_ref=MARKUP, seats=[{"player": MARKUP}, {}, {}, {}])
    page = visit("/games")
    expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
    photograph("games")
    page.get_by_label("Player").fill("u_42")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="match-81").click()
    status = page.get_by_role("status")
    expect(status).to_contain_text("Won by")
    lines = [
        n["text"] for h in game.get("scores").body["hands"] for s in h["sides"] for n in s["lines"]
    ]
    expect(page.locator(".lines span")).to_have_text(lines)
    expect(page.get_by_role("img", name=re.compile("(Totals|Bags) by hand"))).to_have_count(2)

    for key, text in [
        ("Home", "Event 1 of"),
        ("]", "Hand 1 is dealt"),
        ("ArrowRight", "by the bot"),
        (".", "wins trick 1"),
        (".", "wins trick 2"),
        (",", "wins trick 1"),
        ("]", "Hand 2 is dealt"),
    ]:
        page.keyboard.press(key)
        expect(status).to_contain_text(text)
    expect(page.locator(".seat .card")).to_have_count(52)

    at = [e["seq"] for e in game.events() if e["type"] == "card_played"][52 * 4 + 14]
    page.get_by_role("slider").fill(str(at))
    expect(status).to_contain_text(f"Event {at} of")
    photograph("replay")
    seat = game.view(at=at)["to_act"]
    page.get_by_label("View").select_option(str(seat))
    page.wait_for_url(f"**?at={at}&as={seat}")
    page.reload()
    then = game.view(at=at, as_=seat)
    expect(page.locator(".seat .card")).to_have_count(len(then["seats"][seat]["cards"]))
    marked = page.locator(".card.legal").evaluate_all("(cards) => cards.map((c) => c.dataset.card)")
    assert marked == then["you"]["legal"]["cards"]
    photograph("replay-as-seat")


def test_a_spectator_follows_a_live_game(visit, api):
    game = api.new_game(deals=[ONE_SUIT_EACH], seats=[{"player": MARKUP}, {}, {}, {}])
    page = visit(f"/games/{game.id}", game.token(None).api.credential)
    expect(page.get_by_role("img", name="13 hidden cards")).to_have_count(4)
    game.bid(0)
    expect(page.get_by_role("status")).to_contain_text(f"{MARKUP} bids nil")
    game.bid(1, 2, 3).post("plays", {"seat": 0, "card": "QC"}).ok()
    expect(page.get_by_role("img", name="queen of clubs")).to_be_visible()
    assert page.locator(".card").count() == 1
    assert page.locator("main img").count() == 0


def test_a_refused_move_is_shown_where_it_was_tried(visit, api):
    game = api.new_game(deals=[ONE_SUIT_EACH]).bid(1, 1, 1, 1)
    game.post("plays", {"seat": 0, "card": "AS"})
    expect(visit(f"/games/{game.id}").locator(".refused")).to_contain_text(
        "Seat 0 tried to play AS"
    )


def test_auditing_files(visit, api, photograph):
    page = visit("/audit")

    def choose(name, text):
        page.locator("[type=file]").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        )

    ptn = (DATA / "standard.ptn").read_text()
    choose("renege.ptn", ptn.replace("CJ C7 C4 C5", "CJ C7 H2 C5").replace("SK ST H2", "SK ST C4"))
    expect(page.get_by_role("heading", name="Not valid")).to_be_visible()
    at_trick = page.locator(".tricks li", has=page.locator("[aria-current]"))
    expect(at_trick).to_contain_text(re.compile("Trick 6.*Seat 1 reneged"))
    expect(page.locator(".trick .fault")).to_have_attribute("data-card", "2H")
    corners = [card.bounding_box() for card in page.locator(".trick .card").all()]
    assert len({(corner["x"], corner["y"]) for corner in corners}) == 4
    photograph("audit")

    choose(MARKUP, f"dealer: 0\nbids: {MARKUP}")
    expect(page.locator(".banner")).to_contain_text(f"{MARKUP}: The body cannot be read: line 2")
    assert page.locator("main img").count() == 0

    game = api.new_game(variant="solo", rules={"max_hands": 2}, seats=[{"bot": "standard"}] * 4)
    game.wait_for("game_ended")
    dropped = page.evaluate_handle(
        """(text) => { const held = new DataTransfer();
        held.items.add(new File([text], "bundle.json")); return held; }""",
        json.dumps(game.get("bundle").ok()),
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.get_by_role("heading", name="✓ Valid")).to_be_visible()
    photograph("audit-bundle")


def test_the_api_reference_works_offline(page, api):
    page.goto(f"{api.url}/docs")
    page.locator("#operations-service-get_health .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"ok"')
    page.locator("#operations-commands-play .opblock-summary-control").click()
    expect(page.locator("#operations-commands-play")).to_contain_text("Idempotency-Key")
