"""What each release stored, exported and offered still works. Its fixtures are never edited."""

import copy
import gzip
import json
from pathlib import Path

import pytest
import yaml

from overtrick.audit.bundle import Trust, verify_bundle
from overtrick.record.signing import public_keys
from tests.released.surface import breaks, names_in_use
from tests.support.evidence import settled
from tests.support.histories import outcomes
from tests.support.http import Api, GameAt
from tests.support.servers import Deployment, new_database
from tests.support.spec import SPEC


@pytest.fixture(params=sorted(path.name for path in Path(__file__).parent.glob("v*")))
def released(request):
    def read(name):
        content = (Path(__file__).with_name(request.param) / name).read_bytes()
        return (gzip.decompress(content) if name.endswith(".gz") else content).decode()

    return read


def as_before(now, then):
    """`now`, without the fields that were added since `then`."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_before(now[key], then[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_before, now, then))
    return now


def test_the_database_migrates_and_plays_on(released, postgres, tmp_path):
    served = json.loads(released("served.json.gz"))
    with Deployment(new_database(postgres), tmp_path, migrate=False) as deployment:
        deployment.sql(released("database.sql.gz"))
        keys = (
            json.loads(deployment.keys.path.read_text())["keys"]
            + json.loads(released("jwks.json"))["keys"]
        )
        deployment.keys.path.write_text(json.dumps({"keys": keys}))
        assert deployment.run("migrate").returncode == 0
        api = Api(deployment.serve("--no-worker").url, served["key"])

        assert (
            as_before(api.get("/v1/results").ok()["results"], served["results"])
            == served["results"]
        )
        for bundle in map(json.loads, released("bundles.jsonl.gz").splitlines()):
            assert GameAt(api, bundle["game"]).get("bundle").ok() == bundle
        for view in served["live"]:
            game = GameAt(api, view["id"])
            assert as_before(game.view(as_="all"), view) == view
            assert settled(game.play_out())["reason"] == "max_hands"
        for retry in served["retries"]:
            answer = api.post(retry["path"], retry["body"], key="k").ok()
            assert as_before(answer, retry["answer"]) == retry["answer"]
        assert deployment.run("check").returncode == 0


def test_the_bundles_verify_and_the_histories_audit(released):
    trust = Trust(public_keys(json.loads(released("jwks.json"))))
    scores = [tuple(each["scores"]) for each in json.loads(released("served.json.gz"))["results"]]
    bundles = map(json.loads, released("bundles.jsonl.gz").splitlines())
    for verdicts in (
        [verify_bundle(bundle, trust) for bundle in bundles],
        outcomes(released("histories.jsonl.gz")),
        outcomes(released("histories.txt.gz")),
    ):
        assert [(each.findings, each.totals) for each in verdicts] == [([], s) for s in scores]


def test_the_spec_and_the_names_have_only_grown(released):
    assert breaks(yaml.safe_load(released("openapi.yaml.gz")), SPEC) == []
    assert set(json.loads(released("names.json"))) - names_in_use() == set()


@pytest.mark.parametrize(
    ("change", "is_break"),
    [
        (lambda paths, schemas: paths.pop("/v1/results"), True),
        (lambda paths, schemas: paths["/v1/games/{id}"]["get"]["parameters"].pop(), True),
        (lambda paths, schemas: schemas["Seat"]["properties"].pop("bid"), True),
        (lambda paths, schemas: schemas["Game"]["properties"]["seq"].update(type="string"), True),
        (lambda paths, schemas: schemas["BidCommand"]["required"].append("turn"), True),
        (lambda paths, schemas: schemas["NewGame"]["properties"]["variant"]["enum"].pop(), True),
        (
            lambda paths, schemas: schemas["NewClock"]["properties"]["turn_seconds"].update(
                minimum=5
            ),
            True,
        ),
        (lambda paths, schemas: schemas["Event"]["oneOf"].pop(), True),
        (
            lambda paths, schemas: schemas["Game"]["properties"].update(new={"type": "string"}),
            False,
        ),
        (
            lambda paths, schemas: schemas["NewGame"]["properties"]["variant"]["enum"].append("x"),
            False,
        ),
    ],
)
def test_the_comparison_tells_a_break_from_growth(change, is_break):
    changed = copy.deepcopy(SPEC)
    change(changed["paths"], changed["components"]["schemas"])
    assert bool(breaks(SPEC, changed)) == is_break
