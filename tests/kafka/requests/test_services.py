"""Sizes and behaviour that no test broker shows, from replies in Kafka's wire format."""

import threading
import time
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from kafka_headroom.errors import ClusterError
from kafka_headroom.kafka.requests import commits, configs, offsets, sizes
from kafka_headroom.kafka.wire import apis
from kafka_headroom.kafka.wire.encoding import NO_TAGS, array, string
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, MAX_TIMESTAMP, Batch
from lab import wire_cluster
from lab.wire_cluster import RECORD_BYTES, WireCluster
from tests.kafka.support import EVERYTHING, connect

NOW = 1_800_000_000


@pytest.fixture
def brokers():
    return WireCluster(clock=lambda: NOW)


@pytest.fixture
def cluster(brokers):
    with closing(connect(brokers.bootstrap[0], connect=brokers.connect)) as connected:
        yield connected


def check_poll(cluster, brokers):
    topology = cluster.topology(EVERYTHING)
    assert set(cluster.offsets(topology.all_rows, EARLIEST).offset) == {0}
    names = [group.name for group in cluster.groups().groups]
    assert names == list(brokers.groups)
    found = cluster.commits(names)
    rows = [np.sort(np.concatenate([topology.rows_of(topic) for topic in brokers.topics_of(name)])) for name in names]
    assert np.array_equal(found.row, np.concatenate(rows))
    assert np.array_equal(found.offset, np.array([brokers.commit(name) for name in names])[found.group])
    assert set(cluster.offsets(topology.all_rows, LATEST).offset) == {brokers.end}
    assert set(cluster.sizes().leader) == {brokers.end * RECORD_BYTES}


def requests_in_poll(cluster, brokers):
    brokers.requests.clear()
    check_poll(cluster, brokers)
    return Counter(api for _, api in brokers.requests.elements())


@pytest.mark.parametrize("topics", [4, 2000])
def test_a_steady_poll_is_five_requests_for_each_broker_and_one_more(topics):
    brokers = WireCluster(topics, groups=max(3, topics // 4), clock=lambda: NOW)
    cluster = connect(brokers.bootstrap[0], connect=brokers.connect)
    check_poll(cluster, brokers)
    brokers.clock = lambda: NOW + 30
    expected = {"Metadata": 1, "ListOffsets": 6, "ListGroups": 3, "OffsetFetch": 3, "DescribeLogDirs": 3}
    assert requests_in_poll(cluster, brokers) == expected


def test_large_requests_are_split_and_give_the_same_answers(brokers, cluster, monkeypatch):
    monkeypatch.setattr(offsets, "ROWS_PER_REQUEST", 33)
    monkeypatch.setattr(commits, "REPLY_BYTES", 5000)
    monkeypatch.setattr(configs, "TOPICS_PER_REQUEST", 7)
    check_poll(cluster, brokers)
    sent = requests_in_poll(cluster, brokers)
    assert (sent["ListOffsets"], sent["OffsetFetch"]) == (34, 14)
    found = cluster.configs(brokers.topics)
    assert cluster.requests_sent()["DescribeConfigs"] == 8
    assert list(found) == brokers.topics
    assert all(config is cluster.configs(brokers.topics[:1])[brokers.topics[0]] for config in found.values())


def test_a_group_listed_twice_comes_once_from_its_real_coordinator(brokers, cluster):
    billing, truthful = "group-000001", brokers.listed_by
    brokers.listed_by = lambda node: truthful(node) + [billing] * (node == 1)
    sent = requests_in_poll(cluster, brokers)
    assert brokers.coordinator(billing) == 2
    assert (sent["FindCoordinator"], sent["OffsetFetch"]) == (1, 3)


def test_a_coordinator_that_moves_during_a_poll_is_followed(brokers, cluster):
    check_poll(cluster, brokers)
    brokers.coordinator = lambda _: 3
    found = cluster.commits(list(brokers.groups))
    assert not found.group_fault.any()
    assert len(found.row) == 50 * 4 * 10
    assert cluster.requests_sent()["FindCoordinator"] == 1


@pytest.mark.parametrize("finds_coordinators", [True, False])
def test_a_group_that_the_listing_hides_is_looked_up_once(brokers, cluster, finds_coordinators):
    check_poll(cluster, brokers)
    billing, truthful = "group-000001", brokers.listed_by
    brokers.listed_by = lambda node: [name for name in truthful(node) if name != billing]
    if not finds_coordinators:
        del brokers.handlers[apis.FIND_COORDINATOR]
    late = connect(brokers.bootstrap[0], connect=brokers.connect)
    for _ in range(3):
        late.topology(EVERYTHING)
        late.groups()
        assert set(late.commits([billing]).offset) == {brokers.commit(billing)}
    sent = late.requests_sent()
    assert (sent.get("FindCoordinator"), sent["OffsetFetch"]) == ((1, 3) if finds_coordinators else (None, 6))


def test_apis_that_a_service_lacks_cost_only_what_needs_them(brokers, cluster):
    for api in (apis.DESCRIBE_LOG_DIRS, apis.DESCRIBE_CONFIGS, apis.DESCRIBE_GROUPS):
        del brokers.handlers[api]
    brokers.newest[apis.LIST_OFFSETS] = 6
    rows, topic = cluster.topology(EVERYTHING).all_rows, brokers.topics[0]
    names = [group.name for group in cluster.groups().groups]
    assert set(cluster.sizes().fault) == set(cluster.offsets(rows, MAX_TIMESTAMP).fault) == {Fault.UNSUPPORTED}
    assert cluster.configs([topic]) == {topic: Fault.UNSUPPORTED}
    assert set(cluster.broker_configs().values()) == {Fault.UNSUPPORTED}
    assert cluster.memberships(names) == {}
    assert set(cluster.batches(rows, rows)) == {Batch.UNKNOWN}
    assert set(cluster.first_records(rows, rows).fault) == {Fault.UNSUPPORTED} == {cluster.sample(0, 0, 5, 5)}
    assert set(cluster.offsets(rows, LATEST).offset) == {brokers.end}
    assert not cluster.commits(names).group_fault.any()


def test_an_empty_size_reply_from_before_kafka_3_2_is_a_refusal(brokers, cluster):
    brokers.newest[apis.DESCRIBE_LOG_DIRS] = 2
    brokers.handlers[apis.DESCRIBE_LOG_DIRS] = lambda *_: array([])
    cluster.topology(EVERYTHING)
    assert set(cluster.sizes().fault) == {Fault.DENIED}


def test_a_service_that_never_gives_sizes_is_seldom_asked_and_stays_readable(brokers, cluster):
    def hang_up(*_):
        raise TimeoutError

    answer, brokers.handlers[apis.DESCRIBE_LOG_DIRS] = brokers.handlers[apis.DESCRIBE_LOG_DIRS], hang_up
    readable = []
    for _ in range(sizes.PAUSE_POLLS):
        rows = cluster.topology(EVERYTHING).all_rows
        assert set(cluster.sizes().fault) == {Fault.UNAVAILABLE}
        readable.append(not cluster.offsets(rows, 0).fault.any())
    assert readable == [False] * sizes.MISSES_BEFORE_PAUSE + [True] * (sizes.PAUSE_POLLS - sizes.MISSES_BEFORE_PAUSE)
    brokers.handlers[apis.DESCRIBE_LOG_DIRS] = answer
    for _ in range(2):
        check_poll(cluster, brokers)


@pytest.mark.parametrize("api", [apis.LIST_OFFSETS, apis.OFFSET_FETCH], ids=lambda api: api.name)
@pytest.mark.parametrize("spoil", [lambda reply: reply[:40], lambda _: array([])], ids=["cut", "empty"])
def test_a_broken_reply_is_unknown_for_that_broker_only(brokers, cluster, api, spoil):
    honest = brokers.handlers[api]
    brokers.handlers[api] = lambda node, body: spoil(honest(node, body)) if node == 2 else honest(node, body)
    topology = cluster.topology(EVERYTHING)
    names = [group.name for group in cluster.groups().groups]
    if api is apis.LIST_OFFSETS:
        faults, brokers = cluster.offsets(topology.all_rows, LATEST).fault, topology.leader
    else:
        faults, brokers = cluster.commits(names).group_fault, np.array([brokers.coordinator(name) for name in names])
    assert np.array_equal(faults, np.where(brokers == 2, Fault.UNAVAILABLE, Fault.NONE))


def test_a_slow_source_of_metadata_does_not_fail_the_poll(brokers):
    thaw, honest = threading.Event(), brokers.metadata
    cluster = connect(brokers.bootstrap[0], timeout=8, connect=brokers.connect)
    before = cluster.topology(EVERYTHING)
    brokers.handlers[apis.METADATA] = lambda node, body: (node == 1 and thaw.wait(), honest(node, body))[1]
    try:
        assert cluster.topology(EVERYTHING) is before
        assert cluster.topology(EVERYTHING) is before
        assert brokers.requests[1, "Metadata"] == 2
    finally:
        thaw.set()


def test_metadata_does_not_come_from_one_broker_for_ever(brokers, cluster):
    assert len({cluster.topology(EVERYTHING) for _ in range(30)}) == 1
    assert {node for node, _ in brokers.requests} == {1, 2, 3}


def test_a_throttled_client_waits_and_says_so_when_it_cannot(brokers, cluster):
    rows = cluster.topology(EVERYTHING).all_rows
    brokers.throttle_ms, began = 300, time.monotonic()
    cluster.offsets(rows, LATEST)
    brokers.throttle_ms = 60_000
    assert not cluster.offsets(rows, LATEST).fault.any()
    assert time.monotonic() - began >= 0.3
    brokers.requests.clear()
    assert set(cluster.offsets(rows, LATEST).fault) == {Fault.UNAVAILABLE}
    with pytest.raises(ClusterError, match="throttles this client"):
        cluster.topology(EVERYTHING)
    assert not brokers.requests


def test_a_broker_without_offset_fetch_6_is_refused_by_name(brokers, cluster):
    brokers.newest[apis.OFFSET_FETCH] = 5
    with pytest.raises(ClusterError, match=r"is too old.*Kafka 2\.8 or later"):
        cluster.topology(EVERYTHING)


def directory(name, topics):
    return bytes(2) + string(name) + topics + bytes(16) + NO_TAGS


def test_what_redpanda_has_uploaded_is_not_taken_for_the_local_size(brokers, cluster):
    local = brokers.log_dirs(1, b"")[3:]
    uploaded = string(brokers.topics[0]) + array([bytes(4) + (7).to_bytes(8) + bytes(10)]) + NO_TAGS
    both = array([local, directory("remote://bucket", array([uploaded]))])
    brokers.handlers[apis.DESCRIBE_LOG_DIRS] = lambda *_: bytes(2) + both
    cluster.topology(EVERYTHING)
    sizes = cluster.sizes()
    assert set(sizes.leader) == {brokers.end * RECORD_BYTES}
    assert {(each.path, each.total_bytes, each.usable_bytes) for each in sizes.log_dirs} == {("/data", -1, -1)}


def test_empty_directories_are_how_redpanda_refuses_sizes(brokers, cluster):
    brokers.handlers[apis.DESCRIBE_LOG_DIRS] = lambda *_: bytes(2) + array([directory("/data", array([]))])
    cluster.topology(EVERYTHING)
    assert set(cluster.sizes().fault) == {Fault.DENIED}


@pytest.mark.parametrize(
    ("settings", "tiered"),
    [
        ({"remote.storage.enable": "false"}, False),
        ({"confluent.tier.enable": "true"}, True),
        ({"redpanda.remote.write": "true"}, True),
        ({"redpanda.remote.write": "true", "redpanda.storage.mode": "unset"}, True),
        ({"redpanda.remote.write": "true", "redpanda.storage.mode": "local"}, False),
        ({"redpanda.remote.write": "false", "redpanda.storage.mode": "tiered"}, True),
        ({"redpanda.storage.mode": "cloud"}, True),
    ],
)
def test_lookups_go_four_at_a_time_under_any_vendors_tiering(brokers, cluster, monkeypatch, settings, tiered):
    monkeypatch.setattr(wire_cluster, "SETTINGS", wire_cluster.SETTINGS | settings)
    rows = cluster.topology(EVERYTHING).all_rows
    assert set(cluster.offsets(rows, (brokers.began + 5) * 1000).offset) == {5}
    assert cluster.requests_sent()["ListOffsets"] == (50 + 38 + 38 if tiered else 3)
