"""A device with only a token: finding its game, and playing from pushed views."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from overtrick.rules.variants import VARIANTS
from tests.support.evidence import settled
from tests.support.games import random_move, random_options
from tests.support.http import GameAt
from tests.support.servers import eventually


def test_a_credential_says_what_it_is(api, scoped, tenant):
    game = api.new_game()
    minted = game.post("tokens", {"seat": 2}).ok()
    assert api.using(minted["token"]).get("/v1/me").body == {
        "kind": "token",
        "tenant": tenant,
        "scopes": [],
        "game": game.id,
        "seat": 2,
        "expires_at": minted["expires_at"],
    }
    assert minted["game"] == game.id
    assert scoped("audit").get("/v1/me").body == {
        "kind": "key",
        "tenant": tenant,
        "scopes": ["audit"],
        **dict.fromkeys(("game", "seat", "expires_at")),
    }


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_seat_plays_from_its_stream_alone(api, second_instance, variant):
    _, rules = random_options(random.Random(1), variant, max_hands=1)
    game = api.new_game(variant=variant, rules=rules, clock={"turn_seconds": 600})
    vias = [api, api.at(second_instance)]

    def play(device):
        me, rng, pushed, acted_at = device.get("/v1/me").ok(), random.Random(0), [], 0
        own, seat, last_event = GameAt(device, me["game"]), me["seat"], 0
        with own.stream(view="true") as stream:
            for message in stream:
                if "type" in message:
                    last_event += 1
                    assert message["seq"] == last_event
                    continue
                assert message["seq"] == last_event
                pushed.append(message)
                if message["to_act"] == seat and message["seq"] >= acted_at:
                    cards = message["seats"][seat]["cards"]
                    move = random_move(rng, seat, message["you"]["legal"], cards)
                    acted_at = own.send(move, key=str(last_event)).ok()["game"]["seq"]
        assert pushed[-1]["status"] == "ended"
        some = pushed[:: len(pushed) // 6]
        assert some == [own.view(at=view["seq"]) for view in some]

    seats = range(len(game.view()["seats"]))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(play, [vias[n % 2].using(game.token(n).api.credential) for n in seats]))
    assert settled(game)["winners"]


def test_a_page_or_a_stream_ends_with_the_game_as_of_its_last_event(api):
    seat = api.new_game().bid(1, 2, 3).token(3)
    for query, seq in (({}, 6), ({"limit": 4}, 4), ({"after": 6}, 6), ({"at": 5}, 5)):
        assert seat.get("events", view="true", **query).ok()["game"] == seat.view(at=seq)
    assert "game" not in seat.get("events").body
    with seat.stream(view="true", after=6) as caught_up, seat.stream(view="true", at=4) as past:
        assert (next(caught_up), list(past)[4:]) == (seat.view(), [seat.view(at=4)])
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(seat.get, "events", view="true", after=6, wait=30)
        eventually(lambda: "overtrick_waiters 0" not in api.get("/metrics").body)
        answer = seat.post("bids", {"tricks": 4}).ok()
        assert poll.result().body == answer | {"more": False}


def test_an_erasure_reaches_the_pushed_view(api):
    game = api.new_game(seats=[{"player": "ana"}, {}, {}, {}])
    with game.stream(view="true", after=3) as stream:
        assert next(stream)["seats"][0]["player"] == "ana"
        api.call("DELETE", "/v1/players/ana").ok()
        game.bid(3)
        view = next(each for each in stream if each.get("turn") == 1)
        assert view["seats"][0]["player"] is None


def test_tokens_are_listed_and_revoked_by_seat_or_all_at_once(api):
    game, other = api.new_game(), api.new_game().token(0)
    minted = [game.post("tokens", {"seat": seat}).ok() for seat in (0, 1, 0, None)]

    def listed():
        first = game.get("tokens", limit=3).ok()
        rest = game.get("tokens", after=first["next"]).ok()["tokens"] if first["next"] else []
        assert not any(each["token"] in str(first) for each in minted)
        return [each["id"] for each in first["tokens"] + rest]

    assert listed() == [each["id"] for each in minted]
    assert api.call("DELETE", f"{game.path}/tokens", seat=0).status == 204
    assert listed() == [minted[1]["id"], minted[3]["id"]]
    assert [api.using(each["token"]).get("/v1/me").status for each in minted] == [401, 200] * 2
    api.call("DELETE", f"{game.path}/tokens").ok()
    assert (listed(), other.get().status) == ([], 200)
