"""Three brokers under live traffic, and what can be done to them."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from confluent_kafka import ElectionType
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic
from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import OffsetSpec

from lab.kafka import Kafka
from lab.traffic import Traffic
from lab.versions import kafka_at_least
from lab.waiting import eventually
from lab.workload import reading, writing

WINDOW = 600
LIMITS = {"retention.ms": str(WINDOW * 1000), "segment.ms": "10000", "retention.bytes": str(50 << 20)}
RECREATED = "sessions"
REPLICAS = {"orders": 3, "scratch": 1, RECREATED: 3}  # a part of scratch goes dark with any broker
READERS = {"billing": "orders", "search": "orders", "cache": "scratch", "logins": RECREATED}
AT_RISK = "archiver"  # stopped, two hours from a loss: its page is true, and must never resolve
SETTINGS = {
    "broker.session.timeout.ms": 5000,
    "broker.heartbeat.interval.ms": 500,
    "auto.leader.rebalance.enable": "false",
    "auto.create.topics.enable": "false",
    "log.retention.check.interval.ms": 1000,
    "log.cleaner.backoff.ms": 15_000,
}
FROZEN_SECONDS = 7  # long enough to be fenced


class Site:
    def __init__(self, kafka: Kafka) -> None:
        self._kafka = kafka
        self.bootstrap = ",".join(f"127.0.0.1:{port}" for port in kafka.ports.values())
        self.clients = {topic: ExitStack() for topic in REPLICAS}

    def start_clients(self, topic: str) -> None:
        self.clients[topic].enter_context(writing(self.bootstrap, [topic], 0.5))
        for group in (group for group, source in READERS.items() if source == topic):
            protocol = "consumer" if group == "search" and kafka_at_least("4.0") else "classic"
            self.clients[topic].enter_context(reading(self.bootstrap, group, [topic], group_protocol=protocol))

    def restart(self, node: int, meanwhile: Callable[[], object]) -> None:
        self._kafka.stop(node, signal.SIGTERM)
        meanwhile()
        self._kafka.launch(node)

    def kill(self, node: int, meanwhile: Callable[[], object]) -> None:
        self._kafka.stop(node, signal.SIGKILL)
        meanwhile()
        self._kafka.launch(node)

    def freeze(self, node: int, meanwhile: Callable[[], object]) -> None:
        thaw = time.monotonic() + FROZEN_SECONDS
        self._kafka.processes[node].send_signal(signal.SIGSTOP)
        meanwhile()
        time.sleep(max(0, thaw - time.monotonic()))
        self._kafka.processes[node].send_signal(signal.SIGCONT)

    def move_leaders(self) -> None:
        """Back to the preferred ones, so a broker must have lost some before."""
        admin, before = self._admin(), self._leaders()
        admin.elect_leaders(ElectionType.PREFERRED, None).result(60)
        eventually(lambda: self._leaders() != before)

    def add_partitions(self) -> None:
        admin = self._admin()
        count = len(admin.list_topics(timeout=30).topics["orders"].partitions) + 2
        admin.create_partitions([NewPartitions("orders", count)])["orders"].result(60)
        eventually(lambda: ("orders", count - 1) in self._leaders())

    def recreate_topic(self) -> None:
        """Its clients are stopped meanwhile, since librdkafka's do not survive it."""
        self.clients[RECREATED].close()
        admin = self._admin()
        admin.delete_topics([RECREATED])[RECREATED].result(60)
        topic = NewTopic(RECREATED, 3, REPLICAS[RECREATED], config=LIMITS)
        eventually(lambda: admin.create_topics([topic])[RECREATED].result(60) is None)
        self.start_clients(RECREATED)

    def ends_if_whole(self) -> dict[str, int] | None:
        """Each topic's summed log end, by a client of its own, once every replica, leader and commit is back."""
        # librdkafka's admin client can crash when a coordinator refuses connections.
        patience = {"request_timeout_ms": 2000, "bootstrap_timeout_ms": 2000}
        with closing(KafkaAdminClient(bootstrap_servers=self.bootstrap, **patience)) as admin:
            partitions = [(topic["name"], it) for topic in admin.describe_topics() for it in topic["partitions"]]
            if any(it["leader_id"] < 0 or len(it["isr_nodes"]) < len(it["replica_nodes"]) for _, it in partitions):
                return None
            places = [TopicPartition(name, it["partition_index"]) for name, it in partitions]
            commits = {group: admin.list_group_offsets(group)[group] for group in READERS}
            ends = admin.list_partition_offsets(dict.fromkeys(places, OffsetSpec.LATEST), timeout_ms=2000)
        for group, topic in READERS.items():
            if not all(0 <= commits[group][at].offset <= ends[at].offset for at in places if at.topic == topic):
                return None
        return {topic: sum(ends[at].offset for at in places if at.topic == topic) for topic in REPLICAS}

    def _leaders(self) -> dict[tuple[str, int], int]:
        admin = self._admin()
        topics = admin.list_topics(timeout=10).topics
        return {(name, at): it.leader for name, topic in topics.items() for at, it in topic.partitions.items()}

    def _admin(self) -> AdminClient:
        """A new one has no cached leaders and no back-off."""
        return AdminClient({"bootstrap.servers": self.bootstrap, "log_level": 0})


@contextmanager
def running_site() -> Iterator[Site]:
    with Kafka(brokers=3, heap="300m", settings=SETTINGS) as kafka, ExitStack() as clients:
        site = Site(kafka)
        _fill(Traffic(site.bootstrap))
        for topic, of_topic in site.clients.items():
            clients.enter_context(of_topic)
            site.start_clients(topic)
        eventually(site.ends_if_whole, 120)
        yield site


def _fill(traffic: Traffic) -> None:
    """With a window of history that has been read, so that retention is deleting from the first moment."""
    for topic, replicas in REPLICAS.items():
        traffic.create(topic, LIMITS, 3, replicas)
    history = range(WINDOW - 15, 0, -30)
    for age in history:
        for partition in range(3):
            traffic.produce("orders", [time.time() - age] * 5, partition)
    for group in ("billing", "search"):
        traffic.commit(group, "orders", dict.fromkeys(range(3), 5 * len(history)))
    traffic.create("archive", {"retention.ms": 86_400_000}, 3, 1)
    for partition in range(3):
        traffic.produce("archive", [time.time() - 22 * 3600] * 20, partition)
    traffic.commit(AT_RISK, "archive", dict.fromkeys(range(3), 0))
