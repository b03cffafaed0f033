from dataclasses import replace

import pytest

from kafka_headroom.model.audit.definition import Location, Setting
from tests.audit.building import DAY_MS, HOUR_MS, audit, auditor, cluster, declared, found, level, live_topic, skipped

COMPACT = "cleanup.policy=compact"
BOTH = "cleanup.policy=compact,delete"
TIERED = "remote.storage.enable=true"

CASES = {
    "invalid-value": {
        "error": [
            "cleanup.policy=compact.delete",
            "cleanup.policy=Compact",
            "cleanup.policy=compact,",
            "retention.ms=-2",
            "retention.ms=1000.0",
            "retention.ms=",
            f"retention.ms={2**63}",
            f"segment.bytes={2**31}",
            "segment.bytes=13",
            "min.cleanable.dirty.ratio=50",
            "preallocate=yes",
            "partitions=0",
            "replicas=three",
            "broker:log.retention.hours=7d",
            "broker:log.cleanup.policy=compact.delete",
        ],
        None: [
            "'retention.ms= +1000 '",
            "'cleanup.policy=compact, delete'",
            "cleanup.policy=",
            "retention.bytes=-2",
            "preallocate=TRUE",
            "retention.ms=?",
            "partitions=-1 replicas=-1",
            "broker:log.retention.hours=-5",
            "broker:log.retention.ms=${RETENTION}",
        ],
    },
    "invalid-name": {
        "error": ["name=.", "name=..", "name=", "name=a" + "b" * 249, "name=grüße"],
        None: ["name=?", "name=" + "a" * 249],
    },
    "unknown-setting": {
        "error": [
            "retension.ms=1",
            "retention_ms=1",
            "num.partitions=3",
            "replica.fetch.max.bytes=1",
            "version=3.7.0 compression.zstd.level=3",
        ],
        "warning": ["team=payments"],
        None: ["confluent.value.schema.validation=true", "redpanda.remote.read=true", "compression.zstd.level=3"],
    },
    "misplaced-setting": {"warning": ["broker:retention.ms=1000"], None: ["broker:min.insync.replicas=2"]},
    "removed-setting": {
        "error": ["version=4.0.0 message.downconversion.enable=true", "version=4.1.0 segment.bytes=1000"],
        "warning": ["segment.bytes=1048575", "message.timestamp.difference.max.ms=?"],
        None: ["version=3.9.2 message.format.version=2.8", "version=4.0.1 segment.bytes=1000", "segment.bytes=13"],
    },
    "duplicate-topic": {
        "error": ["cluster=a partitions=1 | cluster=a partitions=2", "cluster=a name=x.y | cluster=a name=x_y"],
        "warning": [
            "retention.ms=1 | name=orders",
            "cluster=a namespace=dev partitions=1 | cluster=a namespace=prod partitions=2",
        ],
        None: [
            "cluster=a partitions=1 | cluster=b partitions=2",
            "partitions=1 | partitions=01",
            "partitions=1 | partitions=?",
            "cluster=a partitions=1 path=dev/t | cluster=a partitions=2 path=prod/t",
            "partitions=1 | partitions=2 patch",
            "partitions=1 conditional | partitions=2 conditional",
            "name=? partitions=1 | name=? partitions=2",
        ],
    },
    "inverted-compaction-lags": {
        "error": ["broker:log.cleaner.min.compaction.lag.ms=10 max.compaction.lag.ms=9"],
        None: ["min.compaction.lag.ms=5 max.compaction.lag.ms=5"],
    },
    "tiering-conflict": {
        "error": [
            f"{TIERED} {BOTH}",
            f"{TIERED} local.retention.ms=-1",
            f"{TIERED} cleanup.policy=? local.retention.ms=? retention.bytes=5 local.retention.bytes=6",
            f"{TIERED} retention.bytes=5 local.retention.bytes=6",
        ],
        None: [
            f"{TIERED} retention.ms=-1 local.retention.ms=-1",
            f"{TIERED} local.retention.ms=-2",
            "local.retention.ms=-1",
        ],
    },
    "min-isr-above-replicas": {
        "error": ["broker:min.insync.replicas=2 replicas=1"],
        "info": ["min.insync.replicas=2"],
        None: ["min.insync.replicas=2 replicas=?", "broker:default.replication.factor=3 min.insync.replicas=2"],
    },
    "no-spare-replica": {"warning": ["replicas=3 min.insync.replicas=3"], None: ["replicas=1 min.insync.replicas=1"]},
    "single-replica": {
        "warning": ["brokers=3 replicas=1", "cluster=a replicas=1 path=x/t | cluster=a name=b replicas=2 path=y/t"],
        "info": ["brokers=3 name=orders"],
        None: [
            "replicas=1",
            "brokers=1 replicas=1 | name=b replicas=3",
            "replicas=1 path=dev/t | replicas=3 path=prod/t",
        ],
    },
    "unclean-election": {
        "warning": ["unclean.leader.election.enable=TRUE", "broker:unclean.leader.election.enable=true replicas=2"],
        None: ["unclean.leader.election.enable=true replicas=1"],
    },
    "retention-ignored": {
        "warning": [f"{COMPACT} retention.bytes=1"],
        None: [f"{COMPACT} retention.ms=-1", f"{BOTH} retention.ms=1", f"broker:log.retention.ms=1 {COMPACT}"],
    },
    "ineffective-setting": {
        "info": ["local.retention.ms=1000"],
        None: ["delete.retention.ms=1", "cleanup.policy=delete min.cleanable.dirty.ratio=.50", "local.retention.ms=-2"],
    },
    "compacted-state-expires": {
        "warning": [f"broker:log.retention.hours=1 {BOTH}"],
        "info": [f"{BOTH} retention.ms={DAY_MS}", f"{BOTH} retention.ms=-1 retention.bytes=1000"],
        None: [f"{BOTH} retention.ms=-1", f"name=app-store-changelog {BOTH}"],
    },
    "suspect-time-unit": {
        "warning": ["retention.ms=59999", "retention.ms=86400", "retention.ms=31536000", "retention.ms=9999999999999"],
        None: [
            "retention.ms=60000",
            "retention.ms=0",
            "retention.ms=2160000",
            f"retention.ms={2**62}",
            f"{COMPACT} retention.ms=1",
        ],
    },
    "short-retention": {
        "info": ["retention.ms=0", f"retention.ms={HOUR_MS - 1}"],
        None: [f"retention.ms={HOUR_MS}", "retention.ms=604800", "name=app-x-repartition retention.ms=60000"],
    },
    "size-undercuts-time": {
        "warning": ["retention.bytes=60479999"],
        None: ["retention.bytes=60480000", f"{COMPACT} retention.bytes=1", "retention.ms=0 retention.bytes=1"],
    },
    "segment-outlasts-retention": {
        "info": ["retention.bytes=100000000", f"{TIERED} retention.ms={HOUR_MS} segment.ms={DAY_MS}"],
        None: [f"{TIERED} retention.ms={HOUR_MS}", f"{BOTH} retention.ms={HOUR_MS} max.compaction.lag.ms={HOUR_MS}"],
    },
    "tiny-segments": {
        "warning": [
            f"{COMPACT} max.compaction.lag.ms=1000",
            f"segment.ms=600000 retention.ms={100 * DAY_MS}",
            "segment.bytes=2000000 max.message.bytes=2000001",
            "segment.ms=1000 segment.bytes=? max.message.bytes=1",
            "segment.ms=1000 retention.ms=?",
            "segment.ms=1000 ...",
        ],
        None: [
            "max.compaction.lag.ms=1000",
            f"{COMPACT} segment.ms=60000",
            "segment.ms=60000 retention.ms=-1",
            "segment.bytes=1048576",
        ],
    },
    "short-tombstone-retention": {
        None: ["delete.retention.ms=0", f"{COMPACT} delete.retention.ms=0 min.compaction.lag.ms={HOUR_MS}"]
    },
    "compaction-starved": {
        "warning": [
            f"{BOTH} retention.ms={DAY_MS} min.compaction.lag.ms={DAY_MS}",
            f"{COMPACT} min.cleanable.dirty.ratio=0.9",
            f"{BOTH} min.cleanable.dirty.ratio=? min.compaction.lag.ms={30 * DAY_MS}",
        ],
        None: [
            f"{COMPACT} min.cleanable.dirty.ratio=1 max.compaction.lag.ms={DAY_MS}",
            f"{COMPACT} min.compaction.lag.ms={30 * DAY_MS}",
        ],
    },
    "no-compaction-deadline": {None: [COMPACT]},
    "history-compacted": {
        "warning": [f"name=orders.DLT {COMPACT}", f"name=paymentLedger {BOTH}"],
        None: [f"name={name} {COMPACT}" for name in ("auditorium", "ledger-latest", "order-history", "events")],
    },
    "state-topic-unsafe": {
        "error": [
            f"name=_schemas {COMPACT} partitions=2",
            f"name=connect-offsets {BOTH}",
            f"name=mm2-offsets.east.internal {BOTH}",
            f"name=_confluent-ksql-x_command_topic {COMPACT}",
            f"name=__remote_log_metadata retention.ms={DAY_MS}",
            "name=_schemas broker:log.cleanup.policy=delete",
            "name=_schemas cleanup.policy=delete retention.ms=?",
        ],
        "warning": ["name=_schemas", f"name=my-connect-status {BOTH}", "name=app-changelog cleanup.policy=delete"],
        None: [
            f"name=app-changelog {BOTH}",
            f"name=connect-offsets {COMPACT} partitions=25",
            "name=connect-events",
            "name=order-history",
            "name=_schemas ...",
            "name=app-repartition retention.ms=-1",
        ],
    },
    "cleaner-disabled": {
        "error": [f"broker:log.cleaner.threads=0 {BOTH}"],
        None: ["broker:log.cleaner.enable=false name=orders"],
    },
}


@pytest.mark.parametrize(
    ("check", "expected", "topics"),
    [(check, expected, text) for check, cases in CASES.items() for expected, texts in cases.items() for text in texts],
)
def test_level(check, expected, topics):
    assert level(audit(topics), check) == expected


@pytest.mark.parametrize(
    ("setting", "meant"),
    [
        ("retention.ms=7d", "604800000"),
        ("retention.ms=604_800_000", "604800000"),
        ("retention.ms=-5", "-1"),
        ("retention.bytes=2GiB", str(2 << 30)),
        ("cleanup.policy=[Delete;compact]", "compact,delete"),
        ("message.timestamp.type=log_append_time", "LogAppendTime"),
        ("retention.ms=1.5", None),
        ("segment.bytes=4GiB", None),
        ("cleanup.policy=none", None),
    ],
)
def test_an_invalid_value_gets_the_valid_form_where_it_is_clear(setting, meant):
    (finding,) = found(audit(setting), "invalid-value")
    assert finding.fix.get(setting.partition("=")[0]) == meant


def test_a_finding_points_at_the_offending_key_or_else_the_topic():
    assert found(audit("replicas=3 retention.ms=1"), "suspect-time-unit")[0].location.line == 3
    (inherited,) = found(audit("broker:log.retention.ms=1 | name=orders"), "suspect-time-unit")
    assert inherited.location.line == 101
    assert "comes from log.retention.ms at topics.yaml:2" in inherited.message


def test_aivens_diskless_topics_must_have_one_replica():
    assert audit("brokers=3 broker:min.insync.replicas=2 replicas=1 diskless.enable=true").findings == []
    assert found(audit("brokers=3 replicas=1 diskless.enable=false"), "single-replica")


def test_an_assumed_value_is_called_so():
    assert "cleanup.policy=delete is assumed" in found(audit("name=_schemas"), "state-topic-unsafe")[0].message


def test_an_unknown_value_skips_only_the_checks_that_need_it():
    result = audit(
        "retention.ms=? replicas=2 min.insync.replicas=3 | name=b retention.ms=? replicas=2 min.insync.replicas=3"
    )
    assert len(found(result, "min-isr-above-replicas")) == 2
    assert (skipped(result, "suspect-time-unit"), skipped(result, "min-isr-above-replicas")) == (2, 0)


def test_what_the_reader_noticed_is_reported_where_it_stands():
    files = declared("name=orders")
    files.topics[0] = replace(
        files.topics[0],
        misplaced={"retention.ms": Setting("1", Location("t", 5))},
        shadowed={"segment.ms": Setting("1", Location("t", 6))},
        conflicts=[("retentionMinutes is negative.", Location("t", 7))],
    )
    assert [(each.check, each.location.line) for each in auditor().files(files).findings] == [
        ("invalid-value", 7),
        ("misplaced-setting", 5),
        ("misplaced-setting", 6),
    ]


def test_a_formats_default_beats_the_brokers_and_is_not_capped():
    files = declared("broker:min.insync.replicas=1 replicas=1")
    files.topics[0] = replace(files.topics[0], format_defaults={"min.insync.replicas": "2"})
    assert level(auditor().files(files), "min-isr-above-replicas") == "error"


@pytest.mark.parametrize(
    ("broker", "topic", "applies"),
    [
        ("path=kafka/server.properties", "path=kafka/topics/t.yaml", True),
        ("path=kafka/server.properties", "path=kafka-2/t.yaml", False),
        ("path=kafka/k.yaml cluster=a", "path=apps/t.yaml cluster=a", True),
        ("path=kafka/k.yaml cluster=a", "path=kafka/t.yaml cluster=b", False),
        (
            "path=dev/k.yaml cluster=a | path=prod/k.yaml cluster=a broker:log.retention.hours=1",
            "path=prod/x/t cluster=a",
            False,
        ),
        ("path=one.properties | path=two.properties broker:num.partitions=1", "path=t.yaml", False),
        ("path=kafka.yaml | path=pool.yaml brokers=3", "path=t.yaml", True),
        ("path=one.properties | path=two.properties broker:log.retention.hours=1", "path=t.yaml", False),
    ],
)
def test_which_brokers_give_a_topic_its_defaults(broker, topic, applies):
    assert (
        bool(found(audit(f"broker:log.retention.ms=5 {broker} | name=orders {topic}"), "suspect-time-unit")) is applies
    )


def test_a_live_broker_gives_the_defaults_and_its_version():
    broker = {"log.retention.ms": "5", "log.message.timestamp.after.max.ms": "3600000"}
    result = audit("broker:log.retention.hours=100 message.format.version=2.8", cluster(broker_configs={1: broker}))
    assert (level(result, "suspect-time-unit"), level(result, "removed-setting")) == ("warning", "error")


def test_counts_that_a_file_leaves_out_are_the_live_topics():
    live = cluster(live_topic(replication_factor=3), broker_configs={1: {"default.replication.factor": "1"}})
    assert not found(audit("min.insync.replicas=2", live), "min-isr-above-replicas")


@pytest.mark.parametrize(
    ("namesake", "topic", "paths", "expected"),
    [
        ("1", "prod/topics/t", [], "warning"),
        ("2", "prod/topics/t", [], "error"),
        ("1", "prod/kafka/t", [], "error"),
        ("1", "prod/topics/t", [{"files": "prod", "cluster": "prod"}], "error"),
    ],
)
def test_a_broker_in_another_folder_gives_no_error_if_its_namesakes_differ(namesake, topic, paths, expected):
    brokers = (
        "cluster=a path=prod/kafka/k broker:min.insync.replicas=2"
        f" | cluster=a path=dev/kafka/k broker:min.insync.replicas={namesake}"
    )
    result = audit(f"{brokers} | cluster=a replicas=1 path={topic}", paths=paths)
    (finding,) = found(result, "min-isr-above-replicas")
    assert (finding.level, "`paths`" in finding.message) == (expected, expected == "warning")


def test_a_cleaner_that_the_settings_file_calls_disabled_is_found():
    paths = [{"broker_defaults": {"log.cleaner.enable": False}}]
    assert len(found(audit(f"{COMPACT} | name=b {COMPACT} path=b/t", paths=paths), "cleaner-disabled")) == 1
    assert not found(audit("name=orders", paths=paths), "cleaner-disabled")


def test_a_size_limit_of_zero_is_an_error_on_a_live_topic_that_deletes():
    live = cluster(live_topic("retention.bytes=0"), live_topic("retention.bytes=0 cleanup.policy=compact", "state"))
    errors = [(each.check, each.topic) for each in auditor().live(live).findings if each.level == "error"]
    assert errors == [("zero-size-limit", "orders")]


def test_redpandas_own_settings_and_its_negative_values_pass_only_there():
    own = "delete.retention.ms=-1 segment.ms=-1 min.cleanable.dirty.ratio=-1"
    own += " write.caching=true retention.local.target.ms=9"
    refused = {"invalid-value", "unknown-setting"}
    assert refused <= {each.check for each in audit(own).findings}
    for sign in ("redpanda", "redpanda.remote.write=true"):
        result = audit(f"{sign} {own}")
        assert not refused & {each.check for each in result.findings}
        assert "a value is invalid" not in {skip.reason for skip in result.skipped}
    live = auditor().live(cluster(live_topic("cleanup.policy=compact", broker="delete.retention.ms=-1")))
    assert "a value is invalid" not in {skip.reason for skip in live.skipped}


@pytest.mark.parametrize(("limit", "expected"), [(1 << 20, "warning"), (1 << 30, "info"), (-1, None)])
def test_a_size_limit_is_not_passed_for_an_outage_without_a_write_rate(limit, expected):
    result = audit(f"retention.ms=604800000 retention.bytes={limit}", paths=[{"longest_outage": "3d"}])
    assert (level(result, "short-retention"), skipped(result, "short-retention")) == (expected, limit > 0)
