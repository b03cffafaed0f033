"""Every kind of group, formed by a real client, against what Kafka's own tools print."""

import signal

import pytest
from kafka.protocol.consumer import JoinGroupRequest, JoinGroupResponse

from kafka_headroom.kafka.wire.apis import Api
from kafka_headroom.model.cluster.group import Group, GroupKind, Membership
from lab.java_apps import share_reader, word_count
from lab.traffic import unique
from lab.versions import main_class
from lab.waiting import eventually
from tests.contract.stages import RealStage
from tests.kafka.support import lags, listed, positions, send

TOOLS = "org.apache.kafka.tools"
CONSUMER_TOOL = main_class("kafka-consumer-groups")


def printed_lags(kafka, tool, group):
    options = ["--describe", "--offsets", "--group", group, "--timeout", "90000"]
    output = kafka.tool(tool, "--bootstrap-server", kafka.bootstrap, *options)
    lines = [line.split() for line in output.splitlines()]
    header = next((line for line in lines if line[:2] == ["GROUP", "TOPIC"]), None)
    assert header, output
    lag = next(name for name in header if name.endswith("LAG"))
    rows = [dict(zip(header, line, strict=False)) for line in lines if line[:1] == [group]]
    return {(row["TOPIC"], int(row["PARTITION"])): int(row[lag]) for row in rows if row[lag] != "-"}


def membership(cluster, group):
    listed(cluster, group)
    return cluster.memberships([group]).get(group)


def join(kafka, group, protocol_type):
    """A member that never finishes joining, so that its group stays in a rebalance."""
    protocols = [JoinGroupRequest.JoinGroupRequestProtocol(name="default", metadata=b"\x00\x00" + bytes(8))]
    request = JoinGroupRequest(
        group_id=group,
        session_timeout_ms=120_000,
        rebalance_timeout_ms=120_000,
        member_id="",
        protocol_type=protocol_type,
        protocols=protocols,
    )
    reply = send(kafka, Api("JoinGroup", 11, 3, 3, 6), request)
    assert JoinGroupResponse.decode(reply, version=3).error_code == 0


@pytest.mark.parametrize(
    ("protocol", "kind"),
    [
        ("classic", GroupKind.CLASSIC),
        pytest.param("consumer", GroupKind.CONSUMER, marks=pytest.mark.kafka_since("4.0")),
    ],
)
def test_a_live_group_is_not_taken_for_dead_nor_given_a_topic_it_left(kafka, traffic, cluster, protocol, kind):
    group, topic, left = unique("search"), traffic.create(unique("queries"), partitions=3), traffic.create(unique("v1"))
    traffic.produce(topic, [None] * 30)
    traffic.commit(group, topic, {0: 10, 1: 0, 2: 0})
    traffic.commit(group, left, 0)
    with RealStage(traffic).members(group, topic, 3, protocol):
        eventually(lambda: membership(cluster, group) == Membership(3, {topic: {0, 1, 2}}))
        assert listed(cluster, group) == Group(group, kind, has_members=True)
        assert lags(cluster, group) == {(topic, 0): 20, (topic, 1): 0, (topic, 2): 0, (left, 0): 0}
        assert lags(cluster, group) == printed_lags(kafka, CONSUMER_TOOL, group)
    eventually(lambda: listed(cluster, group) == Group(group, kind, has_members=False))
    assert membership(cluster, group) == Membership(0, {})


def test_a_standalone_committer_has_lag_and_no_members(kafka, traffic, cluster):
    group, topic = unique("flink"), traffic.create(unique("events"))
    traffic.produce(topic, [None] * 9)
    traffic.commit(group, topic, 5)
    assert listed(cluster, group) == Group(group, GroupKind.STANDALONE, has_members=False)
    assert lags(cluster, group) == {(topic, 0): 4} == printed_lags(kafka, CONSUMER_TOOL, group)


def test_connect_workers_are_other_while_a_rebalancing_connector_keeps_its_lag(kafka, traffic, cluster):
    workers, archive, topic = unique("workers"), unique("connect-archive"), traffic.create(unique("events"))
    traffic.produce(topic, [None] * 80)
    traffic.commit(archive, topic, 10)
    traffic.commit(workers, topic, 0)  # returns once its coordinator has loaded
    join(kafka, workers, "connect")
    join(kafka, archive, "consumer")
    assert listed(cluster, workers) == Group(workers, GroupKind.OTHER, has_members=True)
    assert listed(cluster, archive) == Group(archive, GroupKind.CLASSIC, has_members=True)
    assert membership(cluster, archive) == Membership(1, None)
    assert lags(cluster, archive) == {(topic, 0): 70}


def test_a_classic_streams_application_with_exactly_once_is_a_classic_group(kafka, traffic, cluster):
    group, source, sink = unique("counter"), traffic.create(unique("words")), traffic.create(unique("counts"))
    repartition = f"{group}-words-repartition"
    traffic.produce(source, [None] * 12)
    with word_count(kafka, group, source, sink, processing_guarantee="exactly_once_v2"):
        eventually(lambda: lags(cluster, group) == {(source, 0): 0, (repartition, 0): 0}, seconds=120)
        assert listed(cluster, group) == Group(group, GroupKind.CLASSIC, has_members=True)
        eventually(lambda: membership(cluster, group) == Membership(1, {source: {0}, repartition: {0}}, streams=True))


@pytest.mark.kafka_since("4.2")
def test_a_streams_group_holds_its_source_and_repartition_topics(kafka, traffic, cluster, closed_port):
    group, source, sink = unique("counter"), traffic.create(unique("words")), traffic.create(unique("counts"))
    repartition = f"{group}-words-repartition"
    traffic.produce(source, [None] * 12)
    with word_count(kafka, group, source, sink, group_protocol="streams", application_server=closed_port) as app:
        eventually(lambda: positions(cluster, group) == {(source, 0): 12, (repartition, 0): 12}, seconds=120)
        assert listed(cluster, group) == Group(group, GroupKind.STREAMS, has_members=True)
        eventually(lambda: membership(cluster, group) == Membership(1, {source: {0}, repartition: {0}}, streams=True))
        app.process.send_signal(signal.SIGSTOP)  # Kafka's tool prints nothing for a group without members
        traffic.produce(source, [None] * 7)
        tool = f"{TOOLS}.streams.StreamsGroupCommand"
        assert lags(cluster, group) == {(source, 0): 7, (repartition, 0): 0} == printed_lags(kafka, tool, group)


@pytest.mark.kafka_since("4.2")
def test_a_share_groups_lag_allows_for_its_last_acknowledged_records(kafka, traffic, cluster):
    group, topic = unique("jobs"), traffic.create(unique("queue"))
    with share_reader(kafka, group, topic) as app:
        # It has no start offset before its first record, and skips what was written before it joined.
        eventually(lambda: traffic.produce(topic, [None]) or positions(cluster, group), seconds=120)
        assert listed(cluster, group) == Group(group, GroupKind.SHARE, has_members=True)
        eventually(lambda: membership(cluster, group) == Membership(1, {topic: {0}}))
        eventually(lambda: lags(cluster, group) == {(topic, 0): 0})
        app.stop()
    traffic.produce(topic, [None] * 6)
    tool = f"{TOOLS}.consumer.group.ShareGroupCommand"
    assert lags(cluster, group) == {(topic, 0): 6} == printed_lags(kafka, tool, group)
    eventually(lambda: listed(cluster, group) == Group(group, GroupKind.SHARE, has_members=False))
