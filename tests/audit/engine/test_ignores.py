"""Ignores and approvals, in the settings file and in comments."""

import pytest
import yaml

from kafka_headroom.audit.sources.read import read_paths
from kafka_headroom.report.audit.audit_report import approval
from tests.audit.building import DAY_MS, audit, auditor, cluster, found, level, live_topic, strimzi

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
