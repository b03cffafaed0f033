import os
import socket
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from lab import forking, product
from lab.certificates import Identity
from lab.home import ROOT
from lab.kafka import Kafka
from lab.traffic import Traffic
from lab.versions import pytest_collection_modifyitems, pytest_configure  # noqa: F401
from tests.kafka.support import connect

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


_STARTED_AS_USERS_DO = {"end_to_end", "deploy", "kafka", "readers"}


@pytest.fixture(scope="session")
def _fork_server():
    forking.start_server()


@pytest.fixture(scope="module", autouse=True)
def _forked_commands(request, _fork_server):
    """The imports cost more than most commands."""
    product.FORKING = request.path.relative_to(ROOT / "tests").parts[0] not in _STARTED_AS_USERS_DO


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("KAFKA_HEADROOM_")]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    """No proxy, and nowhere for the AWS library to look for credentials but the variables that a test sets."""
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CREDENTIAL_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture(scope="session")
def ca():
    return Identity.authority()


@pytest.fixture(scope="session")
def kafka():
    """One broker that tests share. Use unique names on it, and start your own to stop or reconfigure one."""
    with Kafka() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def traffic(kafka):
    return Traffic(kafka.bootstrap)


@pytest.fixture
def cluster(kafka):
    """The product's own client, on the shared broker."""
    with closing(connect(kafka.bootstrap, timeout=30)) as connected:
        yield connected


@pytest.fixture
def closed_port():
    """HOST:PORT that refuses connections: bound, so that nothing else can take it, but not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session")
def shared():
    """Other people's files, which are kept beside the checkout and never in it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder
