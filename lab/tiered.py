"""A broker with tiered storage, on Kafka's own test plugin. Needs Kafka 3.9.

with tiered_kafka() as kafka:
    traffic = Traffic(kafka.bootstrap)
    traffic.create("archive", TIERED_TOPIC)
    traffic.produce("archive", timestamps)
    wait_until_remote(kafka, "archive", len(timestamps))
"""

import tempfile
from contextlib import contextmanager

from lab.java_apps import kafka_jar
from lab.kafka import DEFAULT_VERSION, Kafka
from lab.versions import kafka_at_least
from lab.waiting import eventually

TIERED_TOPIC = {"remote.storage.enable": "true", "local.retention.ms": 1, "file.delete.delay.ms": 0}


@contextmanager
def tiered_kafka(version=DEFAULT_VERSION, settings=None):
    with tempfile.TemporaryDirectory(prefix="kafka-remote-") as remote:
        tiering = {
            "remote.log.storage.system.enable": "true",
            "remote.log.storage.manager.class.name": "org.apache.kafka.server.log.remote.storage.LocalTieredStorage",
            "remote.log.metadata.manager.listener.name": "PLAINTEXT",
            "remote.log.manager.task.interval.ms": 200,
            "rsm.config.dir": remote,
            "rlmm.config.remote.log.metadata.topic.replication.factor": 1,
            "rlmm.config.remote.log.metadata.topic.min.isr": 1,
            "rlmm.config.remote.log.metadata.topic.num.partitions": 1,
        }
        plugin = kafka_jar("kafka-storage", version, "test-fixtures" if kafka_at_least("4.4", version) else "test")
        with Kafka(version=version, settings=tiering | (settings or {}), classpath=[plugin]) as kafka:
            yield kafka


def wait_until_remote(kafka, topic, before, partition=0):
    """Until no offset below `before` is on the broker's own disk."""
    folder = kafka.dir / "data1" / f"{topic}-{partition}"
    eventually(lambda: min(int(segment.stem) for segment in folder.glob("*.log")) >= before, seconds=120)
