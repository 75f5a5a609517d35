import re

import pytest
from playwright.sync_api import expect

from tests.api.test_directing import substitute
from tests.support.games import ONE_SUIT_EACH

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"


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
    page.get_by_label("Player").fill("u_42 ")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="match-81").click()
    status = page.get_by_role("status")
    expect(status).to_contain_text("Won by")
    lines = [
        re.sub(r"Seat (\d)", lambda seat: seats[int(seat[1])]["player"], n["text"])
        for h in game.get("scores").body["hands"]
        for s in h["sides"]
        for n in s["lines"]
    ]
    expect(page.locator(".lines span")).to_have_text(lines)
    expect(page.get_by_role("img", name=re.compile("(Totals|Bags) by hand"))).to_have_count(2)

    for key, text in [
        ("Home", "Event 1 of"),
        ("]", "Hand 1 is dealt"),
        ("ArrowRight", "By the bot"),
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
    expect(status).to_contain_text("Hand 5 · trick 4")
    photograph("replay", in_view=".steps")
    seat = game.view(at=at)["to_act"]
    page.get_by_label("View").select_option(str(seat))
    page.wait_for_url(f"**?at={at}&as={seat}")
    expect(status).to_contain_text(f"Event {at} of")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowRight")
    page.wait_for_url(f"**?at={at}&as={seat}")
    page.reload()
    then = game.view(at=at, as_=seat)
    expect(page.locator(".seat .card")).to_have_count(len(then["seats"][seat]["cards"]))
    marked = page.locator(".card.legal").evaluate_all("(cards) => cards.map((c) => c.dataset.card)")
    assert marked == then["you"]["legal"]["cards"]
    photograph("replay-as-seat", in_view=".steps")
    page.get_by_label(re.compile("^Hand")).first.select_option(label="2")
    expect(status).to_contain_text("Hand 2 is dealt")
    page.get_by_label(re.compile("^Trick")).last.select_option(label="7")
    expect(status).to_contain_text("wins trick 7")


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


def test_a_refusal_shows_without_a_reload_and_a_denied_view_is_said(visit, api, scoped):
    game = api.new_game(deals=[ONE_SUIT_EACH]).bid(1, 1, 1, 1)
    page = visit(f"/games/{game.id}")
    expect(page.get_by_role("status")).to_contain_text("bids 1")
    game.post("plays", {"seat": 0, "card": "AS"})
    expect(page.locator(".refused")).to_contain_text("Seat 0 tried to play the ace of spades")
    game.post("pause").ok()
    expect(page.locator(".badge").first).to_have_text("Paused")
    visit(f"/games/{game.id}?as=1", scoped("games").credential)
    expect(page.locator(".fault-note")).to_contain_text("You are seeing the game as a spectator")
    visit(f"/games/{game.id[:-1]}x")
    expect(page.locator("main")).to_contain_text("There is no such game")
    expect(page.get_by_text("Loading")).to_have_count(0)


def test_a_step_taken_offline_is_drawn_once_the_network_is_back(visit, api):
    game = api.new_game(rules={"max_hands": 1}).play_out()
    page = visit(f"/games/{game.id}?at=5")
    expect(page.get_by_role("status")).to_contain_text("Event 5 of")
    page.context.set_offline(True)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#connection")).to_have_text("Reconnecting…")
    expect(page.get_by_role("status")).to_contain_text("Event 5 of")
    page.context.set_offline(False)
    expect(page.get_by_role("status")).to_contain_text("Event 6 of")
    expect(page.locator("#connection")).to_be_empty()


def test_a_timeout_is_explained_with_its_own_deadline(visit, api, photograph):
    clock = {"turn_seconds": 1, "bank_seconds": 1, "max_timeouts": 2}
    game = api.new_game(seats=[{"player": "Ana"}, *[{"bot": "standard"}] * 3], clock=clock)
    game.wait_for("game_ended")
    page = visit(f"/games/{game.id}")
    expect(page.get_by_role("status")).to_contain_text("Ana forfeited")
    page.locator(".incidents button").first.click()
    due = game.view(at=3)["deadline"][11:23]
    expect(page.get_by_role("status")).to_contain_text(
        f"Ana ran out of time, with 1 s for the turn and 1 s in the bank. "
        f"The move was due at {due} UTC"
    )
    photograph("replay-timeout")


def test_the_list_finds_an_id_and_keeps_its_place(visit, api):
    games = [api.new_game(start=False) for _ in range(55)]
    page = visit("/games")
    page.get_by_role("button", name="Show more").dblclick()
    expect(page.locator("tbody tr")).to_have_count(50)
    page.locator("tbody tr a").nth(90).click()
    expect(page.locator(".heading .badge")).to_have_text("Waiting")
    page.go_back()
    expect(page.locator("tbody tr")).to_have_count(50)
    expect(page.locator("tbody tr").nth(45)).to_be_in_viewport()
    page.get_by_label("game id").fill(games[0].id)
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text(games[0].id)


def test_each_move_keeps_its_player_and_a_costly_one_is_marked(visit, api, photograph):
    seats = [{}, {}, {}, {"player": "Maria"}]
    game = api.new_game(seats=seats, rules={"max_hands": 1}, deals=[ONE_SUIT_EACH]).bid(1, 1, 1, 0)
    substitute(game, 3, "Zoe").ok()
    page = visit(f"/games/{game.play_out().id}?at=5")
    nil = page.locator(".moves button", has_text="Maria bids nil")
    expect(nil.locator(".costly")).to_contain_text("A bid of 12 looks better, by an estimated")
    expect(page.locator(".moves button", has_text="Zoe plays")).to_have_count(13)
    photograph("replay-costly")
    page.get_by_label("Trick", exact=False).and_(page.locator("select")).focus()
    for trick in (1, 2):
        page.keyboard.press("ArrowDown")
        expect(page.locator(".place")).to_have_text(f"Hand 1 · trick {trick}")
