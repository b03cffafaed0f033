"""A cluster filled with back-dated records and groups without members."""

from __future__ import annotations

import random
import time
from dataclasses import dataclass, field

from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic
from kafka import KafkaAdminClient, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError, NoError

# Undo the lab's fast housekeeping, so that an idle broker uses almost no CPU.
QUIET = {
    "log.retention.check.interval.ms": 3_600_000,
    "log.cleaner.backoff.ms": 3_600_000,
    "log.segment.delete.delay.ms": 60_000,
}

SPAN_MS = 12 * 3_600_000  # of every log
BEHIND_SHARE = 0.1


@dataclass
class Contents:
    """What populate() wrote: the truth to check an exporter against."""

    timestamps: dict[tuple[str, int], list[int]] = field(default_factory=dict)  # ms, indexed by offset
    commits: dict[str, dict[tuple[str, int], int]] = field(default_factory=dict)  # by group
    behind: set[str] = field(default_factory=set)  # the groups that are hours behind


def populate(
    bootstrap: str,
    topics: int,
    partitions_per_topic: int,
    groups: int,
    topics_per_group: int,
    seed: int = 0,
    records: int = 48,
) -> Contents:
    """Create topics of back-dated records, and groups that have commits but no members.

    One group in ten is 15 minutes to 10 hours behind, by a different time on each partition. Those groups share a
    fifth of the topics. The rest are at the end or, on one partition in five, one record (a few seconds old when
    written) short of it.
    """
    rng, contents = random.Random(seed), Contents()
    names = [f"topic-{n:05d}" for n in range(topics)]
    _create(bootstrap, names, partitions_per_topic)

    now, step = int(time.time() * 1000), SPAN_MS // records
    for name in names:
        for partition in range(partitions_per_topic):
            older = [now - n * step - rng.randrange(step) for n in range(records - 1, 0, -1)]
            contents.timestamps[name, partition] = [*older, now - rng.randrange(5000)]
    produce(bootstrap, contents.timestamps, rng.randbytes(100))

    ids = [f"group-{n:05d}" for n in range(groups)]
    contents.behind = set(rng.sample(ids, round(groups * BEHIND_SHARE)))
    for group in ids:
        lags, choices = (0, 0, 0, 0, 1), names
        if group in contents.behind:
            most = round(records * 5 / 6 / 16 ** rng.random())
            lags, choices = range(max(2, most // 2), most + 1), names[: max(topics_per_group, topics // 5)]
        contents.commits[group] = {
            (name, partition): records - rng.choice(lags)
            for name in rng.sample(choices, topics_per_group)
            for partition in range(partitions_per_topic)
        }
    commit(bootstrap, contents.commits)
    return contents


def _create(bootstrap: str, names: list[str], partitions: int) -> None:
    admin = AdminClient({"bootstrap.servers": bootstrap, "log_level": 0})
    step = max(1, 2000 // partitions)  # about 2,000 partitions in a request
    for start in range(0, len(names), step):
        batch = [NewTopic(name, partitions) for name in names[start : start + step]]
        for future in admin.create_topics(batch, request_timeout=300, operation_timeout=300).values():
            future.result()


def produce(bootstrap: str, timestamps: dict[tuple[str, int], list[int]], value: bytes) -> None:
    failures = []
    producer = Producer(
        {
            "bootstrap.servers": bootstrap,
            "log_level": 0,
            "linger.ms": 200,
            "enable.idempotence": True,  # keeps the order while new partitions still refuse writes
            "queue.buffering.max.messages": 0,
            "message.timeout.ms": 600_000,
            "topic.metadata.propagation.max.ms": 600_000,
            "delivery.report.only.error": True,
            "on_delivery": lambda error, _: failures.append(error),
        }
    )
    for (topic, partition), times in timestamps.items():
        for timestamp in times:
            producer.produce(topic, value, partition=partition, timestamp=timestamp)
    producer.flush()
    if failures:
        raise RuntimeError(f"{len(failures)} records were not written: {failures[0]}")


def commit(
    bootstrap: str,
    commits: dict[str, dict[tuple[str, int], int]],
    seconds: float = 120,
    metadata: dict[str, str] | None = None,
) -> None:
    """Commit for groups without members, waiting up to `seconds` for each coordinator. `metadata` is by group."""
    admin = KafkaAdminClient(bootstrap_servers=bootstrap)
    try:
        for group, positions in commits.items():
            note = (metadata or {}).get(group, "")
            offsets = {TopicPartition(*key): OffsetAndMetadata(at, note, -1) for key, at in positions.items()}
            deadline = time.time() + seconds
            while True:
                try:
                    errors = set(admin.alter_group_offsets(group, offsets).values()) - {NoError}
                except KafkaError as error:
                    errors = {type(error)}
                if not errors:
                    break
                if time.time() > deadline:
                    raise RuntimeError(f"could not commit for {group}: {errors}")
                time.sleep(0.2)
    finally:
        admin.close()
