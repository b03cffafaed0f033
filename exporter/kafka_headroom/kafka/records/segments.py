"""Finding segment boundaries. No request lists them, but a Fetch never crosses one, so a short reply marks one."""

from collections.abc import Callable

from kafka_headroom.kafka.records.batches import OldFormatError, whole_batches
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.segments import SegmentSpan

FETCH_BYTES = 1 << 20  # what `fetch` asks for
MOST_FETCHES = 500


def walk_segments(
    fetch: Callable[[int], bytes | Fault], start: int, end: int, max_bytes: int
) -> list[SegmentSpan] | Fault:
    """`fetch` returns the batches from an offset on. A reply that is too long hides whether its segment ends."""
    spans: list[SegmentSpan] = []
    offset, size, total = start, 0, 0
    for _ in range(MOST_FETCHES):
        if offset >= end or total > max_bytes:
            return spans
        if isinstance(data := fetch(offset), Fault):
            return data
        try:
            batches = list(whole_batches(data))
        except OldFormatError:
            return Fault.UNSUPPORTED
        if not batches:
            break
        read = sum(batch.size_in_bytes for batch in batches)
        offset, size, total = batches[-1].next_offset, size + read, total + read
        if len(data) > FETCH_BYTES and offset < end:
            return Fault.UNSUPPORTED
        if len(data) < FETCH_BYTES or offset >= end:
            spans.append(SegmentSpan(min(offset, end), size))
            size = 0
    return Fault.UNAVAILABLE
