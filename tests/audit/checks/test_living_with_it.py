"""Ignores, approvals, baselines, paths, policy and levels."""

import json

import pytest
import yaml
from pydantic import ValidationError

from kafka_headroom.audit.engine.baseline import baseline_text, parse_baseline, without_baseline
from kafka_headroom.audit.engine.path_rules import matches
from kafka_headroom.audit.sources.read import read_paths
from kafka_headroom.report.audit.audit_report import approval
from tests.audit.checks.building import DAY_MS, audit, auditor, cluster, found, level, live_topic, strimzi

SUSPECT = "suspect-time-unit"
SLIP = "retention.ms=604800"
CUT = f"retention.ms={7 * DAY_MS} -> retention.ms={DAY_MS}"


def ignore(**fields):
    return {"ignore": [{"check": SUSPECT, "reason": "a test topic", **fields}]}


def flagged(result, check=SUSPECT):
    return [finding.topic for finding in found(result, check)]


@pytest.mark.parametrize(
    ("fields", "left"),
    [
        ({}, []),
        ({"topics": "a"}, ["ab"]),
        ({"cluster": "prod"}, ["a"]),
        ({"files": "dev"}, ["ab"]),
        ({"expires": "2030-03-17"}, []),
    ],
)
def test_an_ignore_covers_what_it_names(fields, left):
    result = audit(f"name=a path=dev/t {SLIP} | name=ab cluster=prod {SLIP}", **ignore(**fields))
    assert (flagged(result), result.suppressed, level(result, "unused-ignore")) == (left, 2 - len(left), None)


def test_an_expired_ignore_covers_nothing_and_says_so():
    result = audit(SLIP, **ignore(expires="2030-03-16"))
    assert flagged(result) == ["orders"]
    assert "expired on 2030-03-16" in found(result, "unused-ignore")[0].message


def test_an_ignore_is_unused_only_if_its_check_could_have_fired():
    assert level(audit("name=orders", **ignore()), "unused-ignore") == "warning"
    assert level(audit("name=orders", **ignore(topics="elsewhere")), "unused-ignore") == "info"
    assert level(audit("retention.ms=?", **ignore()), "unused-ignore") is None
    assert level(audit("name=orders", **ignore(check="config-drift")), "unused-ignore") is None
    assert level(audit("name=orders", checks={SUSPECT: "off"}, **ignore()), "unused-ignore") is None
    assert auditor(**ignore()).live(cluster(live_topic()), watching=True).findings == []
    assert auditor(**ignore(check="topic-removed")).live(cluster(live_topic())).findings == []


@pytest.fixture
def audit_text(tmp_path):
    def run(text, name="topics.yaml", live=None):
        (tmp_path / name).write_text(text)
        return auditor().files(read_paths([str(tmp_path)]), live=live)

    return run


COMMENT = f"# kafka-headroom: ignore {SUSPECT} -- it is a cache"
FIRST, SECOND = (strimzi(name, retention_ms=604800) for name in "ab")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"{COMMENT}\n{FIRST}---\n{SECOND}", ["b"]),
        (f"{FIRST}{COMMENT}\n---\n{SECOND}", ["b"]),
        (f"{FIRST}---\n{COMMENT}\n\n{SECOND}", ["a"]),
        (f"{FIRST.rstrip()}  {COMMENT}\n---\n{SECOND}", ["b"]),
        (f"{FIRST}---\n" + SECOND.replace("spec:", f"{COMMENT}\nspec:"), ["a"]),
        (f"{COMMENT.replace('--', 'until 2030-03-16 --')}\n{FIRST}", ["a"]),
        (f"{COMMENT.replace('--', 'until 2030-03-17 --')}\r\n{FIRST}", []),
    ],
)
def test_a_comment_covers_the_topic_that_it_stands_in_or_above(audit_text, text, left):
    assert flagged(audit_text(text)) == left


def test_a_comment_in_terraform(audit_text):
    resource = 'resource "kafka_topic" "%s" {\n  name = "%s"\n  config = { "retention.ms" = 604800 }\n}\n'
    text = resource % ("a", "a") + COMMENT.replace("#", "//") + "\n" + resource % ("b", "b")
    assert flagged(audit_text(text, "main.tf")) == ["a"]


def test_a_comment_covers_findings_on_the_live_topic(audit_text):
    live = cluster(live_topic(newest_timestamp=2e9))
    assert audit_text(strimzi(), live=live).findings
    assert not audit_text(f"# kafka-headroom: ignore future-timestamps -- a schedule\n{strimzi()}", live=live).findings


@pytest.mark.parametrize(
    ("comment", "says"),
    [
        (f"ignore {SUSPECT}", "-- REASON"),
        (f"ignore {SUSPECT} until 31.12.2030 -- why", "YYYY-MM-DD"),
        ("ignore suspect-time -- why", f"the nearest is {SUSPECT}"),
        ("ignore topic-removed -- why", "approve a removal in the settings file"),
        ("ignore tiny-segments -- why", "covers no finding"),
    ],
)
def test_a_comment_that_does_nothing_is_reported(audit_text, comment, says):
    result = audit_text(f"# kafka-headroom: {comment}\n{FIRST}")
    (unused,) = found(result, "unused-ignore")
    assert (flagged(result), unused.location.line) == (["a"], 1)
    assert says in unused.message


@pytest.mark.parametrize(
    "change",
    [CUT, "cluster=a -> ", "name=? identity='a[\"b\"]' partitions=2 -> name=? identity='a[\"b\"]' partitions=1"],
)
def test_the_approval_that_a_finding_offers_is_accepted(change):
    (finding,) = audit(change).findings
    result = audit(change, approve=[yaml.safe_load(approval(finding)) | {"reason": "agreed"}])
    assert (result.findings, result.suppressed) == ([], 1)


def test_an_approval_covers_one_change():
    approve = [yaml.safe_load(approval(audit(CUT).findings[0])) | {"reason": "agreed"}]
    assert level(audit(CUT.removesuffix("0"), approve=approve), "retention-reduced") == "error"
    assert level(audit(CUT.replace("retention", "name=b retention"), approve=approve), "retention-reduced") == "error"
    assert level(audit("name=orders -> name=orders", approve=approve), "unused-ignore") == "info"


def left_by_baseline(then, now):
    result = without_baseline(audit(now), parse_baseline(baseline_text(audit(then).findings)))
    return [(finding.topic, finding.location.path) for finding in found(result, SUSPECT)]


def test_a_baseline_survives_moved_lines_and_files():
    assert left_by_baseline(SLIP, f"name=other | replicas=3 {SLIP} path=moved/t") == []


def test_a_baseline_holds_a_path_that_is_not_utf8():
    assert left_by_baseline(f"{SLIP} path=caf\udce9", f"{SLIP} path=caf\udce9") == []


def test_a_baseline_hides_nothing_new():
    assert left_by_baseline(SLIP, "retention.ms=86400") == [("orders", "topics.yaml")]
    assert left_by_baseline(f"{SLIP} path=prod/t", f"{SLIP} path=dev/t | {SLIP} path=prod/t") == [("orders", "dev/t")]


def test_fingerprints_are_distinct_and_survive_moves():
    twice = found(audit(f"{SLIP} path=dev/t | {SLIP} path=prod/t"), SUSPECT)
    assert twice[0].fingerprint != twice[1].fingerprint
    assert found(audit(f"name=other | {SLIP} path=moved"), SUSPECT)[0].fingerprint == twice[0].fingerprint


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "line 1 is not valid JSON"),
        ("[]", "not a baseline"),
        ("[" * 100_000, "nested too deeply"),
        (json.dumps({"version": 2, "findings": []}), "version 2"),
        (json.dumps({"version": 1, "findings": [{"check": "x"}]}), "finding 1"),
    ],
    ids=range(5),
)
def test_a_damaged_baseline_is_refused(text, says):
    with pytest.raises(ValueError, match=says):
        parse_baseline(text)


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
        (ignore(expires=2030), "YYYY-MM-DD"),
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
