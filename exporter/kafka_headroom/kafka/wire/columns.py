"""The large replies, decoded into arrays without an object for each partition.

On anything unexpected (a tagged field, an old version, a byte too many) the reply goes to kafka-python's decoder,
whose result is the same.
"""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TypeVar

import numpy as np
from kafka.protocol.admin.cluster import DescribeLogDirsResponse
from kafka.protocol.consumer import ListOffsetsResponse, OffsetFetchResponse

from kafka_headroom.arrays import Ints
from kafka_headroom.kafka.wire.apis import DESCRIBE_LOG_DIRS, LIST_OFFSETS, OFFSET_FETCH, Api
from kafka_headroom.kafka.wire.encoding import INT16, read_string, read_varint
from kafka_headroom.kafka.wire.rows import AFTER_METADATA, THROTTLE_BYTES, ReplyScanner, ShapeCache, expect, items_at

T = TypeVar("T")

_OFFSET = np.dtype([("partition", ">i4"), ("error", ">i2"), ("timestamp", ">i8"), ("offset", ">i8"), ("epoch", ">i4")])
_OFFSET_WIDTH = _OFFSET.itemsize + 1  # tags
_offset_fields = attrgetter("partition_index", "error_code", "timestamp", "offset", "leader_epoch")
_REPLICA = np.dtype([("partition", ">i4"), ("size", ">i8"), ("lag", ">i8"), ("future", "?")])
_REPLICA_WIDTH = _REPLICA.itemsize + 1
_replica_fields = attrgetter("partition_index", "partition_size", "offset_lag", "is_future_key")
_VOLUME = np.dtype([("total", ">i8"), ("usable", ">i8")])
_COMMIT = np.dtype([("partition", ">i4"), ("offset", ">i8"), ("epoch", ">i4")])
_commit_fields = attrgetter("partition_index", "committed_offset", "committed_leader_epoch", "error_code")


@dataclass
class Table:
    """A column for each field of a partition, and `topic`. The sections are groups or log directories."""

    columns: dict[str, Ints]
    sections: list[tuple[str, int]] = field(default_factory=list)  # name and error; the column `section` indexes it
    error: int = 0
    volumes: list[tuple[int, int]] = field(default_factory=list)  # each log directory's total and usable bytes, or -1

    def __getitem__(self, column: str) -> Ints:
        return self.columns[column]


def fast_or_library(api: Api, version: int, fast: Callable[[], T], library: Callable[[], T]) -> T:
    if version >= api.flexible_from:
        try:
            return fast()
        except (ValueError, IndexError, OverflowError, struct.error):
            pass
    return library()


def offsets(shapes: ShapeCache, data: bytes, version: int) -> Table:
    def fast() -> Table:
        shape = shapes.of(data, version, lambda scan: scan.topics(THROTTLE_BYTES, _OFFSET_WIDTH))
        return Table(shape.gather(data, _OFFSET))

    def library() -> Table:
        rows = [
            (0, shapes.index(topic.name), *_offset_fields(row))
            for topic in ListOffsetsResponse.decode(data, version=version).topics
            for row in topic.partitions
        ]
        return Table(_columns(rows, _OFFSET))

    return fast_or_library(LIST_OFFSETS, version, fast, library)


def replicas(shapes: ShapeCache, data: bytes, version: int) -> Table:
    def directories(scan: ReplyScanner) -> int:
        scan.error, at = INT16(data, THROTTLE_BYTES) if version >= 3 else (0, THROTTLE_BYTES)
        count, at = read_varint(data, at)
        expect(count)
        for _ in range(count - 1):
            error, at = INT16(data, at)
            directory, at = read_string(data, at)
            at = scan.ignore(scan.topics(at, _REPLICA_WIDTH), _VOLUME.itemsize if version >= 4 else 0)
            at = scan.end_section(directory, error, at)
        return at

    def fast() -> Table:
        shape = shapes.of(data, version, directories)
        volumes = items_at(data, shape.ignored, _VOLUME).tolist() if version >= 4 else [(-1, -1)] * len(shape.sections)
        return Table(shape.gather(data, _REPLICA), shape.sections, shape.error, volumes)

    def library() -> Table:
        reply = DescribeLogDirsResponse.decode(data, version=version)
        rows = [
            (index, shapes.index(topic.name), *_replica_fields(row))
            for index, directory in enumerate(reply.results)
            for topic in directory.topics
            for row in topic.partitions
        ]
        sections = [(directory.log_dir, directory.error_code) for directory in reply.results]
        volumes = [(directory.total_bytes, directory.usable_bytes) for directory in reply.results]
        return Table(_columns(rows, _REPLICA), sections, reply.error_code, volumes)

    return fast_or_library(DESCRIBE_LOG_DIRS, version, fast, library)


def commits(shapes: ShapeCache, data: bytes, version: int) -> Table:
    def groups(scan: ReplyScanner) -> int:
        count, at = read_varint(data, THROTTLE_BYTES)
        expect(count)
        for _ in range(count - 1):
            group, at = read_string(data, at)
            error, at = INT16(data, scan.topics(at, width=None))
            at = scan.end_section(group, error, at)
        return at

    def fast() -> Table:
        shape = shapes.of(data, version, groups)
        errors = items_at(data, shape.ends - AFTER_METADATA, np.dtype(">i2")).astype(np.int64)
        return Table(shape.gather(data, _COMMIT) | {"error": errors}, shape.sections)

    def library() -> Table:
        reply = OffsetFetchResponse.decode(data, version=version)
        rows = [
            (index, shapes.index(topic.name), *_commit_fields(row))
            for index, group in enumerate(reply.groups)
            for topic in group.topics
            for row in topic.partitions
        ]
        return commit_table(rows, [(group.group_id, group.error_code) for group in reply.groups])

    return fast_or_library(OFFSET_FETCH, version, fast, library)


def commit_table(rows: Sequence[tuple[int, ...]], groups: list[tuple[str, int]], *more: str) -> Table:
    """From rows of section, topic, partition, offset, leader epoch, error and any more."""
    return Table(_columns(rows, _COMMIT, "error", *more), groups)


def _columns(rows: Sequence[tuple[int, ...]], row: np.dtype[np.void], *more: str) -> dict[str, Ints]:
    names = ("section", "topic", *(row.names or ()), *more)
    return dict(zip(names, np.array(rows, dtype=np.int64).reshape(-1, len(names)).T, strict=True))
