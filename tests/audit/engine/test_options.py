"""The audit's settings: paths, policy and levels."""

import pytest
from pydantic import ValidationError

from kafka_headroom.audit.engine.path_rules import matches
from tests.audit.building import DAY_MS, audit, auditor, level

SUSPECT = "suspect-time-unit"
SLIP = "retention.ms=604800"


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("prod", "./kafka/prod/a/t.yaml", True),
        ("prod/**", "/elsewhere/prod/t.yaml", True),
        ("**/*.tf", "main.tf", True),
        ("./envs/*/", "envs/dev/t.yaml", True),
        ("prod", "preprod/t.yaml", False),
        ("prod/*.yaml", "prod/a/t.yaml", False),
    ],
)
def test_globs(glob, path, expected):
    assert matches([glob], path) is expected


def test_paths_name_the_cluster_and_join_folders():
    topics = "cluster=label partitions=1 path=prod/a/t | cluster=label partitions=2 path=prod/b/t"
    result = audit(topics, paths=[{"files": "prod", "cluster": "live"}])
    assert [(finding.check, finding.cluster) for finding in result.findings] == [("duplicate-topic", "live")]
    assert {topic.cluster for topic in result.topics} == {"live"}


@pytest.mark.parametrize(
    ("rule", "topic", "check", "inside", "outside"),
    [
        (
            {"broker_defaults": {"log.cleanup.policy": "compact"}},
            "name=_schemas",
            "state-topic-unsafe",
            None,
            "warning",
        ),
        ({"kafka_version": 4.1}, "segment.bytes=1000", "removed-setting", "error", "warning"),
        ({"brokers": 3}, "replicas=1", "single-replica", "warning", None),
        ({"longest_outage": "3d"}, f"retention.ms={4 * DAY_MS}", "short-retention", "warning", None),
        ({"longest_outage": "3d"}, "cleanup.policy=compact", "short-tombstone-retention", "info", None),
        ({"extra_settings": "write.caching"}, "write.caching=true", "unknown-setting", None, "warning"),
        ({"roles": {"history": "ord.*"}}, "cleanup.policy=compact", "history-compacted", "warning", None),
        ({"roles": {"none": ".*"}}, "name=git-changelog", "state-topic-unsafe", None, "warning"),
        ({"checks": {SUSPECT: "Error"}}, SLIP, SUSPECT, "error", "warning"),
        ({"checks": {SUSPECT: False}}, SLIP, SUSPECT, None, "warning"),
        ({"policy": {"max_partitions": 5}}, "partitions=6", "policy-violation", "error", None),
    ],
)
def test_a_path_rule_holds_only_in_its_files(rule, topic, check, inside, outside):
    paths = [{"files": "prod", **rule}]
    assert level(audit(f"{topic} path=prod/t", paths=paths), check) == inside
    assert level(audit(f"{topic} path=dev/t", paths=paths), check) == outside


def test_a_later_rule_adds_to_what_holds_everywhere():
    options = {
        "policy": {"max_partitions": 5, "min_replication_factor": 3},
        "paths": [{"policy": {"max_partitions": 9}}],
    }
    assert [finding.subject for finding in audit("partitions=6 replicas=2", **options).findings] == [
        "replication factor=2"
    ]


@pytest.mark.parametrize(
    ("policy", "bad", "good"),
    [
        ({"min_replication_factor": 3}, "replicas=2", "name=__consumer_offsets replicas=2"),
        (
            {"min_insync_replicas": 2, "min_replication_factor": 3},
            "replicas=? min.insync.replicas=1",
            "replicas=3 min.insync.replicas=2",
        ),
        ({"min_retention": "2d"}, f"retention.ms={DAY_MS}", "retention.ms=-1"),
        ({"max_retention": "30d"}, "retention.ms=-1", "cleanup.policy=compact retention.ms=-1"),
        ({"required_settings": ["retention.ms"]}, "name=orders", "..."),
        ({"names": r"[a-z]+\.v\d"}, "name=orders.v1x", "name=orders.v1"),
    ],
)
def test_policy(policy, bad, good):
    assert level(audit(bad, policy=policy), "policy-violation") == "error"
    assert level(audit(good, policy=policy), "policy-violation") is None


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"checks": {"tiny-segment": "off"}}, "the nearest is tiny-segments"),
        ({"ignore": [{"check": SUSPECT, "reason": " "}]}, "reason"),
        ({"ignore": [{"check": SUSPECT, "reason": "a cache", "expires": 2030}]}, "YYYY-MM-DD"),
        ({"ignore": [{"check": "tiny-segment", "reason": "a cache"}]}, "the nearest is tiny-segments"),
        ({"approve": [{"check": "topic-remove", "topic": "a", "change": "b", "reason": "c"}]}, "is topic-removed"),
        ({"paths": [{"checks": {"tiny-segment": "off"}}]}, "the nearest is tiny-segments"),
        ({"roles": {"state": "*"}}, "not a regular expression"),
        ({"policy": {"min_retention": 7}}, "not a duration"),
        ({"policy": {"required_settings": ["retention"]}}, "no topic setting"),
        ({"paths": [{"broker_defaults": {"log.retention.hour": 1}}]}, "did you mean log.retention.hours"),
        ({"paths": [{"kafka_version": "latest"}]}, "not a version"),
        ({"paths": [{"broker_defaults": {"segment.ms": 1}}]}, "a broker calls it log.roll.ms"),
        ({"paths": [{"broker_defaults": {"log.retention.hours": "7d"}}]}, "whole number"),
    ],
)
def test_bad_settings_name_their_cause(options, says):
    with pytest.raises(ValidationError, match=says):
        auditor(**options)
