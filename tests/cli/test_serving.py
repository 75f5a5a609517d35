import re
import signal
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from overtrick.embedded_postgres.server import PrivatePostgres
from tests.support.evidence import settled
from tests.support.http import Api
from tests.support.servers import (
    Instance,
    eventually,
    kill_postgres,
    new_database,
    overtrick,
)


def one_line_error(done):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    return done.stderr


def test_the_private_database_through_ctrl_c_and_kill_9(tmp_path):
    data = tmp_path / "a folder"
    env, cluster = {"OVERTRICK_DATA_DIR": data}, data / "postgres"
    modes = [folder.stat().st_mode for folder in (tmp_path, *tmp_path.parents)]
    server = Instance(tmp_path, env, "--workers=1")
    try:
        assert stat.S_IMODE((data / "api-key").stat().st_mode) == 0o600
        api = Api(server.url, (data / "api-key").read_text().strip())
        pasted = re.search("curl .*", server.greeting)[0]
        assert (
            '"phase":"bidding"'
            in subprocess.run(pasted, shell=True, capture_output=True, text=True).stdout
        )
        game = api.new_game().bid(3)

        made = overtrick("keys", "create", "--tenant", "local", "--scopes", "audit", env=env)
        auditor = game.by(api.using(made.stdout.removesuffix("\n")))
        assert (auditor.get().status, auditor.post("void").status) == (200, 403)
        (key_id,) = re.findall(r"(\S+) +local +audit ", overtrick("keys", "list", env=env).stdout)
        assert overtrick("keys", "revoke", key_id, env=env).returncode == 0
        assert auditor.get().status == 401

        assert server.stop(signal.SIGINT) == 0
        assert not (cluster / "postmaster.pid").exists()
        assert not PrivatePostgres(data).sockets.exists()
        assert "Traceback" not in server.log.read_text()

        server.start()
        game.bid(4)
        kill_postgres(cluster)
        eventually(lambda: game.get().status == 200)
        game.bid(5)
        server.process.kill()
        kill_postgres(cluster)
        server.stop()
        server.start()
        assert [seat["bid"] for seat in game.view()["seats"]] == [3, 4, 5, None]
    finally:
        server.stop()
    assert not (cluster / "postmaster.pid").exists()
    assert [folder.stat().st_mode for folder in (tmp_path, *tmp_path.parents)] == modes
    assert cluster.stat().st_uid != 0


def test_the_private_database_is_durable_and_has_no_port(shared):
    assert shared.sql("SHOW fsync") == shared.sql("SHOW synchronous_commit") == [("on",)]
    assert shared.sql("SHOW listen_addresses") == [("",)]


def test_a_server_with_its_own_database_prints_no_credential(instance):
    assert "otk_" not in instance.greeting


def test_demo_plays_a_game_and_verifies_it(tmp_path):
    done = overtrick("demo", env={"TMPDIR": tmp_path})
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"Hand +Side.*Result: a win for side \d.*Verified", done.stdout, re.DOTALL)
    assert list(tmp_path.iterdir()) == []


def test_an_unmigrated_database_is_refused_until_it_is_migrated(postgres, signer):
    env = {"DATABASE_URL": new_database(postgres), "OVERTRICK_SIGNING_KEY_FILE": signer.path}
    assert "run `overtrick migrate`" in one_line_error(overtrick("serve", "--port=0", env=env))
    with ThreadPoolExecutor() as pool:
        together = list(pool.map(lambda _: overtrick("migrate", env=env), range(3)))
    assert [(done.returncode, done.stderr) for done in together] == [(0, "")] * 3
    assert overtrick("check", env=env).stdout == "Checked 0 games: 0 findings.\n"


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        ({"DATABASE_URL": "postgresql://u:hunter2@127.0.0.1:1/x"}, "Check DATABASE_URL"),
        (
            {"DATABASE_URL": "mysql://u:hunter2@127.0.0.1:1/x"},
            "postgresql://user:password@host/name",
        ),
        ({"OVERTRICK_SIGNING_KEY_FILE": ""}, "overtrick signing-key create"),
        ({"OVERTRICK_SIGNING_KEY_FILE": __file__}, "it is not JSON"),
        ({"OVERTRICK_POOL_SIZE": "many"}, "OVERTRICK_POOL_SIZE must be a whole number"),
        ({"OVERTRICK_CORS_ORIGINS": "https://a.example/app"}, "OVERTRICK_CORS_ORIGINS must be"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line(shared, changed, said):
    error = one_line_error(overtrick("serve", "--port=0", env=shared.env | changed))
    assert said in error
    assert "hunter2" not in error


def test_a_mistyped_setting_and_a_busy_port(shared, instance):
    done = overtrick("serve", f"--port={instance.port}", env=shared.env | {"OVERTRICK_POOLSIZE": 3})
    assert "Did you mean OVERTRICK_POOL_SIZE?" in done.stderr
    assert "Choose another with --port" in done.stderr


def test_rotating_the_signing_key_needs_no_restart(own):
    api = Api(own.serve().url, own.key())
    before, after = api.new_game(), api.new_game()
    before.post("void").ok()
    assert "exists" in one_line_error(own.run("signing-key", "create"))
    assert own.run("signing-key", "rotate").returncode == 0
    after.post("void").ok()
    assert settled(before)["jws"].split(".")[0] != settled(after)["jws"].split(".")[0]
    assert len(api.get("/.well-known/jwks.json").body["keys"]) == 2
    assert '"d"' not in own.run("signing-key", "public").stdout
