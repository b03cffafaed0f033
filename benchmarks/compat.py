"""`--compat` beside the real kafka_exporter: `python -m benchmarks.compat PATH`. Exits 1 if a series differs.

Two brokers hold the awkward cases. The series are compared with both running, and again with one stopped.
"""

import argparse
import signal
import sys
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.cost.contenders import kafka_exporter, scrape, serve
from benchmarks.verdict import verdict
from lab import filled_cluster
from lab.kafka import Kafka
from lab.product import Metrics
from lab.traffic import Traffic
from lab.waiting import eventually

FAMILIES = ("kafka_broker", "kafka_topic_", "kafka_consumergroup_")
SCRAPES = 5  # one of kafka_exporter's often lacks a series
NEW_PROTOCOL = "reader-consumer"

Series = dict[tuple[str, frozenset[tuple[str, str]]], float]


def series(text: str) -> Series:
    samples = (sample for sample in Metrics(text).samples if sample.name.startswith(FAMILIES))
    return {(sample.name, frozenset(sample.labels.items())): sample.value for sample in samples}


def fill(bootstrap: str, stack: ExitStack) -> None:
    """The live members stay in their groups until `stack` is left."""
    traffic = Traffic(bootstrap)
    filled_cluster.populate(bootstrap, topics=20, partitions_per_topic=5, groups=20, topics_per_group=3)
    traffic.create("never-written", partitions=2, replicas=2)
    topic = traffic.create("awkward", partitions=4, replicas=2)
    for partition in range(3):
        traffic.produce(topic, [None] * 100, partition)
    traffic.delete_records(topic, 60)
    for group, offsets in {
        "below-the-start": {0: 10},
        "past-the-end": {1: 500},
        "some-partitions": {1: 0, 3: 0},
        'a "quoted" \\ näme': {2: 7},
        "reader-classic": {0: 100},
        NEW_PROTOCOL: {0: 100},
    }.items():
        traffic.commit(group, topic, offsets)
    for group, protocol in (("reader-classic", "classic"), ("no-commits", "classic"), (NEW_PROTOCOL, "consumer")):
        member = stack.enter_context(
            closing(traffic.consumer(group, group_protocol=protocol, enable_auto_commit=False))
        )
        member.subscribe([topic])
        eventually(lambda member=member: [member.poll(0.1), member.assignment()][1])


def compare(bootstrap: str, program: Path) -> tuple[int, list[str]]:
    """How many series there are, and those that differ."""
    theirs: Series = {}
    with kafka_exporter(program, bootstrap, None) as peer:
        for _ in range(SCRAPES):
            theirs |= series(scrape(peer.address).text)
    with serve(bootstrap, 30, None, "--compat", "kafka-exporter") as exporter:
        ours = series(exporter.refresh().text)
    # The one known difference: kafka_exporter cannot see this group's member.
    known = ("kafka_consumergroup_members", frozenset({("consumergroup", NEW_PROTOCOL)}))
    expected = theirs | ({known: 1} if theirs.get(known) == 0 else {})
    return len(expected), sorted(
        f"{key[0]} {dict(key[1])}: ours {ours.get(key)}, theirs {theirs.get(key)}"
        for key in ours.keys() | expected.keys()
        if ours.get(key) != expected.get(key)
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compat", description=__doc__)
    parser.add_argument("kafka_exporter", type=Path)
    program, targets = parser.parse_args().kafka_exporter.resolve(), {}
    with Kafka(brokers=2, settings={"default.replication.factor": 2}) as kafka, ExitStack() as stack:
        fill(kafka.bootstrap, stack)
        for title in ("both brokers", "one stopped"):
            if title == "one stopped":
                kafka.stop(2, signal.SIGTERM)
            count, differences = compare(kafka.bootstrap, program)
            sys.stdout.writelines(f"{line}\n" for line in differences)
            targets[f"{title}: all {count:,} series are equal"] = not differences
    return verdict(targets)


if __name__ == "__main__":
    sys.exit(main())
