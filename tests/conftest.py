from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from overtrick.app.service import Service
from overtrick.config import Settings
from overtrick.embedded_postgres.server import PrivatePostgres
from overtrick.eventlog.signing import KeyFile
from tests.support.http import Api
from tests.support.servers import Deployment, new_database

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with PrivatePostgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def shared(postgres, tmp_path_factory):
    """For tests that only need a tenant of their own."""
    with Deployment(new_database(postgres), tmp_path_factory.mktemp("shared")) as deployment:
        yield deployment


@pytest.fixture(scope="session")
def instance(shared):
    return shared.serve(webhooks_allow_private="true", cors_origins="https://play.example")


@pytest.fixture(scope="session")
def second_instance(shared, instance):
    return shared.serve(webhooks_allow_private="true")


@pytest.fixture
def tenant(request):
    return request.node.nodeid[-200:]


@pytest.fixture
def api(shared, instance, tenant):
    """A key with every scope, for a new tenant."""
    return Api(instance.url, shared.key(tenant))


@pytest.fixture
def scoped(shared, api, tenant):
    """Makes keys of the same tenant with fewer scopes."""
    return lambda *scopes: api.using(shared.key(tenant, scopes))


@pytest.fixture
def own(postgres, tmp_path):
    """A database that no other test or worker touches."""
    with Deployment(new_database(postgres), tmp_path) as deployment:
        yield deployment


@pytest.fixture
def service(own):
    """In this process, and with no worker."""
    with closing(Service(Settings(own.url, signing_key_file=own.keys.path))) as running:
        yield running


@pytest.fixture(scope="session")
def signer(tmp_path_factory):
    return KeyFile.create(tmp_path_factory.mktemp("signer") / "key.json")
