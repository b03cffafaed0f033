"""Whether the cleaner's own rule calls for a pass. Its checkpoint is hidden, but clean data never repeats a key."""

from itertools import accumulate

from kafka_headroom.advice.explain.partition import Partition, superseded
from kafka_headroom.advice.subject import Subject

_REWRITTEN_GROWTH = 4  # a record that survives a pass may keep a whole batch header to itself


def pass_is_due(subject: Subject, partition: Partition, end: int) -> bool:
    """True if the offsets before `end` are shown to be dirty enough, or overdue; False where that is not shown."""
    if not partition.superseded_by(partition.start, end):
        return False
    return _is_overdue(subject, partition, end) or _outweighs_clean(subject, partition, end)


def _is_overdue(subject: Subject, partition: Partition, end: int) -> bool:
    deadline = subject.live.now - subject.seconds("max.compaction.lag.ms")
    return deadline > 0 and partition.superseded_by(partition.start, min(end, partition.first_since(deadline))) > 0


def _outweighs_clean(subject: Subject, partition: Partition, end: int) -> bool:
    """If a key repeats within the share of the log that may be clean, the dirty part is over the ratio."""
    clean_share = 1 - subject.number("min.cleanable.dirty.ratio")
    if not clean_share > 0:
        return False
    if spans := [span for span in partition.segments if span.end_offset <= end]:
        bytes_before = list(accumulate((span.size_bytes for span in spans), initial=0))
        most_clean = clean_share * bytes_before.pop()
        reach = max(span.end_offset for span, before in zip(spans, bytes_before, strict=True) if before < most_clean)
        return superseded(partition.sample(partition.start, reach)) > 0

    if not (head := partition.sample(partition.start, end)):
        return False
    records = head.records + end - head.end_offset  # past a repeated key, the cleaner has left no gaps
    if head.records < head.end_offset - head.start_offset:
        clean_share /= clean_share + _REWRITTEN_GROWTH * (1 - clean_share)
    return superseded(partition.sample(partition.start, end, max(1, int(clean_share * records)))) > 0
