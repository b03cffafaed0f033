"""Asking a Cluster about one topic or group by name."""

import time
from contextlib import closing

from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.cluster import BrokerCluster
from kafka_headroom.kafka.wire.connection import Connection
from kafka_headroom.model.cluster.protocol import LATEST
from kafka_headroom.model.names import NameFilter

EVERYTHING = NameFilter()


def connect(bootstrap, timeout=20, security=None, **options):
    return BrokerCluster(bootstrap.split(","), timeout, security or Security.plaintext(), **options)


def send(kafka, api, request):
    """A request that the product never sends, in the API's newest version."""
    with closing(Connection(kafka.bootstrap, {})) as connection:
        deadline = time.monotonic() + 60
        connection.open(deadline)
        return connection.exchange(api, api.newest, request.encode(version=api.newest), deadline)


def listed(cluster, group):
    cluster.topology(EVERYTHING)
    return next((found for found in cluster.groups().groups if found.name == group), None)


def positions(cluster, group):
    """The group's commits by topic and partition, read in a poll's order."""
    topology = cluster.topology(EVERYTHING)
    cluster.groups()
    commits = cluster.commits([group])
    assert not commits.group_fault.any()
    return {
        (topology.topics[topology.topic_of_row[row]], int(topology.partition_of_row[row])): int(offset)
        for row, offset in zip(commits.row, commits.offset, strict=True)
    }


def lags(cluster, group):
    committed = positions(cluster, group)
    topology = cluster.topology(EVERYTHING)
    ends = cluster.offsets(topology.all_rows, LATEST).offset
    return {
        (topic, partition): int(ends[topology.rows_of(topic)[partition]]) - offset
        for (topic, partition), offset in committed.items()
    }
