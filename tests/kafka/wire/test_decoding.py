"""Our encoders and decoders against kafka-python's, on replies that its encoder writes."""

import dataclasses
import uuid
from contextlib import contextmanager
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kafka.protocol.admin import DescribeConfigsResponse, DescribeLogDirsResponse
from kafka.protocol.consumer import ListOffsetsResponse, OffsetFetchRequest, OffsetFetchResponse
from kafka.protocol.metadata import MetadataResponse

from kafka_headroom.kafka.requests import commits, configs, offsets
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.wire import apis, columns, metadata
from kafka_headroom.kafka.wire.rows import ShapeCache
from tests.kafka.support import EVERYTHING

TOPICS = {b"a": 0, b"orders": 1, b"t" * 200: 2}
int16, int32, int64 = (st.integers(-(2**bits), 2**bits - 1) for bits in (15, 31, 63))
topic_names = st.sampled_from([*(name.decode() for name in TOPICS), "filtered-out"])
notes = st.sampled_from([None, "", "AgAAAZt7sK3A", "\x00\x01", "é" * 63, "x" * 127, "y" * 20_000])


def some(kind, most=3, **fields):
    return st.lists(st.builds(kind, **fields), max_size=most)


def offset_replies():
    topic = ListOffsetsResponse.ListOffsetsTopicResponse
    row = topic.ListOffsetsPartitionResponse
    rows = some(row, partition_index=int32, error_code=int16, timestamp=int64, offset=int64, leader_epoch=int32)
    rows |= rows.map(lambda few: few[:1] * 130)  # a count of two bytes
    return st.builds(ListOffsetsResponse, topics=some(topic, name=topic_names, partitions=rows))


def replica_replies():
    directory = DescribeLogDirsResponse.DescribeLogDirsResult
    topic = directory.DescribeLogDirsTopic
    sizes = {"partition_size": int64, "offset_lag": int64, "is_future_key": st.booleans()}
    topics = some(
        topic, name=topic_names, partitions=some(topic.DescribeLogDirsPartition, partition_index=int32, **sizes)
    )
    results = some(
        directory, error_code=int16, log_dir=st.text(max_size=5), topics=topics, total_bytes=int64, usable_bytes=int64
    )
    return st.builds(DescribeLogDirsResponse, error_code=int16, results=results)


def commit_replies():
    group = OffsetFetchResponse.OffsetFetchResponseGroup
    topic = group.OffsetFetchResponseTopics
    row = topic.OffsetFetchResponsePartitions
    rows = some(
        row,
        partition_index=int32,
        committed_offset=int64,
        committed_leader_epoch=int32,
        metadata=notes,
        error_code=int16,
    )
    rows |= rows.map(lambda few: few[:1] * 3)
    topics = some(topic, name=topic_names, partitions=rows)
    return st.builds(
        OffsetFetchResponse, groups=some(group, group_id=st.text(max_size=5), topics=topics, error_code=int16)
    )


def metadata_replies():
    topic, nodes = MetadataResponse.MetadataResponseTopic, st.lists(st.integers(0, 5), max_size=3)
    lists = {"replica_nodes": nodes, "isr_nodes": nodes, "offline_replicas": nodes}
    rows = some(
        topic.MetadataResponsePartition, partition_index=st.integers(0, 4), leader_id=st.integers(-1, 5), **lists
    )
    topics = some(topic, name=topic_names, topic_id=st.none() | st.uuids(), partitions=rows)
    hosts = st.sampled_from(["kafka", "::1"])
    brokers = some(MetadataResponse.MetadataResponseBroker, node_id=int32, host=hosts, port=int32, rack=notes)
    return st.builds(MetadataResponse, brokers=brokers, cluster_id=notes, controller_id=int32, topics=topics)


def config_replies():
    result = DescribeConfigsResponse.DescribeConfigsResult
    entry, sources, values = result.DescribeConfigsResourceResult, st.integers(0, 5), st.sampled_from([None, "", "12"])
    synonyms = some(
        entry.DescribeConfigsSynonym, name=st.sampled_from(["a.ms", "a.hours"]), value=values, source=sources
    )
    fields = {"value": values, "config_source": sources, "is_sensitive": st.booleans(), "synonyms": synonyms}
    entries = some(entry, name=st.sampled_from(["retention.ms", "segment.ms"]), **fields)
    errors = st.sampled_from([0, 0, 3, 29])
    results = some(result, error_code=errors, error_message=notes, resource_name=topic_names, configs=entries)
    return st.builds(DescribeConfigsResponse, results=results)


def table_reader(decode):
    def new_reader():
        shapes = ShapeCache(TOPICS)

        def read(data, version):
            table = decode(shapes, data, version)
            values = {name: column.tolist() for name, column in table.columns.items()}
            return values, table.sections, table.error, table.volumes

        return read

    return new_reader


def metadata_reader():
    last = [None]

    def read(data, version):
        last[0] = metadata.decode(data, version, last[0])
        return last[0]

    return read


@dataclasses.dataclass
class Case:
    api: apis.Api
    replies: st.SearchStrategy
    new_reader: object  # a reader remembers what it has seen
    module: object

    def draw(self, data):
        version = data.draw(st.integers(max(self.api.oldest, self.api.flexible_from), self.api.newest))
        return bytes(data.draw(self.replies).encode(version=version)), version

    @contextmanager
    def only(self, way):
        with mock.patch.object(self.module, "fast_or_library", lambda _api, _version, *ways: ways[way]()):
            yield

    def by_library(self, reply, version):
        with self.only(1):
            return self.new_reader()(reply, version)


CASES = [
    Case(apis.LIST_OFFSETS, offset_replies(), table_reader(columns.offsets), columns),
    Case(apis.DESCRIBE_LOG_DIRS, replica_replies(), table_reader(columns.replicas), columns),
    Case(replace(apis.OFFSET_FETCH, oldest=8), commit_replies(), table_reader(columns.commits), columns),
    Case(apis.METADATA, metadata_replies(), metadata_reader, metadata),
    Case(apis.DESCRIBE_CONFIGS, config_replies(), lambda: configs.ConfigLookup(None).decode, configs),
]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.api.name)


@each_case
@settings(max_examples=30)
@given(data=st.data())
def test_the_fast_decoder_equals_the_librarys_whatever_it_saw_before(case, data):
    read, first, second = case.new_reader(), case.draw(data), case.draw(data)
    for reply, version in (first, first, second):
        expected = case.by_library(reply, version)
        with case.only(0):
            assert read(reply, version) == expected


@each_case
@settings(max_examples=20)
@given(data=st.data())
def test_a_changed_byte_or_a_tagged_field_is_read_as_the_library_reads_it(case, data):
    reply, version = case.draw(data)
    read = case.new_reader()
    for at in data.draw(st.lists(st.integers(4, min(400, len(reply) - 1)), min_size=10, max_size=10)):
        for replacement in (b"\x01", b"\x02", b"\x01\x63\x02hi"):  # the last is one unknown tag, if tags go there
            changed = reply[:at] + replacement + reply[at + 1 :]
            read(reply, version)
            try:
                expected = case.by_library(changed, version)
            except Exception:
                continue
            assert read(changed, version) == expected


def test_a_tagged_field_in_a_row_falls_back():
    row = (7).to_bytes(4) + bytes(2) + (5).to_bytes(8) + (9).to_bytes(8) + bytes(4)
    reply = bytes(4) + b"\x02\x02a\x03" + row + b"\x01\x63\x02hi" + row + b"\x00" + b"\x00\x00"
    case = CASES[0]
    with case.only(0), pytest.raises((ValueError, IndexError)):
        case.new_reader()(reply, 10)
    assert case.new_reader()(reply, 10)[0]["offset"] == [9, 9]


def layout_of(sizes):
    partitions = metadata.Partitions()
    for name, count in sizes.items():
        partitions.topics.append((name, uuid.uuid4().bytes, count))
        for partition in reversed(range(count)):
            partitions.add(partition, 1, (1,), (1,))
    return Layout.of(metadata.Metadata("id", {1: "kafka:9092"}, partitions), EVERYTHING)


@given(st.data(), st.booleans(), st.integers(7, apis.LIST_OFFSETS.newest))
def test_offset_requests_equal_the_librarys(data, stable, version):
    layout = layout_of({"b": 2, "t" * 200: 150, "a": 1})
    rows = np.array(sorted(data.draw(st.sets(st.integers(0, 152), min_size=1) | st.just(range(153)))))
    arguments = (layout, rows, rows * 1000 + data.draw(st.integers(-3, 2**50)), stable, 5000, version)
    assert offsets.encode(*arguments) == offsets.encode_with_library(*arguments)


@given(st.lists(st.text(max_size=200), max_size=4))
def test_commit_requests_equal_the_librarys(groups):
    asked = [OffsetFetchRequest.OffsetFetchRequestGroup(group_id=name, topics=None) for name in groups]
    assert commits.encode(apis.OFFSET_FETCH, groups, 8) == OffsetFetchRequest(groups=asked).encode(version=8)
