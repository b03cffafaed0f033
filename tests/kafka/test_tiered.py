import time
from contextlib import closing

import numpy as np
import pytest

from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST
from lab.tiered import TIERED_TOPIC, tiered_kafka, wait_until_remote
from lab.traffic import Traffic
from tests.kafka.support import EVERYTHING, connect

DAY = 86400


@pytest.mark.kafka_since("3.9")
def test_records_in_remote_storage_are_retained_and_have_their_times():
    first = int(time.time()) - 5000
    with tiered_kafka() as kafka, closing(connect(kafka.bootstrap)) as cluster:
        traffic = Traffic(kafka.bootstrap)
        traffic.create("archive", TIERED_TOPIC | {"retention.ms": DAY * 1000}, partitions=2)
        for partition in (0, 1):
            traffic.produce("archive", range(first, first + 50), partition)
        for partition in (0, 1):
            wait_until_remote(kafka, "archive", 50, partition)

        rows = cluster.topology(EVERYTHING).rows_of("archive")
        limits = cluster.configs(["archive"])["archive"].limits
        assert (limits.tiered, limits.retention_seconds) == (True, DAY)
        assert cluster.offsets(rows, EARLIEST).offset.tolist() == [0, 0]
        assert cluster.offsets(rows, LATEST).offset.tolist() == [50, 50]
        assert cluster.offsets(rows, (first + 20) * 1000).offset.tolist() == [20, 20]
        assert cluster.sizes().leader[rows].tolist() == [0, 0]  # local bytes only
        found = cluster.first_records(rows, np.array([7, 30]))
        assert found.timestamp_ms.tolist() == [(first + 7) * 1000, (first + 30) * 1000]
