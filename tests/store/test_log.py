import random

import psycopg
import pytest
from alembic.script import ScriptDirectory

from overtrick.api.app import create_app
from overtrick.config import Settings
from overtrick.shipped import shipped
from overtrick.store import schema
from overtrick.tables.service import Service
from tests.support.evidence import settled
from tests.support.http import InProcess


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
    assert ScriptDirectory(str(shipped("migrations"))).get_heads() == [schema.REVISION]


@pytest.fixture
def service(own):
    running = Service(Settings(database_url=own.url, signing_key_file=own.keys.path))
    yield running
    running.close()


def test_a_move_takes_one_statement_and_a_cold_one_reads_only_its_hand(own, service, monkeypatch):
    game = InProcess(create_app(service), own.key()).new_game(rules={"floor": None})
    game.play_out(lambda view: view["hand"] == 3 and view["turn"] == 120)
    statements, rng, fetch = [], random.Random(0), service.db.rows

    def counting(statement, params=None):
        found = fetch(statement, params)
        if "pg_notify" not in statement:
            statements.append(str(found))
        return found

    monkeypatch.setattr(service.db, "rows", counting)
    for cold, expected in ((False, 1), (True, 2)):
        move = game.next_move(rng)
        statements.clear()
        if cold:
            service.tables.clear()
        game.send(move, key=str(cold)).ok()
        assert len(statements) == expected
    assert (statements[0].count("hand_dealt"), statements[0].count("card_played")) == (1, 5)


def test_a_cache_that_is_ahead_of_a_restored_database_is_dropped(own, service):
    game = InProcess(create_app(service), own.key()).new_game().bid(1, 2)
    own.sql("""SET session_replication_role = replica; DELETE FROM events WHERE seq > 3;
        UPDATE games SET seq = 3, hash = (SELECT hash FROM events WHERE seq = 3)""")
    assert game.post("bids", {"seat": 2, "tricks": 3}).code == "not-your-turn"
    game.bid(4).post("void").ok()
    assert settled(game)["seq"] == 5
