import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from alembic.script import ScriptDirectory

from overtrick.api.app import create_app
from overtrick.app.notifier import Notifier
from overtrick.app.repository import GameRepository
from overtrick.app.service import Service
from overtrick.config import Settings
from overtrick.postgres import games, schema
from overtrick.shipped import shipped
from tests.support.evidence import settled
from tests.support.http import InProcess
from tests.support.logs import AS_AN_INTRUDER, rewind
from tests.support.proxy import in_front_of


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET actor = 'bot'",
        "DELETE FROM events",
        "TRUNCATE events",
        "TRUNCATE tenants CASCADE",
        "UPDATE games SET secret = ''",
        "DELETE FROM games",
        "UPDATE results SET jws = ''",
    ],
)
def test_the_database_itself_refuses_to_change_the_evidence(own, statement):
    with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
        own.sql(statement)


def test_the_code_expects_the_latest_migration():
    assert ScriptDirectory(str(shipped("migrations"))).get_heads() == [schema.SCHEMA_VERSION]


@pytest.fixture
def reads(monkeypatch):
    """The seqs of the events that each load of a game fetched."""
    fetched, look_up = [], games.look_up

    def recording(*args):
        found = look_up(*args)
        fetched.append([event["seq"] for event in found.game.events])
        return found

    monkeypatch.setattr(games, "look_up", recording)
    return fetched


def test_a_move_on_a_warm_game_is_one_round_trip(own, postgres, monkeypatch):
    monkeypatch.setattr(
        Notifier, "repeat", lambda *args, **options: None
    )  # Nothing in the background.
    proxy, url = in_front_of(postgres, own.url)
    with proxy, closing(Service(Settings(url, signing_key_file=own.keys.path, pool_size=1))) as one:
        game = InProcess(create_app(one), own.key()).new_game()
        # The driver spends a round trip on preparing a statement that it has run five times.
        move = game.play_out(lambda view: view["turn"] == 10).next_move(random.Random(0))
        before = proxy.round_trips
        game.send(move, key="k").ok()
        assert proxy.round_trips - before == 1


def empty_cache(service):
    service.games = GameRepository(service.db, service.clock, service.signer, service.notifier)


def test_a_cold_game_is_replayed_from_its_last_deal(own, service, reads):
    game = InProcess(create_app(service), own.key()).new_game(rules={"floor": None})
    game.play_out(lambda view: view["hand"] == 3 and view["turn"] == 120)
    events, move = game.events(), game.next_move(random.Random(0))
    dealt = [event["seq"] for event in events if event["type"] == "hand_dealt"][-1]
    empty_cache(service)
    reads.clear()
    game.send(move).ok()
    assert reads == [[1, *range(dealt, len(events) + 1)]]


def test_a_read_under_way_leaves_the_game_warm_for_a_move(own, service, reads, monkeypatch):
    game = InProcess(create_app(service), own.key()).new_game().bid(3)
    look_up, reading, moved = games.look_up, threading.Event(), threading.Event()

    def slow(*args):
        found = look_up(*args)
        if not reading.is_set():
            reading.set()
            moved.wait(30)
        return found

    monkeypatch.setattr(games, "look_up", slow)
    with ThreadPoolExecutor() as pool:
        read = pool.submit(game.view)
        reading.wait(30)
        reads.clear()
        game.post("bids", {"seat": 1, "tricks": 3}).ok()
        moved.set()
        assert read.result()["turn"] == 1
    # Nor does the slow read put its older game back.
    game.post("bids", {"seat": 2, "tricks": 3}).ok()
    assert reads == []


def test_a_cache_that_is_ahead_of_a_restored_database_is_dropped(own, service):
    game = InProcess(create_app(service), own.key()).new_game().bid(1, 2)
    rewind(own, game.id, 3)
    assert game.post("bids", {"seat": 2, "tricks": 3}).code == "not-your-turn"
    game.bid(4).post("void").ok()
    assert settled(game)["seq"] == 5


def test_a_log_that_stops_short_of_its_row_is_damaged_and_not_served_as_it_was(own, service):
    game = InProcess(create_app(service), own.key()).new_game().bid(1, 2)
    own.sql(f"{AS_AN_INTRUDER} DELETE FROM events WHERE seq = 5")
    empty_cache(service)
    reply = game.get()
    assert (reply.status, "damaged" in reply.body["detail"]) == (503, True)
