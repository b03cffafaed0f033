"""What the record batches in a Fetch reply say about an offset, read with kafka-python's MemoryRecords."""

from collections.abc import Iterable, Iterator
from typing import Any

from kafka.errors import CorruptRecordError, UnsupportedCodecError
from kafka.record import MemoryRecords

_DELETE_HORIZON = 0x40  # a batch attribute that kafka-python has no name for


class OldFormatError(Exception):
    """A batch has the format of Kafka before 0.11."""


# confluent-kafka reads all of these. kafka-python also calls a record corrupt if a header's key is not UTF-8.
NEEDS_CONFLUENT = (UnsupportedCodecError, CorruptRecordError, OldFormatError)


def whole_batches(data: bytes | memoryview) -> Iterator[Any]:
    """Leaves out a last batch that the reply cuts off. Raises OldFormatError."""
    for batch in MemoryRecords(data):
        if batch.magic < 2:
            raise OldFormatError
        yield batch


def has_records(batch: Any) -> bool:
    """False for a transaction marker, and for the empty batch that compaction keeps for a producer."""
    return batch.records_count > 0 and not batch.is_control_batch


def first_record(batch: Any, offset: int) -> tuple[int, int] | None:
    """The offset and timestamp of the batch's first record at or after `offset`. Raises one of NEEDS_CONFLUENT."""
    if not has_records(batch) or offset > batch.last_offset:
        return None
    # If compaction has removed no record, the header often has the answer, whatever the codec.
    if batch.records_count == batch.last_offset_delta + 1:
        if batch.timestamp_type == batch.LOG_APPEND_TIME or offset == batch.last_offset == batch.base_offset:
            return max(offset, batch.base_offset), batch.max_timestamp
        # With a delete horizon, the header's first timestamp is that horizon.
        if offset <= batch.base_offset and not batch.attributes & _DELETE_HORIZON:
            return batch.base_offset, batch.first_timestamp
    return next(((record.offset, record.timestamp) for record in batch if record.offset >= offset), None)


def first_unaborted(data: bytes | memoryview, offset: int, aborted: Iterable[tuple[int, int]]) -> tuple[int, bool]:
    """How far from `offset` a read_committed consumer gets nothing, and whether it gets a record there.

    `aborted` has the producer id and first offset of each aborted transaction in the reply. Raises OldFormatError.
    """
    ahead, aborting = sorted(aborted, key=lambda each: each[1], reverse=True), set()
    for batch in whole_batches(data):
        while ahead and ahead[-1][1] <= batch.last_offset:
            aborting.add(ahead.pop()[0])
        if batch.is_control_batch:
            aborting.discard(batch.producer_id)
        elif has_records(batch) and not (batch.is_transactional and batch.producer_id in aborting):
            return max(offset, batch.base_offset), True
        offset = max(offset, batch.next_offset)
    return offset, False
