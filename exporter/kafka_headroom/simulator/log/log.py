"""One replica's log: appending, rolling, truncating and dropping segments."""

import copy
import random
from bisect import bisect_right
from collections.abc import Callable, Iterator
from operator import attrgetter

from kafka_headroom.simulator.log.flow import ONE, Flow
from kafka_headroom.simulator.log.pieces import NO_TIMESTAMP, Holds, Piece, Single, Transaction
from kafka_headroom.simulator.log.rules import LogRules
from kafka_headroom.simulator.log.segment import Indexes, Segment

MAX_OFFSET_SPAN = 2**31
_BASE, _END = attrgetter("base"), attrgetter("end")


def segment_capacity(rules: LogRules, flow: Flow) -> int:
    """About how many of the flow's records one segment takes."""
    by_index = Indexes.of(rules.index_bytes, rules.index_interval).room(flow.record_bytes, timestamps_rise=True)
    by_time = max(rules.segment_ms, flow.grain_ms) * flow.slope // ONE + 1
    return max(1, min(rules.segment_bytes // flow.record_bytes, by_index, by_time))


class Log:
    def __init__(self, rules: LogRules, now_ms: int, seed: str, on_roll: Callable[["Log", int], None]) -> None:
        self.rules = rules
        self.segments: list[Segment] = []
        self.start = 0
        self.end = 0
        self.size = 0
        self.clean_end = 0  # the cleaner's checkpoint
        self.open_transaction: int | None = None  # its first offset
        self.last_transactional: int | None = None  # the offset of that producer's last batch of data
        self._seed = seed
        self._on_roll = on_roll
        self._roll_point: tuple[Flow, LogRules, int] | None = None
        self._begin_segment(now_ms)

    @property
    def stable_end(self) -> int:
        return self.end if self.open_transaction is None else max(self.start, self.open_transaction)

    def append(self, batch: Single, now_ms: int) -> None:
        active = self.segments[-1]
        waited = batch.max_ms - active.first_ms if active.first_ms >= 0 else now_ms - active.created_ms
        if active.size and (
            active.size + batch.size > self.rules.segment_bytes
            or waited > self.rules.segment_ms - self._jitter_ms
            or not self._indexes.room(batch.size, timestamps_rise=True)
            or self.end - active.base >= MAX_OFFSET_SPAN
        ):
            active = self.roll(now_ms)
        active.add(batch)
        active.modified_ms = now_ms
        self._indexes.add(1, batch.size, active.max_ms)
        self._roll_point = None
        self.end += 1
        self.size += batch.size
        if batch.transaction:
            self.open_transaction = None if batch.holds is Holds.MARKER else batch.transaction.first_offset
            if batch.holds is Holds.RECORD:
                self.last_transactional = batch.base

    def extend(self, flow: Flow, end: int) -> None:
        """Append the flow's records up to that offset."""
        while self.end < end:
            stop = min(end, self.next_roll(flow))
            if stop == self.end:
                self.roll(flow.arrival(stop))
                continue
            active, count = self.segments[-1], stop - self.end
            active.extend(flow, self.end, stop)
            self._indexes.add(count, flow.record_bytes, active.max_ms if flow.grain_ms == 1 else NO_TIMESTAMP)
            self.size += count * flow.record_bytes
            self.end = stop

    def next_roll(self, flow: Flow) -> int:
        """The first offset of the flow that will not go into the active segment."""
        known = self._roll_point
        if known and known[0] is flow and known[1] is self.rules:
            return known[2]
        active, span_ms = self.segments[-1], self.rules.segment_ms - self._jitter_ms
        first_ms = active.first_ms if active.size else flow.timestamp(self.end)
        by_time = (
            flow.first_reaching(first_ms + span_ms + 1) if first_ms >= 0 else flow.end_at(active.created_ms + span_ms)
        )
        by_size = self.end + (self.rules.segment_bytes - active.size) // flow.record_bytes
        by_index = self.end + self._indexes.room(flow.record_bytes, timestamps_rise=flow.grain_ms == 1)
        offset = max(self.end + (not active.size), min(by_time, by_size, by_index, active.base + MAX_OFFSET_SPAN))
        self._roll_point = (flow, self.rules, offset)
        return offset

    def roll(self, now_ms: int) -> Segment:
        self._begin_segment(now_ms)
        self._on_roll(self, now_ms)
        return self.segments[-1]

    def drop_segments(self, count: int, now_ms: int) -> None:
        """Deletes the oldest segments. If that is all of them, a new one is rolled first."""
        if count == len(self.segments):
            self._begin_segment(now_ms)
        self.size -= sum(segment.size for segment in self.segments[:count])
        del self.segments[:count]
        self.start = max(self.start, self.segments[0].base)

    def truncate(self, offset: int, now_ms: int) -> Transaction | None:
        """Drops all from that offset on; below the start, the log begins anew there. Returns the open transaction."""
        self.segments = [segment for segment in self.segments if segment.base <= offset]
        self.start, self.end, self._roll_point = min(self.start, offset), offset, None
        if self.segments:
            self.segments[-1] = self.segments[-1].before(offset, now_ms)
            self._indexes = self.segments[-1].indexed(Indexes.of(self.rules.index_bytes, self.rules.index_interval))
        else:
            self._begin_segment(now_ms)
        self.size = sum(segment.size for segment in self.segments)
        self.clean_end = min(self.clean_end, self.segments[-1].base)
        batches = [piece for piece in self.pieces(0, offset) if isinstance(piece, Single) and piece.transaction]
        still_open = batches[-1].transaction if batches and batches[-1].holds is Holds.RECORD else None
        self.open_transaction = still_open.first_offset if still_open else None
        self.last_transactional = max((batch.base for batch in batches if batch.holds is Holds.RECORD), default=None)
        return still_open

    def index_of(self, offset: int) -> int:
        """The index of the segment that holds the offset; the first or last one for an offset outside them."""
        return max(0, bisect_right(self.segments, offset, key=_BASE) - 1)

    def base_after(self, index: int) -> int:
        return self.segments[index + 1].base if index + 1 < len(self.segments) else self.end

    def pieces(self, start: int, end: int) -> Iterator[Piece]:
        """The pieces that overlap the offsets [start, end)."""
        if start >= end:
            return
        for index in range(self.index_of(start), len(self.segments)):
            pieces = self.segments[index].pieces
            for position in range(bisect_right(pieces, start, key=_END), len(pieces)):
                if pieces[position].base >= end:
                    return
                yield pieces[position]

    def forward(self, level: int, work: int) -> int:
        """The level that a reader reaches after reading that much. Offsets removed by compaction do not count."""
        if not work or level >= self.clean_end * ONE:
            return level + work
        for piece in self.pieces(level // ONE, self.clean_end):
            level = max(level, piece.base * ONE)
            if level + work <= piece.end * ONE:
                return level + work
            work -= piece.end * ONE - level
            level = piece.end * ONE
        return self.clean_end * ONE + work

    def copy(self) -> "Log":
        twin = copy.copy(self)
        twin.segments = [segment.copy() for segment in self.segments]
        twin._indexes = copy.copy(self._indexes)
        return twin

    def _begin_segment(self, now_ms: int) -> None:
        self.segments.append(Segment(self.end, now_ms, now_ms))
        self._indexes = Indexes.of(self.rules.index_bytes, self.rules.index_interval)
        jitter_ms = self.rules.jitter_ms
        self._jitter_ms = jitter_ms and random.Random(f"{self._seed}/{self.end}").randrange(jitter_ms)
        self._roll_point = None
