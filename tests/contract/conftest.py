import re
from contextlib import closing

import pytest

from kafka_headroom.model.names import NameFilter
from lab.traffic import unique
from tests.contract.stages import RealStage, SimulatedStage


@pytest.fixture(params=["broker", "simulator"])
def stage(request):
    staged = RealStage(request.getfixturevalue("traffic")) if request.param == "broker" else SimulatedStage()
    with closing(staged.cluster):
        yield staged


@pytest.fixture
def cluster(stage):
    return stage.cluster


@pytest.fixture
def name():
    """Every topic and group of a test begins with this."""
    return unique("contract")


@pytest.fixture
def look(cluster, name):
    """Begin a poll of the test's own topics."""
    own = NameFilter(include=re.compile(f"{name}.*"))
    return lambda: cluster.topology(own)
