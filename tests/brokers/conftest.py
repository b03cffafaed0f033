from contextlib import closing

import pytest

from tests.brokers.looking import connect


@pytest.fixture
def cluster(kafka):
    with closing(connect(kafka.bootstrap)) as connected:
        yield connected
