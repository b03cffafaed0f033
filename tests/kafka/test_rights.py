"""A real broker with ACLs and quotas. Each test grants its own user its own rights."""

import time
from contextlib import closing

import numpy as np
import pytest
from confluent_kafka.admin import AclBinding, AclBindingFilter
from kafka.protocol.admin import AlterClientQuotasRequest

from kafka_headroom.kafka.auth import load_security
from kafka_headroom.kafka.wire.apis import Api
from kafka_headroom.kafka.wire.connection import Connection
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import LATEST, Batch
from lab.kafka import Kafka
from lab.traffic import Traffic
from lab.waiting import eventually
from tests.kafka.support import EVERYTHING, connect, lags, send
from tests.monitor.real import Watch

USERS = ("least", "partial", "revoked", "rotating")
LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required"
SETTINGS = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:ANONYMOUS",
    "sasl.enabled.mechanisms": "PLAIN",
    "listener.name.sasl_plaintext.plain.sasl.jaas.config": f"{LOGIN} {' '.join(f'user_{u}=secret' for u in USERS)};",
    "listener.name.sasl_plaintext.plain.connections.max.reauth.ms": 1000,
}


@pytest.fixture(scope="module")
def kafka():
    with Kafka(settings=SETTINGS, secure="SASL_PLAINTEXT") as broker:
        with closing(connect(broker.bootstrap)) as cluster:
            broker.untouched = ask_about_everything(broker, cluster)
        traffic = Traffic(broker.bootstrap)
        for topic in ("orders", "secrets"):
            traffic.produce(traffic.create(topic), [None] * 9)
            for group in ("team-a", "team-b"):
                traffic.commit(group, topic, 4)
        yield broker


def ask_about_everything(kafka, cluster):
    """On a new cluster. Returns the answer about a group, and the topics that exist afterwards."""
    traffic = Traffic(kafka.bootstrap)
    traffic.create("packed", {"compression.type": "zstd"})
    traffic.produce("packed", [None] * 3)
    cluster.topology(EVERYTHING)
    cluster.groups()
    commits = cluster.commits(["remembered"])
    cluster.memberships(["remembered"])
    cluster.configs(["missing"])
    cluster.sample(0, 0, 3, 3)
    traffic.create("later")
    return commits, cluster.topology(EVERYTHING).topics


def log_in(kafka, user, *rights):
    acls = [AclBinding(kind, name, "literal", f"User:{user}", "*", right, "allow") for kind, name, right in rights]
    if acls:
        admin = Traffic(kafka.bootstrap).admin
        for created in admin.create_acls(acls).values():
            created.result(60)
    login = {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN", "client.id": user}
    security = load_security(None, login | {"sasl.username": user, "sasl.password": "secret"})
    return closing(connect(kafka.secure_bootstrap, security=security))


def test_no_question_creates_the_offsets_topic(kafka):
    commits, topics = kafka.untouched
    assert (commits.row.tolist(), commits.group_fault.tolist()) == ([], [Fault.NONE])
    assert topics == ["later", "packed"]


def test_the_least_rights_give_lag_and_configs_and_the_rest_is_denied(kafka):
    rights = [("topic", "*", "describe"), ("topic", "*", "describe_configs"), ("group", "*", "describe")]
    with log_in(kafka, "least", *rights) as cluster:
        eventually(lambda: lags(cluster, "team-a") == {("orders", 0): 5, ("secrets", 0): 5})
        eventually(lambda: cluster.configs(["orders"])["orders"].limits.deletes)
        rows = cluster.topology(EVERYTHING).rows_of("orders")
        assert set(cluster.sizes().fault) == {Fault.DENIED}
        assert set(cluster.sizes().leader) == {-1}
        assert cluster.broker_configs() == {1: Fault.DENIED}
        assert cluster.batches(rows, np.array([4])).tolist() == [Batch.DENIED]
        assert cluster.first_records(rows, np.array([4])).fault.tolist() == [Fault.DENIED]
        assert cluster.sample(rows[0], 0, 9, 9) is Fault.DENIED
        assert cluster.first_readable(rows, np.array([4]))[1].tolist() == [Batch.DENIED]
        assert cluster.offsets(rows, 0).offset.tolist() == [0]
        assert cluster.epoch_ends(rows, np.array([0])).offset.tolist() == [9]


def test_a_topic_hidden_by_a_revoked_right_is_not_taken_for_deleted(kafka):
    with log_in(kafka, "revoked", ("topic", "secrets", "describe"), ("group", "team-a", "describe")) as cluster:
        watch = Watch(cluster, "secrets")
        watch.until(lambda _: watch.consumer("team-a"))
        admin, granted = Traffic(kafka.bootstrap).admin, ("topic", "secrets", "literal", "User:revoked", "*")
        for deleted in admin.delete_acls([AclBindingFilter(*granted, "describe", "allow")]).values():
            deleted.result(60)
        watch.until(lambda _: watch.consumer("team-a").stale)
        assert (watch.poll(8).consumer("team-a").stale, watch.store.losses()) == (True, [])
        assert "grant Describe" in watch.snapshot.unknown[-1].reason


def test_one_forbidden_group_or_topic_hides_only_itself(kafka):
    rights = [("topic", "orders", "describe"), ("group", "team-a", "describe"), ("broker", "kafka-cluster", "describe")]
    with log_in(kafka, "partial", *rights) as cluster:
        eventually(lambda: lags(cluster, "team-a") == {("orders", 0): 5} and len(cluster.groups().groups) == 2)
        assert cluster.topology(EVERYTHING).topics == ["orders"]
        commits = cluster.commits(["team-a", "team-b", "unlisted"])
        assert commits.group_fault.tolist() == [Fault.NONE, Fault.DENIED, Fault.DENIED]
        assert commits.group.tolist() == [0]
        assert list(cluster.memberships(["team-a", "team-b"])) == ["team-a"]
        assert cluster.configs(["orders"]) == {"orders": Fault.DENIED}
        assert cluster.sizes().leader[0] > 0


def test_polls_outlast_their_login(kafka):
    with log_in(kafka, "rotating", ("topic", "orders", "describe")) as cluster:
        eventually(lambda: cluster.topology(EVERYTHING).topics)
        until = time.monotonic() + 2.5  # two sessions
        while time.monotonic() < until:
            assert cluster.offsets(cluster.topology(EVERYTHING).all_rows, LATEST).offset.tolist() == [9]
            time.sleep(0.05)


def test_nothing_is_sent_while_a_quota_throttles(kafka):
    entry = AlterClientQuotasRequest.EntryData
    entity = [entry.EntityData(entity_type="client-id", entity_name="limited")]
    quota = entry(entity=entity, ops=[entry.OpData(key="request_percentage", value=0.001, remove=False)])
    send(kafka, Api("AlterClientQuotas", 49, 0, 0, 1), AlterClientQuotasRequest(entries=[quota]))
    sent, quiet_until = [], []

    class Watched(Connection):
        def exchange(self, *arguments):
            sent.append(time.monotonic())
            reply = super().exchange(*arguments)
            if throttle_ms := int.from_bytes(reply[:4]):
                quiet_until.append(time.monotonic() + throttle_ms / 1000)
            return reply

    security = load_security(None, {"client.id": "limited"})
    with closing(connect(kafka.bootstrap, security=security, connect=Watched)) as cluster:
        eventually(lambda: cluster.topology(EVERYTHING) and quiet_until, pause=0)
        assert cluster.groups().silent_brokers == 0
    assert sent[-1] >= quiet_until[0]
