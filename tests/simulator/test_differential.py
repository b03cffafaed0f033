"""A slice of `python -m benchmarks.differential`, and transactions, which its scripts leave out."""

import time

import pytest
from confluent_kafka import IsolationLevel, Producer, TopicPartition
from confluent_kafka.admin import OffsetSpec

from lab.differential.match import compare
from lab.differential.players import RealPlayer, SimulatedPlayer
from lab.differential.scripts import HOUR_MS
from lab.traffic import unique
from lab.waiting import eventually

pytestmark = pytest.mark.kafka_since("4.3")  # the version that is simulated

OVERFLOWING_AN_INDEX = (146, 464, 479)  # on these the real cleaner fails, and marks the partition uncleanable


def test_random_scripts_leave_the_same_logs_and_replies_as_on_kafka(kafka):
    outcome = compare(kafka, seeds=[*range(24), *OVERFLOWING_AN_INDEX], rounds=3)
    assert not outcome.mismatches, "\n\n".join(outcome.mismatches)
    for happening in ("segments rolled", "records deleted", "records compacted away", "misleading -1 replies"):
        assert outcome.seen[happening] >= 20, outcome.seen


def test_transactions_are_cleaned_as_on_kafka(kafka):
    topic, real, simulated = unique("transactions"), RealPlayer(kafka), SimulatedPlayer()
    config = {
        "cleanup.policy": "compact",
        "segment.ms": HOUR_MS // 2,
        "min.cleanable.dirty.ratio": 0,
        "delete.retention.ms": 0,
        "message.timestamp.after.max.ms": 100 * HOUR_MS,
    }
    for player in (real, simulated):
        player.create({topic: config})
    producer = Producer({"bootstrap.servers": kafka.bootstrap, "transactional.id": topic, "log_level": 0})
    producer.init_transactions(60)

    def agree():
        simulated.catch_up()
        eventually(lambda: _layout(real.log(topic)) == _layout(simulated.log(topic)))
        query = {TopicPartition(topic, 0): OffsetSpec.latest()}
        (stable,) = real.admin.list_offsets(query, isolation_level=IsolationLevel.READ_COMMITTED).values()
        assert stable.result(60).offset == simulated.simulator.partition(topic).log.stable_end

    def begin(key):
        producer.begin_transaction()
        producer.produce(topic, "value", key, partition=0)
        assert producer.flush(60) == 0
        simulated.simulator.write(topic, [{"key": key, "value": "value", "transactional": True}])
        agree()

    def end(marker):
        getattr(producer, f"{marker}_transaction")(60)
        simulated.simulator.write(topic, [{"marker": marker}])
        simulated.catch_up()
        eventually(lambda: _layout(real.log(topic)) == _layout(simulated.log(topic)))

    for key, marker in (("a", "commit"), ("b", "abort"), ("a", "commit")):
        begin(key)
        end(marker)
    for hours in range(1, 6):
        record = {"key": "a", "value": "plain", "timestamp_ms": round(time.time() * 1000) + hours * HOUR_MS}
        for player in (real, simulated):
            assert not player.write({topic: [record]})
        agree()
    # Of the three markers only the producer's last is left, behind the empty header of its last batch.
    assert _layout(real.log(topic)) == [(0, [5, 9]), (10, [10])]
    real.drop([topic])


def _layout(log):
    """Without sizes: a marker's depends on the milliseconds between its timestamp and its delete horizon."""
    return [(base, offsets) for base, _, offsets in log]
