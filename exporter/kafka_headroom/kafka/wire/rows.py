"""Finding the partition rows in a large reply, and gathering their fields with NumPy.

A scan in Python finds each topic's run of rows. The next reply to the same request usually has the same structure
(names, counts and lengths) with other numbers in it. If those bytes are unchanged, the scan is not repeated. Anything
unexpected raises ValueError or IndexError.
"""

from array import array
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kafka_headroom.arrays import Ints
from kafka_headroom.kafka.wire.encoding import read_varint

TopicIndex = Mapping[bytes, int]  # a topic that is not in it gets -1
Positions = NDArray[np.int32]
THROTTLE_BYTES = 4
BEFORE_METADATA, AFTER_METADATA = 16, 3  # in a commit: partition, offset and leader epoch; error and tags
_UNEVEN = 0


def expect(condition: object) -> None:
    if not condition:
        raise ValueError("not the usual layout")


def items_at(data: bytes, positions: Positions, kind: np.dtype[Any]) -> NDArray[Any]:
    """The items that start at these byte positions. Nothing else is copied."""
    items = max(0, len(data) - kind.itemsize + 1)
    return np.ndarray((items,), np.dtype((np.void, kind.itemsize)), data, strides=(1,))[positions].view(kind)


@dataclass(frozen=True)
class Shape:
    """Where the rows of one reply are."""

    size: int
    error: int
    sections: list[tuple[str, int]]  # name and error of each group or log directory
    section: Positions  # these three for each run
    topic: Positions
    count: Positions
    starts: Positions  # these two for each row
    ends: Positions
    structure: Positions
    structure_bytes: bytes
    ignored: Positions  # where each stretch that `ReplyScanner.ignore` skipped begins

    def fits(self, data: bytes) -> bool:
        return len(data) == self.size and _bytes_at(data, self.structure).tobytes() == self.structure_bytes

    def gather(self, data: bytes, row: np.dtype[np.void]) -> dict[str, Ints]:
        expect(not _bytes_at(data, self.ends - 1).any())  # no row has tagged fields
        rows = items_at(data, self.starts, row)
        columns = {name: rows[name].astype(np.int64) for name in row.names or ()}
        columns["section"] = np.repeat(self.section.astype(np.int64), self.count)
        columns["topic"] = np.repeat(self.topic.astype(np.int64), self.count)
        return columns


class ReplyScanner:
    """Finds the Shape of a reply. Each method takes a position and returns the position after what it read."""

    def __init__(self, data: bytes, topics: TopicIndex) -> None:
        self.data, self.error = data, 0
        self._topics = topics
        self._sections: list[tuple[str, int]] = []
        self._runs = array("i")  # section, topic, start, end, width, count
        self._uneven = array("i")  # start and end of each row in the runs without one width
        self._ignored = array("i")
        self._has_metadata = False

    def topics(self, at: int, width: int | None) -> int:
        """Read an array of topics. `width` is a row's size; None for commits, whose metadata varies in length."""
        data, index_of, add, section = self.data, self._topics.get, self._runs.extend, len(self._sections)
        self._has_metadata = width is None
        topics, at = read_varint(data, at)
        expect(topics)
        for _ in range(topics - 1):
            size, at = read_varint(data, at)
            topic = index_of(data[at : at + size - 1], -1)
            count, start = read_varint(data, at + size - 1)
            count -= 1
            if size == 0 or count < 0:
                raise ValueError("a null name or array")
            step, at = (width, start + width * count) if width else self._commits(start, count)
            if data[at]:
                raise ValueError("a tagged field")
            add((section, topic, start, at, step, count))
            at += 1
        return at

    def ignore(self, at: int, size: int) -> int:
        """Skip bytes that change between replies and do not affect the structure."""
        self._runs.extend((0, -1, at, at + size, 1, 0))
        self._ignored.append(at)
        return at + size

    def end_section(self, name: str | None, error: int, at: int) -> int:
        expect(name is not None and self.data[at] == 0)
        self._sections.append((name or "", error))
        return at + 1

    def shape(self, at: int) -> Shape:
        """`at` is where the scan ended: only the reply's own, empty, tags may follow."""
        data = self.data
        expect(data[at:] == b"\x00")
        section, topic, start, end, width, count = np.frombuffer(self._runs, np.int32).reshape(-1, 6).T.copy()
        widths = np.repeat(width, count)
        starts = np.repeat(start, count) + _places_in(count) * widths
        ends = starts + widths
        uneven = widths == _UNEVEN
        starts[uneven], ends[uneven] = np.frombuffer(self._uneven, np.int32).reshape(-1, 2).T

        gap_start = np.insert(end, 0, THROTTLE_BYTES)
        gap_size = np.append(start, np.int32(len(data))) - gap_start
        parts = [np.repeat(gap_start, gap_size) + _places_in(gap_size)]
        lengths = starts + BEFORE_METADATA if self._has_metadata else starts[:0]
        while len(lengths):  # each byte of the varint before a commit's metadata
            parts.append(lengths)
            lengths = lengths[_bytes_at(data, lengths) >= 0x80] + 1
        structure = np.concatenate(parts)
        seen = _bytes_at(data, structure).tobytes()
        ignored = np.array(self._ignored, np.int32)
        return Shape(
            len(data), self.error, self._sections, section, topic, count, starts, ends, structure, seen, ignored
        )

    def _commits(self, at: int, count: int) -> tuple[int, int]:
        data = self.data
        if count and (size := data[at + BEFORE_METADATA]) < 0x80:
            width = BEFORE_METADATA + (size or 1) + AFTER_METADATA
            end = at + width * count
            if data[at + BEFORE_METADATA : end : width].count(size) == count:
                return width, end
        add = self._uneven.append
        for _ in range(count):
            add(at)
            size, at = read_varint(data, at + BEFORE_METADATA)
            at += (size or 1) - 1 + AFTER_METADATA
            add(at)
        return _UNEVEN, at


class ShapeCache:
    """The shape of the last reply to one recurring request."""

    def __init__(self, topics: TopicIndex) -> None:
        self._topics = topics
        self._last: tuple[int, Shape] | None = None

    def index(self, topic: str) -> int:
        return self._topics.get(topic.encode(), -1)

    def of(self, data: bytes, version: int, scan: Callable[[ReplyScanner], int]) -> Shape:
        if not (self._last and self._last[0] == version and self._last[1].fits(data)):
            scanner = ReplyScanner(data, self._topics)
            self._last = version, scanner.shape(scan(scanner))
        return self._last[1]


def _bytes_at(data: bytes, positions: Positions) -> NDArray[np.uint8]:
    return np.frombuffer(data, np.uint8).take(positions)


def _places_in(counts: Positions) -> Positions:
    """0, 1, 2 ... for each count in turn."""
    firsts = np.cumsum(counts, dtype=np.int32) - counts
    return np.arange(counts.sum(), dtype=np.int32) - np.repeat(firsts, counts)
