from types import SimpleNamespace

import numpy as np
import pytest

from kafka_headroom.audit.outage.disks import Volumes
from kafka_headroom.model.cluster.protocol import LogDir

GIB = 1 << 30


def extra_on_each(hosts, *log_dirs):
    """Each directory is (broker, usable GiB of 100, GiB of logs), and holds a replica of a row that gains 1 byte."""
    brokers = {broker: f"{host}:909{broker}" for broker, host in enumerate(hosts, 1)}
    dirs = [
        LogDir(broker, f"/data{at}", 100 * GIB, int(usable * GIB), logs * GIB, np.array([0], np.int32))
        for at, (broker, usable, logs) in enumerate(log_dirs)
    ]
    return [disk.extra_bytes for disk in Volumes(SimpleNamespace(brokers=brokers), dirs).after(np.ones(1))]


@pytest.mark.parametrize(
    ("hosts", "log_dirs", "extra"),
    [
        pytest.param("a", [(1, 60, 20), (1, 59.99, 20)], [2, 2], id="two directories on one volume"),
        pytest.param("a", [(1, 60, 40), (1, 70, 30)], [1, 1], id="two disks of one size"),
        pytest.param("aa", [(1, 60, 20), (2, 60, 20)], [2, 2], id="two brokers on one machine"),
        pytest.param("ab", [(1, 60, 20), (2, 60, 20)], [1, 1], id="two machines"),
        pytest.param("aa", [(1, 60, 40), (2, 60, 40)], [1, 1], id="two machines behind one address"),
    ],
)
def test_directories_that_share_a_volume_share_its_room(hosts, log_dirs, extra):
    assert extra_on_each(hosts, *log_dirs) == extra
