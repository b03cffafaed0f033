from contextlib import closing

import pytest

from tests.brokers.looking import connect
from tests.lab.versions import pytest_collection_modifyitems, pytest_configure  # noqa: F401


@pytest.fixture
def cluster(kafka):
    with closing(connect(kafka.bootstrap)) as connected:
        yield connected
