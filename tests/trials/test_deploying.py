"""The files in docs/deploy, each with its own program."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import urllib3
import yaml

from tests.api.test_operating import samples
from tests.scheduler.test_outages import holding
from tests.support import http, servers
from tests.support.http import Api
from tests.support.servers import ROOT, eventually, free_port, overtrick

pytestmark = pytest.mark.slow
DEPLOY = ROOT / "docs/deploy"


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if not found:
        assert not os.environ.get("CI"), f"{name} is not installed"
        pytest.skip(f"{name} is not installed")
    return found


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def read_only_instance(own, monkeypatch):
    """With no home. Where the tests may mount, the install and the home are read-only too."""
    own.env |= {"HOME": "/dev/null/none", "XDG_CACHE_HOME": "/dev/null/none"}
    mounts = f"mount --rbind -o ro {ROOT} {ROOT} && mount --rbind -o ro {Path.home()} {Path.home()}"
    sealed = ["unshare", "--mount", "sh", "-c", f'{mounts} && exec "$@"', "sh"]
    with monkeypatch.context() as patched:
        if shutil.which("unshare") and subprocess.run([*sealed, "true"]).returncode == 0:
            patched.setattr(servers, "OVERTRICK", sealed + servers.OVERTRICK)
        return own.serve(database_timeout_seconds=1)


@pytest.fixture
def through_nginx(read_only_instance, tmp_path, monkeypatch):
    port = free_port()
    files = ["-keyout", tmp_path / "privkey.pem", "-out", tmp_path / "fullchain.pem"]
    name = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    run(program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", *files, *name)
    site = (DEPLOY / "nginx.conf").read_text()
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8000": f"127.0.0.1:{read_only_instance.port}",
        "/etc/overtrick": tmp_path,
        "/var/log/nginx": tmp_path,
    }.items():
        site = site.replace(theirs, str(ours))
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    folders = "".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)
    user = "user root;" * (os.geteuid() == 0)
    config = tmp_path / "nginx.conf"
    config.write_text(
        f"{user} daemon off; pid {tmp_path}/pid; events {{}} http {{{folders}\n{site}}}"
    )
    trusting = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    monkeypatch.setattr(http, "_POOL", urllib3.PoolManager(retries=False, ssl_context=trusting))
    command = [program("nginx"), "-c", config, "-e", tmp_path / "error.log"]
    with ExitStack() as stack:
        stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)
        probe = stack.enter_context(socket.socket())
        eventually(lambda: probe.connect_ex(("127.0.0.1", port)) == 0)
        yield f"https://127.0.0.1:{port}"


def test_a_game_a_stream_an_analysis_and_an_export_go_through_nginx(own, through_nginx, tmp_path):
    api = Api(through_nginx, own.key())
    game = api.new_game(rules={"max_hands": 1})
    headers = {"Authorization": f"Bearer {api.credential}"}
    url = f"{through_nginx}{game.path}/stream?after=3"
    with http._POOL.request("GET", url, headers=headers, preload_content=False) as stream:
        game.bid(3)
        while b"bid_made" not in stream.read1():
            pass
        game.play_out()
        assert b"game_ended" in stream.read()
    assert game.get("hands/1/analysis").ok()["moves"]
    assert api.post(
        "/v1/audits", data=json.dumps(game.get("bundle").ok()).encode() + b" " * 2**21
    ).ok()
    assert http._POOL.request("GET", f"{through_nginx}/metrics").status == 404

    (tmp_path / "export").write_text(api.get("/v1/export").ok())
    verified = overtrick("verify", tmp_path / "export", "--keys", own.keys.path, "--complete")
    assert (verified.returncode, "unbroken" in verified.stdout) == (0, True)
    assert game.id not in (tmp_path / "overtrick.log").read_text()


def test_an_export_that_fails_part_way_does_not_arrive_as_a_whole_one(own, through_nginx):
    api = Api(through_nginx, own.key())
    for _ in range(101):
        api.new_game().post("void").ok()
    # The export checks its credential again after each hundred games.
    own.sql("""ALTER VIEW live_credentials RENAME TO all_live;
               CREATE TABLE gate ();
               CREATE FUNCTION passes() RETURNS boolean LANGUAGE plpgsql AS $$BEGIN
                   IF current_query() LIKE '%held%' THEN PERFORM FROM gate; END IF;
                   RETURN true; END$$;
               CREATE VIEW live_credentials AS SELECT * FROM all_live WHERE passes()""")
    with holding(own, "LOCK gate"), pytest.raises(urllib3.exceptions.ProtocolError):
        api.get("/v1/export")


@pytest.mark.parametrize("unit", ["overtrick.service", "overtrick-worker.service"])
def test_the_units_are_valid_and_hardened(unit, tmp_path):
    installed = Path(servers.OVERTRICK[0]).parent
    text = (DEPLOY / unit).read_text().replace("/opt/overtrick/bin", str(installed))
    (tmp_path / unit).write_text(text)
    analyze = program("systemd-analyze")
    assert unit not in run(analyze, "verify", tmp_path / unit)
    run(analyze, "security", "--offline=true", "--threshold=25", tmp_path / unit)


def test_the_alerts_are_valid_and_use_metrics_that_exist(api):
    run(program("promtool"), "check", "rules", DEPLOY / "alerts.yml")
    api.new_game(seats=[{"bot": "standard"}] * 4).post("void")
    served = {name for name, *_ in samples(api)}
    assert set(re.findall(r"overtrick_\w+", (DEPLOY / "alerts.yml").read_text())) <= served


def test_an_outage_raises_its_alert(tmp_path):
    summary = "Every game's clock has been stopped for over 30 seconds."
    raised = [{"exp_labels": {"severity": "page"}, "exp_annotations": {"summary": summary}}]
    test = {
        "input_series": [{"series": "overtrick_outage_seconds", "values": "0 20 80"}],
        "alert_rule_test": [
            {"eval_time": "1m", "alertname": "OvertrickOutage", "exp_alerts": []},
            {"eval_time": "2m", "alertname": "OvertrickOutage", "exp_alerts": raised},
        ],
        "interval": "1m",
    }
    tests = {"rule_files": [str(DEPLOY / "alerts.yml")], "tests": [test]}
    (tmp_path / "tests.yml").write_text(yaml.safe_dump(tests))
    assert "SUCCESS" in run(program("promtool"), "test", "rules", tmp_path / "tests.yml")
