"""Some services offer only old versions of an API. A real broker still speaks those, so it can stand in."""

import re
from contextlib import closing

import numpy as np

from kafka_headroom.kafka.wire import apis
from kafka_headroom.kafka.wire.connection import Connection
from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST
from kafka_headroom.model.names import NameFilter
from lab.traffic import unique
from tests.kafka.support import connect

OLDEST = {api.key: api.oldest for api in vars(apis).values() if isinstance(api, apis.Api)}


class Oldest(Connection):
    def open(self, deadline):
        offered = super().open(deadline)
        return {key: (low, max(low, OLDEST.get(key, high))) for key, (low, high) in offered.items()}


def everything_about(cluster, name):
    topology = cluster.topology(NameFilter(re.compile(name)))
    rows, at = topology.all_rows, np.array([0, 2])
    lookups = [cluster.offsets(rows, time) for time in (EARLIEST, LATEST, 0)] + [cluster.first_records(rows, at)]
    arrays = [topology.leader, topology.in_sync, cluster.sizes().leader, cluster.batches(rows, at)]
    arrays += [column for found in lookups for column in (found.offset, found.timestamp_ms, found.fault)]
    groups = [group for group in cluster.groups().groups if group.name == name]
    arrays += vars(cluster.commits([name])).values()
    return [array.tolist() for array in arrays], groups, cluster.memberships([name]), cluster.configs([name])


def test_the_oldest_versions_give_the_same_answers(kafka, traffic, cluster):
    name = traffic.create(unique("old"), {"segment.bytes": 1 << 24}, partitions=2)
    for partition in (0, 1):
        traffic.produce(name, [None] * 5, partition)
    traffic.commit(name, name, {0: 1, 1: 3})
    with closing(connect(kafka.bootstrap, connect=Oldest)) as old:
        assert everything_about(old, name) == everything_about(cluster, name)
        assert old.commits([name]).offset.tolist() == [1, 3]
        assert set(old.topology(NameFilter()).topic_ids) == {""}
