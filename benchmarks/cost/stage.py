"""A filled broker on which records and commits flow, some of them from live members, and the truth about its ages."""

import base64
import random
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from confluent_kafka import Consumer, TopicPartition

from lab import filled_cluster
from lab.certificates import Identity
from lab.kafka import Kafka
from lab.proxy import CountingProxy

PARTITIONS_PER_TOPIC = 10
TOPICS_PER_GROUP = 4
RECORDS, RECORDS_PER_ROUND = 192, 3  # in each partition
WITH_MEMBERS = 12  # one group in so many
WITH_METADATA = 5  # one group in so many
_PATIENT = {"max.poll.interval.ms": 3_600_000, "session.timeout.ms": 120_000, "log_level": 0}

Pair = tuple[str, str]  # a group and a topic


class Flow:
    """Traffic comes between refreshes, so that what the broker spends during one is that exporter's doing."""

    def __init__(self, bootstrap: str, contents: filled_cluster.Contents) -> None:
        self.contents, self._bootstrap, self._rng = contents, bootstrap, random.Random(0)
        self._stopped = set(sorted(contents.behind)[::2])
        self._members: dict[str, Consumer] = {}

    def join(self, stack: ExitStack) -> None:
        """Members that hold their partitions and commit, but fetch nothing, which would be charged to an exporter."""
        for group in sorted(self.contents.commits.keys() - self._stopped)[::WITH_MEMBERS]:
            settings = {"bootstrap.servers": self._bootstrap, "group.id": group, "enable.auto.commit": False}
            member = self._members[group] = stack.enter_context(closing(Consumer(settings | _PATIENT)))
            member.subscribe(sorted({topic for topic, _ in self.contents.commits[group]}))
        for member in self._members.values():
            while not member.assignment():
                member.poll(0.1)
            member.pause(member.assignment())

    def advance(self, after: float) -> None:
        """Every partition gains records, stamped between `after` and now, and all but the stopped groups commit."""
        since, now = int(after * 1000), int(time.time() * 1000)
        fresh = {
            key: sorted(self._rng.randint(since, now) for _ in range(RECORDS_PER_ROUND))
            for key in self.contents.timestamps
        }
        filled_cluster.produce(self._bootstrap, fresh, bytes(100))
        for key, times in fresh.items():
            self.contents.timestamps[key] += times

        moving = {group: commits for group, commits in self.contents.commits.items() if group not in self._stopped}
        for group, commits in moving.items():
            for key, offset in commits.items():
                near_the_end = len(self.contents.timestamps[key]) - self._rng.choice((0, 0, 0, 0, 1))
                commits[key] = offset + 1 if group in self.contents.behind else near_the_end
        for group, member in self._members.items():
            member.commit(
                offsets=[TopicPartition(topic, partition, at) for (topic, partition), at in moving.pop(group).items()],
                asynchronous=False,
            )
        # Kafka Streams writes a version and a timestamp, in Base64.
        note = base64.b64encode(b"\x02" + now.to_bytes(8)).decode()
        filled_cluster.commit(self._bootstrap, moving, metadata=dict.fromkeys(list(moving)[::WITH_METADATA], note))

    def oldest_unread(self) -> dict[Pair, float | None]:
        """When each pair's oldest unread record was written; None if it has read everything."""
        unread: dict[Pair, list[float]] = {}
        for group, commits in self.contents.commits.items():
            for (topic, partition), offset in commits.items():
                first = self.contents.timestamps[topic, partition][offset : offset + 1]
                unread.setdefault((group, topic), []).extend(milliseconds / 1000 for milliseconds in first)
        return {pair: min(times, default=None) for pair, times in unread.items()}


@dataclass(frozen=True)
class Stage:
    bootstrap: str  # with TLS
    ca_file: Path
    broker_pid: int
    proxy: CountingProxy
    flow: Flow


@contextmanager
def staged(topics: int, groups: int) -> Iterator[Stage]:
    with ExitStack() as stack:
        folder, authority = Path(stack.enter_context(TemporaryDirectory())), Identity.authority()
        own, keystore = authority.issue("broker", ["127.0.0.1"]), folder / "broker.pem"
        keystore.write_text(own.key_pem() + own.pem)
        tls = {"ssl.keystore.type": "PEM", "ssl.keystore.location": keystore}
        kafka = Kafka(settings=filled_cluster.QUIET | tls, heap="1g", secure="SSL", jvm_args=())
        proxy = stack.enter_context(CountingProxy.attach(kafka))
        stack.enter_context(kafka)
        contents = filled_cluster.populate(
            kafka.bootstrap, topics, PARTITIONS_PER_TOPIC, groups, TOPICS_PER_GROUP, seed=1, records=RECORDS
        )
        flow = Flow(kafka.bootstrap, contents)
        flow.join(stack)
        yield Stage(kafka.secure_bootstrap, authority.write(folder, "ca")[0], kafka.processes[1].pid, proxy, flow)


def add_size_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--topics", type=int, default=500, help=f"of {PARTITIONS_PER_TOPIC} partitions each")
    parser.add_argument("--groups", type=int, default=500, help=f"that read {TOPICS_PER_GROUP} topics each")
