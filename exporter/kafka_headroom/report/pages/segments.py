"""What only a simulated partition can show: its segments, the cleaner's gaps and the records spelled out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict

from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.model.sandbox import PartitionView, SegmentView
from kafka_headroom.report.pages.edge import retention_edge
from kafka_headroom.report.pages.listing import Json

MAX_BLOCKS = 100  # with more segments, neighbours are drawn as one
MAX_GAPS = 200
MAX_RECORDS = 24


def inside_json(log: PartitionView, limits: Limits, now: float, groups: Collection[str]) -> Json:
    """Replaces a poll's figures for the partition, so that the whole drawing is of one moment."""
    readers = [reader for reader in log.readers if reader.group in groups]
    ages = [(max(offset, log.start_offset), now - seconds) for offset, seconds in _timestamps(log.segments)]
    gaps = [gap for segment in log.segments for gap in segment.gaps]
    *closed, active = log.segments
    step = max(1, -(-len(closed) // MAX_BLOCKS))
    return {
        "leader": log.leader,
        "start": log.start_offset,
        "end": log.end_offset,
        "size_bytes": log.size_bytes,
        "oldest_age": ages[0][1] if ages else None,
        "edge": retention_edge(limits, log.start_offset, log.end_offset, log.size_bytes, ages),
        "commits": [{"group": each.group, "offset": each.commit} for each in readers if each.commit is not None],
        "segments": [*(_block(closed[at : at + step]) for at in range(0, len(closed), step)), _block([active])],
        "gaps": sorted(sorted(gaps, key=lambda gap: gap[0] - gap[1])[:MAX_GAPS]),
        "records": list(map(asdict, [record for each in log.segments for record in each.spelled][-MAX_RECORDS:])),
        "caches": [
            {"group": each.group, "entries": list(each.cache.items())[-MAX_RECORDS:]} for each in readers if each.cache
        ],
    }


def _timestamps(segments: Sequence[SegmentView]) -> Iterator[tuple[int, float]]:
    for segment in segments:
        if segment.records and segment.first_seconds is not None and segment.largest_seconds is not None:
            yield segment.base_offset, segment.first_seconds
            if segment.end_offset - 1 > segment.base_offset:
                yield segment.end_offset - 1, segment.largest_seconds


def _block(segments: Sequence[SegmentView]) -> Json:
    return {
        "start": segments[0].base_offset,
        "end": segments[-1].end_offset,
        "count": len(segments),
        "records": sum(segment.records for segment in segments),
        "size_bytes": sum(segment.size_bytes for segment in segments),
        "kind": "active" if segments[-1].active else "cleaned" if segments[-1].cleaned else "closed",
    }
