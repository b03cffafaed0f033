import pytest
from hypothesis import HealthCheck, settings

from tests.lab.home import ROOT
from tests.lab.kafka import Kafka
from tests.lab.traffic import Traffic
from tests.lab.versions import pytest_collection_modifyitems, pytest_configure  # noqa: F401

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def kafka():
    """One broker that tests share. Use unique names on it, and start your own to stop or reconfigure one."""
    with Kafka() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def traffic(kafka):
    return Traffic(kafka.bootstrap)


@pytest.fixture(scope="session")
def shared():
    """Other people's files, which are kept beside the checkout and never in it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder
