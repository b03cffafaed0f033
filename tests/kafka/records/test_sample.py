import pytest
from confluent_kafka import Producer

from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.records.confluent import sample_records
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.names import NameFilter
from lab.traffic import unique
from lab.waiting import eventually

VALUE = b"compressible " * 20
RECORDS = [(b"a", VALUE), (b"b", None), (None, VALUE), (b"a", None), (b"", b""), (b"c", VALUE)]
TIME = 1_700_000_000_000


@pytest.mark.parametrize("codec", ["none", "gzip", "snappy", "lz4", "zstd"])
def test_counts_are_the_same_by_either_reader(kafka, cluster, traffic, codec):
    topic = traffic.create(unique("sampled"), {"retention.ms": -1})
    traffic.commit(unique("any"), topic, 0)  # confluent-kafka is used only once the cluster has had a group
    producer = Producer({**traffic.settings, "transactional.id": topic, "compression.type": codec, "linger.ms": 200})
    producer.init_transactions(60)
    producer.begin_transaction()
    for index, (key, value) in enumerate(RECORDS):
        producer.produce(topic, value, key, partition=0, timestamp=TIME + index)
    producer.commit_transaction(60)
    eventually(lambda: traffic.end(topic) == 7)  # with the marker

    row = int(cluster.topology(NameFilter()).rows_of(topic)[0])
    for asked, expected in {
        (0, 7, 100): RecordSample(0, 7, 6, 1, 4, 2, TIME + 1, TIME, TIME + 5),
        (2, 7, 2): RecordSample(2, 4, 2, 1, 1, 1, TIME + 3, TIME + 2, TIME + 3),
        (0, 1, 100): RecordSample(0, 1, 1, 0, 1, 0, None, TIME, TIME),
        (6, 7, 100): RecordSample(6, 7, 0, 0, 0, 0, None, None, None),
    }.items():
        assert cluster.sample(row, *asked) == expected
        assert sample_records([kafka.bootstrap], Security.plaintext(), topic, 0, *asked, 30) == expected
    assert "kafka-headroom" not in [group.name for group in cluster.groups().groups]


def test_deleted_records_are_unavailable_not_skipped(kafka, traffic):
    topic = traffic.create(unique("sampled"))
    traffic.produce(topic, [None] * 5)
    traffic.delete_records(topic, 3)
    assert sample_records([kafka.bootstrap], Security.plaintext(), topic, 0, 0, 5, 100, 30) is Fault.UNAVAILABLE
