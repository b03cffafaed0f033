"""Mistakes that people have really made, as they would stand in a file. The rest are with the live checks."""

import pytest

from kafka_headroom.audit.sources.read import read_paths
from tests.audit.building import auditor, found, strimzi


@pytest.fixture
def audit(tmp_path):
    def read(*documents):
        (tmp_path / "topics.yaml").write_text("---\n".join(documents))
        return read_paths([str(tmp_path)])

    def run(*documents, base=None, **options):
        before = base and read(base)
        return auditor(**options).files(read(*documents), before)

    return run


def test_a_retention_in_the_wrong_unit_gets_the_value_that_was_meant(audit):
    result = audit(strimzi("a", retention_ms=604800), strimzi("b", retention_ms=3600000000000))
    seconds, nanoseconds = found(result, "suspect-time-unit")
    assert "which is 10m 4s. Read as seconds it is 7d" in seconds.message
    assert "which is 114y 56d. Read as nanoseconds it is 1h" in nanoseconds.message
    assert (seconds.fix, nanoseconds.fix) == ({"retention.ms": "604800000"}, {"retention.ms": "3600000"})


def test_apicurio_needs_what_its_declared_role_needs(audit):
    journal = strimzi("kafkasql-journal", 1, cleanup_policy="delete", retention_ms=-1)
    assert audit(journal).findings == audit(journal, roles={"command-log": "kafkasql-journal"}).findings == []
    assert found(audit(journal, roles={"state": "kafkasql-journal"}), "state-topic-unsafe")


def test_connect_state_topics_must_be_compacted_and_configs_have_one_partition(audit):
    result = audit(
        strimzi("cdc-offsets", cleanup_policy="compact,delete"),
        strimzi("cdc-configs", 8, cleanup_policy="compact"),
        roles={"connect-state": "cdc-offsets", "connect-configs": "cdc-configs"},
    )
    offsets, configs = found(result, "state-topic-unsafe")
    assert (offsets.level, offsets.fix) == ("error", {"cleanup.policy": "compact"})
    assert configs.level == "error"
    assert "1 partition; the topic has 8" in configs.message


def test_a_missing_compaction_deadline_is_reported_only_if_asked_for(audit):
    topic = strimzi(cleanup_policy="compact")
    assert audit(topic).findings == []
    (finding,) = audit(topic, checks={"no-compaction-deadline": "on"}).findings
    assert "7d or more" in finding.message
    assert list(finding.fix) == ["max.compaction.lag.ms"]


def test_the_latest_value_expires_in_a_file(audit):
    (finding,) = found(
        audit(strimzi("settings", cleanup_policy="compact,delete", retention_ms=3600000)), "compacted-state-expires"
    )
    assert "only value after 1h" in finding.message


def test_adding_partitions_to_a_compacted_topic_is_an_error(audit):
    before, after = (strimzi("profiles", count, cleanup_policy="compact") for count in (3, 6))
    (finding,) = audit(after, base=before).findings
    assert (finding.check, finding.level, finding.location.line) == ("keys-repartitioned", "error", 9)


def test_tiny_segments_are_counted_for_each_partition(audit):
    (finding,) = audit(strimzi(partitions=12, segment_ms=1000, retention_ms=604800000)).findings
    assert finding.check == "tiny-segments"
    assert "604,800 for each partition" in finding.message


def test_scientific_notation_is_invalid_only_in_quotes(audit):
    (finding,) = audit(strimzi(retention_ms='"6.048e+08"')).findings
    assert (finding.check, finding.level, finding.fix) == ("invalid-value", "error", {"retention.ms": "604800000"})
    (exact,) = audit(strimzi(retention_ms='"9.223372036854775807e+18"')).findings
    assert exact.fix == {"retention.ms": str(2**63 - 1)}
    assert audit(strimzi(retention_ms="6.048e+08")).findings == []


def test_a_key_at_the_wrong_level_gets_its_right_name(audit):
    broker = "apiVersion: kafka.strimzi.io/v1beta2\nkind: Kafka\nmetadata: {name: main}\n"
    broker += "spec:\n  kafka:\n    config:\n      segment.ms: 3600000\n"
    on_topic, on_broker = audit(broker, strimzi(log_retention_minutes=60)).findings
    assert (on_topic.check, on_topic.fix) == (
        "unknown-setting",
        {"log.retention.minutes": None, "retention.ms": "3600000"},
    )
    assert (on_broker.check, on_broker.fix) == ("misplaced-setting", {"segment.ms": None, "log.roll.ms": "3600000"})
