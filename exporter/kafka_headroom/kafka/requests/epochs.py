"""OffsetForLeaderEpoch: where an earlier leader epoch ends, which shows a lost tail even after the log has regrown."""

from functools import partial

from kafka.protocol.consumer import OffsetForLeaderEpochRequest, OffsetForLeaderEpochResponse

from kafka_headroom.arrays import Ints
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.wire.apis import OFFSET_FOR_LEADER_EPOCH, fault_of
from kafka_headroom.kafka.wire.pool import Pool, Request
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Offsets

ROWS_PER_REQUEST = 10_000
_CONSUMER = -1


def epoch_ends(pool: Pool, layout: Layout, rows: Ints, epochs: Ints) -> Offsets:
    result, plan = Offsets.unavailable(len(rows)), list(layout.by_leader(rows, ROWS_PER_REQUEST))
    requests = [
        (node, Request(OFFSET_FOR_LEADER_EPOCH, partial(_encode, layout, rows[positions], epochs[positions]), _decode))
        for node, positions in plan
    ]
    for (_, positions), answer in zip(plan, pool.ask(requests), strict=True):
        if isinstance(answer, Fault):
            result.fault[positions] = answer
            continue
        for position in positions.tolist():
            if found := answer.get(layout.partition(rows[position])):
                result.fault[position], result.offset[position] = found
    return result


def _encode(layout: Layout, rows: Ints, epochs: Ints, version: int) -> bytes:
    topic_type = OffsetForLeaderEpochRequest.OffsetForLeaderTopic
    partitions = [
        topic_type.OffsetForLeaderPartition(partition=partition, leader_epoch=epoch)
        for partition, epoch in zip(layout.topology.partition_of_row[rows].tolist(), epochs.tolist(), strict=True)
    ]
    topics = [
        topic_type(topic=layout.topology.topics[topic], partitions=partitions[start:end])
        for topic, start, end in layout.by_topic(rows)
    ]
    return bytes(OffsetForLeaderEpochRequest(replica_id=_CONSUMER, topics=topics).encode(version=version))


def _decode(data: bytes, version: int) -> dict[tuple[str, int], tuple[Fault, int]]:
    return {
        (topic.topic, row.partition): (fault_of(row.error_code), -1 if row.error_code else row.end_offset)
        for topic in OffsetForLeaderEpochResponse.decode(data, version=version).topics
        for row in topic.partitions
    }
