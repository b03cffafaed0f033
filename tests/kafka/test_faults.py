"""Three real brokers, of which one freezes, dies, and returns at another address."""

import signal
from contextlib import closing
from dataclasses import dataclass

import pytest
from confluent_kafka.admin import NewTopic

from kafka_headroom.errors import ClusterError
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import LATEST
from kafka_headroom.model.cluster.topic_config import TopicConfig
from lab.kafka import Kafka, free_port
from lab.traffic import Traffic
from lab.waiting import eventually
from tests.kafka.support import EVERYTHING, connect

GROUPS = ["group-a", "group-b", "group-c"]  # one for each partition of the offsets topic
PLACEMENT = {"orders": [[1, 2, 3], [2, 3, 1], [3, 1, 2]], "scratch": [[2]]}
QUICK_FENCING = {"broker.session.timeout.ms": 6000, "broker.heartbeat.interval.ms": 500}


@dataclass
class Seen:
    ends: list  # the three partitions of orders, then scratch; None where unknown
    commits: list
    sized: list
    silent_brokers: int


HEALTHY = Seen([60] * 4, [10] * 3, [True] * 4, 0)
WITHOUT_SCRATCH = Seen([60, 60, 60, None], [10] * 3, [True, True, True, False], 0)


def look(cluster, topology=None):
    """Whatever is known must be right, at every moment."""
    topology = topology or cluster.topology(EVERYTHING)
    rows = topology.all_rows[-4:]
    ends, listing = cluster.offsets(rows, LATEST), cluster.groups()
    commits = cluster.commits(GROUPS)
    committed = dict(zip(commits.group.tolist(), commits.offset.tolist(), strict=True))
    assert ends.offset.tolist() == [-1 if fault else 60 for fault in ends.fault]
    # A coordinator that has just taken over may answer without the commits, so only `settle` asks for all of them.
    assert committed.items() <= {index: 10 for index, fault in enumerate(commits.group_fault) if not fault}.items()
    return Seen(
        [None if fault else 60 for fault in ends.fault],
        [committed.get(index) for index in range(3)],
        (cluster.sizes().leader[rows] > 0).tolist(),
        listing.silent_brokers,
    )


def settle(cluster, expected):
    wrong = []

    def reached():
        try:
            return look(cluster) == expected
        except AssertionError as error:
            wrong.append(error)
            raise

    eventually(reached, seconds=120)
    assert not wrong


def fill(kafka):
    traffic = Traffic(kafka.bootstrap)
    for topic, replicas in PLACEMENT.items():
        traffic.admin.create_topics([NewTopic(topic, len(replicas), replica_assignment=replicas)])[topic].result(60)
    with closing(connect(kafka.bootstrap)) as cluster:
        eventually(lambda: cluster.offsets(cluster.topology(EVERYTHING).all_rows, LATEST).offset.tolist() == [0] * 4)
    for topic, replicas in PLACEMENT.items():
        for partition in range(len(replicas)):
            traffic.produce(topic, [None] * 60, partition)
    for group in GROUPS:
        traffic.commit(group, "orders", 10)


def test_one_brokers_troubles_cost_only_what_it_alone_holds():
    with Kafka(brokers=3, heap="300m", settings=QUICK_FENCING) as kafka:
        fill(kafka)
        with closing(connect(f"127.0.0.1:{kafka.ports[2]}", timeout=3)) as cluster:  # it starts from the victim
            settle(cluster, HEALTHY)
            before = cluster.topology(EVERYTHING)
            assert before.leader[-4:].tolist() == [1, 2, 3, 2]

            kafka.processes[2].send_signal(signal.SIGSTOP)
            sent = cluster.requests_sent()
            frozen = look(cluster, before)
            assert (frozen.ends, frozen.sized) == ([60, None, 60, None], [True, False, True, False])
            assert frozen.silent_brokers == 1
            assert frozen.commits.count(10) >= 2
            assert cluster.requests_sent()["ListGroups"] == sent["ListGroups"] + 2  # it is not waited for again
            assert isinstance(cluster.configs(["scratch"])["scratch"], TopicConfig)
            assert cluster.broker_configs()[2] is Fault.UNAVAILABLE
            settle(cluster, WITHOUT_SCRATCH)
            fenced = cluster.topology(EVERYTHING)
            assert list(fenced.brokers) == [1, 3]
            assert fenced.leader[-4:].tolist() == [1, 3, 3, -1]
            assert fenced.leader_is_preferred[-4:].tolist() == [True, False, True, False]
            assert fenced.in_sync[-4:-1].tolist() == [2, 2, 2]

            kafka.processes[2].send_signal(signal.SIGCONT)
            settle(cluster, HEALTHY)

            kafka.stop(2)
            settle(cluster, WITHOUT_SCRATCH)
            port, properties = free_port(), kafka.dir / "node2.properties"
            properties.write_text(properties.read_text().replace(f":{kafka.ports[2]}", f":{port}"))
            kafka.launch(2)
            settle(cluster, HEALTHY)
            assert cluster.topology(EVERYTHING).brokers[2] == f"127.0.0.1:{port}"
            assert cluster.topology(EVERYTHING).topic_ids == before.topic_ids


def test_a_wrong_advertised_address_is_named_and_an_idle_connection_is_replaced(closed_port):
    nowhere = closed_port
    kafka = Kafka(secure="SASL_PLAINTEXT", settings={"connections.max.idle.ms": 1000})
    properties, second = kafka.dir / "node1.properties", kafka.secure_bootstrap
    text = properties.read_text().replace(":SASL_PLAINTEXT", ":PLAINTEXT").replace("SASL_PLAINTEXT", "OUTSIDE")
    lines = [line.replace(second, nowhere) if line.startswith("advertised") else line for line in text.splitlines()]
    properties.write_text("\n".join(lines))
    with kafka, closing(connect(second)) as misled, closing(connect(kafka.bootstrap)) as cluster:
        with pytest.raises(ClusterError, match=rf"{second} answers.*{nowhere}.*advertised\.listeners"):
            misled.topology(EVERYTHING)
        cluster.topology(EVERYTHING)

        def reconnected():
            before = cluster.requests_sent().get("ListGroups", 0)
            return cluster.groups().silent_brokers == 0 and cluster.requests_sent()["ListGroups"] == before + 2

        eventually(reconnected, pause=1.5)
