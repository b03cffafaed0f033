"""Real brokers validate seeded settings, and the audit must object to exactly those that they refuse."""

import random

import pytest
from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient, ConfigResource, NewTopic

from kafka_headroom.audit.engine.subjects.scope import least_version
from kafka_headroom.model.audit.definition import Declared, Setting, TopicDefinition
from kafka_headroom.model.cluster.kafka_settings import DEFAULTS, SETTINGS, Kind, parse_version, topic_defaults
from lab.tiered import tiered_kafka
from lab.waiting import eventually
from tests.audit.building import auditor

REFUSALS = {"invalid-value", "unknown-setting", "removed-setting", "inverted-compaction-lags", "tiering-conflict"}
NUMBERS = [
    *map(str, [-131073, -3, -2, -1, 0, 1, 3, 4, 9, 10, 13, 14, 17, 18, 22, 23, 2**20 - 1, 2**20, 2**31 - 1, 2**31]),
    *map(str, [2**63 - 1, 2**63, -(2**63), -(2**63) - 1]),
    *[
        " 1000 ",
        "+1000",
        "01000",
        "7d",
        "6.048e+08",
        "1000.0",
        "",
        "1_000",
        "0x10",
        "1,000",
        "1000L",
        "true",
        "--1",
        "٢٠",
    ],
]
VALUES = {
    Kind.LONG: NUMBERS,
    Kind.INT: NUMBERS,
    Kind.DOUBLE: [
        *["0", "1", "0.5", ".5", "1.", "5e-1", "0.5f", "0.5D", "NaN", "0x1p-1"],
        *["nan", "Infinity", "-0.1", "1.01", "50%", "0,5", ""],
    ],
    Kind.BOOLEAN: ["true", "false", "TRUE", " False ", "yes", "1", "", "on"],
    Kind.CHOICE: [
        *["CreateTime", "LogAppendTime", "createtime", ""],
        *["gzip", " zstd ", "GZIP", "none", "producer", "uncompressed"],
    ],
    Kind.POLICY: [
        *["delete", "compact", "compact,delete", "delete , compact", "compact,compact", "", " ", "Compact", "compact,"],
        *[",compact", "[compact,delete]", "none", "compact.delete", "compact delete"],
    ],
    Kind.REPLICAS: ["", "*", "0:1", "0:1, 1:2", "0:1,", "0", "a:b", "*,0:1", "-1:1"],
    Kind.RELEASE: ["2.8", "2.8.1", "3.0-IV1", "0.10.2", "0.11.0.1", "3", "latest", "", "v2", "9.9"],
}
STRANGERS = ["log.retention.hours", "retension.ms", "Retention.ms", "retention_ms", "num.partitions", "team"]
LIMITS = ["-2", "-1", "0", "1000", "5000"]


def offers():
    seeded = random.Random(5)
    for key, spec in SETTINGS.items():
        yield from ({key: value} for value in VALUES[spec.kind])
    yield from ({key: "1"} for key in STRANGERS)
    for _ in range(30):
        yield {key: seeded.choice(LIMITS[2:]) for key in ("min.compaction.lag.ms", "max.compaction.lag.ms")}
    choices = {
        "cleanup.policy": ["delete", "delete", "delete", "compact", "compact,delete", "", "delete,delete"],
        "remote.log.copy.disable": ["true", "false"],
        **dict.fromkeys(("retention.ms", "retention.bytes", "local.retention.ms", "local.retention.bytes"), LIMITS),
    }
    for _ in range(250):
        chosen = {key: seeded.choice(values) for key, values in choices.items() if seeded.random() < 0.6}
        yield {"remote.storage.enable": seeded.choice(["true"] * 5 + ["false"]), **chosen}


@pytest.fixture(scope="module", params=["4.3.1", "3.9.2"])
def broker(request):
    with tiered_kafka(request.param) as kafka:
        yield request.param, AdminClient({"bootstrap.servers": kafka.bootstrap, "log_level": 0})


def refusal(future):
    try:
        future.result(60)
    except KafkaException as error:
        return error.args[0].str()
    return None


def test_the_audit_objects_exactly_when_the_broker_refuses(broker):
    version, admin = broker
    offered = {f"t{number}": configs for number, configs in enumerate(offers())}
    replies = admin.create_topics([NewTopic(name, 1, 1, config=offered[name]) for name in offered], validate_only=True)
    refused = {name: reason for name, future in replies.items() if (reason := refusal(future))}

    topics = [TopicDefinition(name, configs={k: Setting(v) for k, v in offered[name].items()}) for name in offered]
    result = auditor(paths=[{"kafka_version": version}]).files(Declared(topics))
    objected = {finding.topic: finding.message for finding in result.findings if finding.check in REFUSALS}

    assert 300 < len(refused) < len(offered) - 300
    disagreements = [
        f"{offered[n]}: {refused.get(n) or 'accepted, yet ' + objected[n]}" for n in refused.keys() ^ objected.keys()
    ]
    assert not disagreements, "\n".join(sorted(disagreements))


def test_the_table_gives_the_defaults_and_the_version_that_the_broker_has(broker):
    version, admin = broker
    admin.create_topics([NewTopic("plain", 1, 1)])["plain"].result(60)

    def described(kind, name):
        (future,) = admin.describe_configs([ConfigResource(kind, name)]).values()
        return {key: entry.value for key, entry in future.result(60).items() if entry.value is not None}

    settings, topic = described("broker", "1"), eventually(lambda: described("topic", "plain"))
    predicted = {**DEFAULTS, **topic_defaults(settings)}
    assert topic.keys() <= SETTINGS.keys()
    assert {key: topic[key] for key in predicted} == predicted
    assert least_version(settings) == ((4, 1) if parse_version(version) >= (4, 1) else (0, 0))
