"""The large replies, decoded into arrays without an object for each partition.

A walk in Python finds each topic's run of rows, and NumPy gathers their fields. On anything unexpected (a tagged
field, an old version, a byte too many) the reply goes to kafka-python's decoder, whose result is the same.
"""

import struct
from array import array
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from kafka.protocol.admin import DescribeLogDirsResponse
from kafka.protocol.consumer import ListOffsetsResponse, OffsetFetchResponse

from kafka_headroom.cluster.wire.apis import DESCRIBE_LOG_DIRS, LIST_OFFSETS, OFFSET_FETCH, Api
from kafka_headroom.cluster.wire.encoding import INT16, read_string, read_varint
from kafka_headroom.model.arrays import Ints

T = TypeVar("T")
TopicIndex = Mapping[bytes, int]  # a topic that is not in it gets -1

_OFFSET = np.dtype([("partition", ">i4"), ("error", ">i2"), ("timestamp", ">i8"), ("offset", ">i8")])
_OFFSET_WIDTH = _OFFSET.itemsize + 5  # leader epoch, tags
_REPLICA = np.dtype([("partition", ">i4"), ("size", ">i8"), ("lag", ">i8"), ("future", "i1")])
_REPLICA_WIDTH = _REPLICA.itemsize + 1
_COMMIT = np.dtype([("partition", ">i4"), ("offset", ">i8")])
_BEFORE_METADATA, _AFTER_METADATA = 16, 3  # partition, offset and leader epoch; error and tags


@dataclass
class Table:
    """A column for each field of a partition, and `topic`. The sections are groups or log directories."""

    columns: dict[str, Ints]
    sections: list[tuple[str, int]] = field(default_factory=list)  # name and error; the column `section` indexes it
    error: int = 0

    def __getitem__(self, column: str) -> Ints:
        return self.columns[column]


def fast_or_library(api: Api, version: int, fast: Callable[[], T], library: Callable[[], T]) -> T:
    if version >= api.flexible_from:
        try:
            return fast()
        except (ValueError, IndexError, OverflowError, struct.error):
            pass
    return library()


def expect(condition: object) -> None:
    if not condition:
        raise ValueError("not the usual layout")


def offsets(topics: TopicIndex, data: bytes, version: int) -> Table:
    def fast() -> Table:
        runs = _Runs(data, topics)
        _expect_end(data, runs.walk_topics(4, _OFFSET_WIDTH))
        return Table(runs.gather(_OFFSET))

    def library() -> Table:
        rows = [
            (0, topics.get(topic.name.encode(), -1), row.partition_index, row.error_code, row.timestamp, row.offset)
            for topic in ListOffsetsResponse.decode(data, version=version).topics
            for row in topic.partitions
        ]
        return Table(_columns(rows, *_names(_OFFSET)))

    return fast_or_library(LIST_OFFSETS, version, fast, library)


def replicas(topics: TopicIndex, data: bytes, version: int) -> Table:
    def fast() -> Table:
        runs = _Runs(data, topics)
        error, at = INT16(data, 4) if version >= 3 else (0, 4)
        count, at = read_varint(data, at)
        for _ in range(count - 1):
            directory_error, at = INT16(data, at)
            directory, at = read_string(data, at)
            at = runs.walk_topics(at, _REPLICA_WIDTH) + (16 if version >= 4 else 0)  # total and usable bytes
            at = runs.end_section(directory, directory_error, at)
        _expect_end(data, at)
        return Table(runs.gather(_REPLICA), runs.sections, error)

    def library() -> Table:
        reply = DescribeLogDirsResponse.decode(data, version=version)
        rows = [
            (index, topics.get(topic.name.encode(), -1), *row)
            for index, directory in enumerate(reply.results)
            for topic in directory.topics
            for row in map(_replica_fields, topic.partitions)
        ]
        sections = [(directory.log_dir, directory.error_code) for directory in reply.results]
        return Table(_columns(rows, *_names(_REPLICA)), sections, reply.error_code)

    return fast_or_library(DESCRIBE_LOG_DIRS, version, fast, library)


def commits(topics: TopicIndex, data: bytes, version: int) -> Table:
    def fast() -> Table:
        runs = _Runs(data, topics)
        count, at = read_varint(data, 4)
        for _ in range(count - 1):
            group, at = read_string(data, at)
            error, at = INT16(data, runs.walk_topics(at, width=None))
            at = runs.end_section(group, error, at)
        _expect_end(data, at)
        return Table(runs.gather(_COMMIT, trailing_error=True), runs.sections)

    def library() -> Table:
        groups = OffsetFetchResponse.decode(data, version=version).groups
        rows = [
            (index, topics.get(topic.name.encode(), -1), row.partition_index, row.committed_offset, row.error_code)
            for index, group in enumerate(groups)
            for topic in group.topics
            for row in topic.partitions
        ]
        return commit_table(rows, [(group.group_id, group.error_code) for group in groups])

    return fast_or_library(OFFSET_FETCH, version, fast, library)


def commit_table(rows: list[tuple[int, ...]], groups: list[tuple[str, int]]) -> Table:
    """From rows of section, topic, partition, offset and error."""
    return Table(_columns(rows, *_names(_COMMIT), "error"), groups)


class _Runs:
    """Where the rows lie, as runs of equal width."""

    def __init__(self, data: bytes, topics: TopicIndex) -> None:
        self.sections: list[tuple[str, int]] = []
        self._data, self._topics = data, topics
        self._runs = array("q")  # section, topic, start, width, count
        self._uneven = array("q")  # start and end of each row in the runs of width 0

    def walk_topics(self, at: int, width: int | None) -> int:
        """Without a width the rows are commits, which are as wide as their metadata makes them."""
        data, index_of, add, section = self._data, self._topics.get, self._runs.extend, len(self.sections)
        topics, at = read_varint(data, at)
        for _ in range(topics - 1):
            size, at = read_varint(data, at)
            topic = index_of(data[at : at + size - 1], -1)
            count, start = read_varint(data, at + size - 1)
            count -= 1
            if size == 0 or count < 0:
                raise ValueError("a null name or array")
            step, at = (width, start + width * count) if width else self._walk_commits(start, count)
            if data[at]:
                raise ValueError("a tagged field")
            add((section, topic, start, step, count))
            at += 1
        return at

    def _walk_commits(self, at: int, count: int) -> tuple[int, int]:
        data = self._data
        if count and (size := data[at + _BEFORE_METADATA]) < 0x80:
            width = _BEFORE_METADATA + (size or 1) + _AFTER_METADATA
            end = at + width * count
            if data[at + _BEFORE_METADATA : end : width].count(size) == count:
                return width, end
        add = self._uneven.append
        for _ in range(count):
            add(at)
            size, at = read_varint(data, at + _BEFORE_METADATA)
            at += (size or 1) - 1 + _AFTER_METADATA
            add(at)
        return 0, at

    def end_section(self, name: str | None, error: int, at: int) -> int:
        expect(name is not None and self._data[at] == 0)
        self.sections.append((name or "", error))
        return at + 1

    def gather(self, row: np.dtype[np.void], *, trailing_error: bool = False) -> dict[str, Ints]:
        section, topic, start, width, count = np.frombuffer(self._runs, np.int64).reshape(-1, 5).T
        widths = np.repeat(width, count)
        starts = np.repeat(start - (np.cumsum(count) - count) * width, count) + np.arange(len(widths)) * widths
        ends = starts + widths
        if self._uneven:
            starts[widths == 0], ends[widths == 0] = np.frombuffer(self._uneven, np.int64).reshape(-1, 2).T
        expect(not self._at(ends - 1, np.dtype("u1")).any())  # no row has tagged fields
        rows = self._at(starts, np.dtype((np.void, row.itemsize))).view(row)
        columns = {"section": np.repeat(section, count), "topic": np.repeat(topic, count)}
        columns |= {name: rows[name].astype(np.int64) for name in _names(row)}
        if trailing_error:
            columns["error"] = self._at(ends - _AFTER_METADATA, np.dtype(">i2")).astype(np.int64)
        return columns

    def _at(self, positions: Ints, kind: np.dtype[Any]) -> np.ndarray[Any, Any]:
        """Through a view with an item at every byte, so that nothing but the wanted items is copied."""
        items = max(0, len(self._data) - kind.itemsize + 1)
        return np.ndarray((items,), kind, self._data, strides=(1,))[positions]


def _expect_end(data: bytes, at: int) -> None:
    expect(data[at:] == b"\x00")


def _names(row: np.dtype[np.void]) -> tuple[str, ...]:
    return row.names or ()


def _replica_fields(row: Any) -> tuple[int, ...]:
    return row.partition_index, row.partition_size, row.offset_lag, row.is_future_key


def _columns(rows: list[Any], *fields: str) -> dict[str, Ints]:
    names = ("section", "topic", *fields)
    return dict(zip(names, np.array(rows, dtype=np.int64).reshape(-1, len(names)).T, strict=True))
