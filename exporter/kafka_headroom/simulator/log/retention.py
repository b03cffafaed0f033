"""Which segments retention deletes, and when it next can."""

from collections.abc import Iterator

from kafka_headroom.model.forecast.loss import LossCause
from kafka_headroom.simulator.log.flow import Flow
from kafka_headroom.simulator.log.log import Log
from kafka_headroom.simulator.log.rules import NEVER
from kafka_headroom.simulator.log.segment import Segment


def expired(log: Log, now_ms: int) -> Iterator[tuple[LossCause, int]]:
    """For each rule in Kafka's order, how many of the oldest segments go. Drop them before asking for the next."""
    if below_start := log.index_of(log.start):
        yield LossCause.DELETED, below_start
    if too_large := _beyond_size(_deletable(log), log.size, log.rules.retention_bytes):
        yield LossCause.SIZE, too_large
    if too_old := _beyond_time(_deletable(log), now_ms, log.rules.retention_ms):
        yield LossCause.TIME, too_old


def next_expiry(log: Log, flow: Flow, now_ms: int) -> int:
    """No segment expires before this time, for as long as the flow and the settings stay the same."""
    rules, oldest = log.rules, log.segments[0]
    if log.index_of(log.start):
        return now_ms
    if not log.size and len(log.segments) == 1:
        return flow.arrival(log.end) if max(rules.retention_ms, rules.retention_bytes) >= 0 else NEVER
    due = NEVER
    if rules.retention_ms >= 0:
        due = oldest.largest_ms + rules.retention_ms + 1
        if oldest.max_ms < 0 and len(log.segments) == 1:
            due = min(due, flow.arrival(log.end))  # a first timestamp takes over from the file's time
    if rules.retention_bytes >= 0:
        missing = rules.retention_bytes + oldest.size - log.size
        due = min(due, flow.arrival(log.end + (missing - 1) // flow.record_bytes) if missing > 0 else now_ms)
    return due


def local_size(log: Log, now_ms: int) -> int:
    """Of a tiered topic, the bytes that local retention leaves on the broker's disk."""
    rules = log.rules
    if rules.local_retention_ms < 0 and rules.local_retention_bytes < 0:
        return log.size
    remote = max(
        _beyond_size(log.segments, log.size, rules.local_retention_bytes),
        _beyond_time(log.segments, now_ms, rules.local_retention_ms),
    )
    return sum(segment.size for segment in log.segments[remote:])


def _deletable(log: Log) -> list[Segment]:
    """The segments that retention may delete, which include the active one unless it is empty."""
    return log.segments if log.segments[-1].size else log.segments[:-1]


def _beyond_size(segments: list[Segment], size: int, limit: int) -> int:
    if limit < 0:
        return 0
    for count, segment in enumerate(segments):
        size -= segment.size
        if size < limit:
            return count
    return len(segments)


def _beyond_time(segments: list[Segment], now_ms: int, limit_ms: int) -> int:
    if limit_ms < 0:
        return 0
    return next((n for n, segment in enumerate(segments) if now_ms - segment.largest_ms <= limit_ms), len(segments))
