from dataclasses import replace

import pytest

from kafka_headroom.model.audit.definition import Declared, Location, PlannedChange, TopicRelease, Unreadable
from kafka_headroom.model.audit.live import Impact, LiveChange
from kafka_headroom.model.cluster.sample import RecordSample
from tests.audit.building import (
    DAY_MS,
    NOW,
    audit,
    auditor,
    cluster,
    config,
    declared,
    found,
    level,
    live_topic,
    skipped,
)

COMPACT = "cleanup.policy=compact"
WEEK, ONE_DAY = f"retention.ms={7 * DAY_MS}", f"retention.ms={DAY_MS}"
UNREAD, READ, NOTHING = Impact(5000, {"billing": 1200}), Impact(5000, {}), Impact(0, {})

AGAINST_A_BASE = {
    "retention-reduced": {
        "error": [
            f"retention.ms={30 * DAY_MS} -> name=orders",
            f"name=orders -> {ONE_DAY}",
            "retention.ms=1000 -> retention.ms=899",
            "name=orders -> retention.bytes=1000000000",
            f"{COMPACT} -> {COMPACT} delete.retention.ms=1000",
            "cleanup.policy= -> cleanup.policy=delete",
            f"{WEEK} path=a/t -> {ONE_DAY} path=b/t",
            "broker:log.retention.hours=100 | name=orders -> broker:log.retention.hours=10 | name=orders",
            f"name=? identity=x {WEEK} -> name=? identity=x {ONE_DAY}",
            "retention.ms=? -> retention.ms=? retention.bytes=5",
            f"path=base/t | patch path=prod/t {WEEK} -> path=base/t | patch path=prod/t {ONE_DAY}",
        ],
        None: [
            "retention.ms=1000 -> retention.ms=900",
            f"{COMPACT} {WEEK} -> {COMPACT} {ONE_DAY}",
            f"{WEEK} -> retention.ms=?",
            f"retention.ms={30 * DAY_MS} -> ...",
            f"retention.ms=-1 -> retention.ms={2**63 - 1}",
            "local.retention.ms=1000 -> local.retention.ms=1",
            "name=orders -> delete.retention.ms=1",
            f"path=dev/t {ONE_DAY} | path=prod/t {WEEK} -> path=prod/new {WEEK} | path=dev/new {ONE_DAY}",
            f"path=prod/t {WEEK} -> path=dev/t {ONE_DAY} | path=prod/t {WEEK}",
        ],
    },
    "compaction-removed": {
        "error": [f"{COMPACT} -> name=orders", f"{COMPACT} -> retention.ms=-1 retention.bytes=5"],
        None: [
            f"{COMPACT} -> retention.ms=-1",
            f"{COMPACT} -> ...",
            "cleanup.policy=compact,delete -> cleanup.policy=delete",
        ],
    },
    "compaction-added": {"warning": [f"name=orders -> {COMPACT},delete"], None: [f"{COMPACT},delete -> {COMPACT}"]},
    "partitions-reduced": {
        None: ["partitions=12 -> name=orders", "partitions=12 -> partitions=?", "partitions=12 -> partitions=-1"]
    },
    "keys-repartitioned": {
        None: [f"{COMPACT} -> {COMPACT} partitions=6", f"{COMPACT} partitions=3 -> {COMPACT} partitions=3"]
    },
    "topic-removed": {
        "error": [
            "name=orders -> ",
            "path=dev/t | path=prod/t -> path=dev/t",
            "cluster=a -> cluster=b",
            "name=a identity=x -> name=b identity=x",
            "name=? identity=x | name=b -> name=b",
        ],
        None: [
            "path=a/t -> path=b/t",
            "kept_on_removal -> ",
            "name=orders | patch -> name=orders",
            "name=orders -> name=?",
            "path=a | path=b -> path=a",
            "name=orders -> cluster=a",
            "name=? identity=x -> name=? identity=y",
        ],
    },
}


@pytest.mark.parametrize(
    ("check", "expected", "change"),
    [
        (check, worst, text)
        for check, cases in AGAINST_A_BASE.items()
        for worst, texts in cases.items()
        for text in texts
    ],
)
def test_against_a_base(check, expected, change):
    assert level(audit(change), check) == expected


SMALL, LARGE, LARGER = "partitions=1", "partitions=12", "partitions=24"


@pytest.mark.parametrize(
    ("before", "after", "checks"),
    [
        (f"path=dev/t {SMALL} | path=prod/t {LARGE}", f"path=live/t {LARGE} | path=test/t {SMALL}", []),
        (f"path=prod/t {LARGE}", f"path=envs/dev/t {SMALL} | path=envs/prod/t {LARGER}", []),
        (f"path=prod/t {LARGE}", f"path=envs/dev/t {LARGE} | path=envs/prod/t {SMALL}", ["partitions-reduced"]),
        (f"namespace=a {LARGE} | namespace=b {SMALL}", "namespace=b partitions=2", []),
        (f"name=? {LARGE} | name=? {SMALL}", f"name=? {SMALL} | name=? {LARGE}", []),
        (f"name=? {LARGE} | name=? {SMALL}", f"name=? {SMALL}", ["topic-removed"]),
        (f"name=? {LARGE}", f"name=? {SMALL} | name=? {LARGER}", []),
        (f"name=? {LARGE}", f"name=? {SMALL}", ["partitions-reduced"]),
    ],
)
def test_a_topic_is_compared_with_itself_and_not_with_its_like(before, after, checks):
    assert [finding.check for finding in audit(f"{before} -> {after}").findings] == checks


def test_a_folder_may_move_together_with_its_entry_of_paths():
    change = "cluster=main path=old/t -> cluster=main path=new/t"
    assert not audit(change, paths=[{"files": "new", "cluster": "prod"}]).findings
    apart = [{"files": "old", "cluster": "dev"}, {"files": "new", "cluster": "prod"}]
    assert "no longer declared on dev" in audit(change, paths=apart).findings[0].message


def test_an_assumed_old_value_is_called_so():
    assert "old value is assumed" in audit(f"name=orders -> {ONE_DAY}").findings[0].message
    assert "assumed" not in audit(f"{WEEK} -> {ONE_DAY}").findings[0].message


def test_unreadable_is_not_removed():
    base = declared("name=a path=broken.yaml | name=moved path=old.yaml | name=gone path=old.yaml")
    now = Declared(
        unreadable=[Unreadable(Location(path, 1), "bad") for path in ("broken.yaml", "new.yaml")],
        texts={"new.yaml": "name: moved\n  ["},
    )
    result = auditor().files(now, base)
    assert [finding.topic for finding in found(result, "topic-removed")] == ["gone"]
    assert skipped(result, "topic-removed") == 2


def test_a_topic_that_terraform_forgets_is_not_removed():
    now = Declared(released=[TopicRelease("kafka_topic.a", Location("main.tf", 1))])
    result = auditor().files(now, declared("name=a identity=kafka_topic.a | name=b identity=kafka_topic.ab"))
    assert [finding.topic for finding in result.findings] == ["b"]


def test_a_plan_is_its_own_base():
    def planned(before, after, destroyed):
        plan = PlannedChange(declared(before).topics[0], declared(after).topics[0] if after else None, destroyed)
        return sorted((each.check, each.subject) for each in auditor().files(Declared(planned=[plan])).findings)

    assert planned("kept_on_removal", None, True) == [("topic-removed", "removed")]
    assert planned("partitions=6", "partitions=3", True) == [
        ("partitions-reduced", "partition count: 6 -> 3"),
        ("topic-removed", "replaced"),
    ]
    assert planned(WEEK, ONE_DAY, False) == [("retention-reduced", "retention.ms: 604800000 -> 86400000")]


@pytest.mark.parametrize(
    ("file", "impact", "expected"),
    [
        (ONE_DAY, UNREAD, [("retention-reduced", "error")]),
        (ONE_DAY, READ, [("retention-reduced", "warning")]),
        (ONE_DAY, None, [("retention-reduced", "warning")]),
        (ONE_DAY, NOTHING, [("retention-reduced", "info")]),
        (f"retention.ms={7 * DAY_MS - 1000}", UNREAD, [("retention-reduced", "error")]),
        (f"retention.ms={7 * DAY_MS - 1000}", READ, [("config-drift", "warning")]),
        (f"retention.ms={8 * DAY_MS}", UNREAD, [("config-drift", "warning")]),
        (f"retention.ms=+{7 * DAY_MS} partitions=3 replicas=3", UNREAD, []),
    ],
)
def test_a_cut_against_a_cluster_is_as_bad_as_what_it_deletes(file, impact, expected):
    result = audit(file, cluster(live_topic(WEEK), impact=impact))
    assert [(finding.check, finding.level) for finding in result.findings] == expected


def test_a_size_cut_is_called_an_estimate():
    live = cluster(live_topic(), impact=replace(UNREAD, estimated=True))
    assert "about 1,200 unread" in found(audit("retention.bytes=1000000000", live), "retention-reduced")[0].message


def test_unsetting_falls_back_to_the_live_brokers_default():
    live = cluster(live_topic(WEEK, broker=ONE_DAY), impact=UNREAD)
    (finding,) = audit("name=orders", live).findings
    assert "from 7d to 1d. That lets the broker delete up to 1,200 unread offsets of group billing" in finding.message


@pytest.mark.parametrize(("impact", "expected"), [(UNREAD, "warning"), (READ, "info")])
def test_a_tombstone_cut_matters_to_readers_that_are_further_behind(impact, expected):
    result = audit(f"{COMPACT} delete.retention.ms=7200000", cluster(live_topic(COMPACT), impact=impact))
    assert level(result, "retention-reduced") == expected


def test_a_change_against_both_a_base_and_a_cluster_is_one_finding():
    (finding,) = audit(f"{WEEK} -> {ONE_DAY}", cluster(live_topic(WEEK), impact=UNREAD)).findings
    assert "billing" in finding.message
    (finding,) = audit(f"{WEEK} -> {ONE_DAY}", cluster(live_topic(WEEK), impact=NOTHING)).findings
    assert finding.level == "error"


@pytest.mark.parametrize(
    ("live", "file", "check"),
    [
        (COMPACT, "cleanup.policy=delete", "compaction-removed"),
        ("", COMPACT, "compaction-added"),
        (COMPACT, f"{COMPACT} partitions=6", "keys-repartitioned"),
    ],
)
def test_an_empty_topic_has_nothing_to_lose(live, file, check):
    assert [each.check for each in audit(file, cluster(live_topic(live))).findings] == [check]
    assert [each.check for each in audit(file, cluster(live_topic(live, start_offset=100))).findings] == [
        "config-drift"
    ]


def test_compacting_keyless_records_is_an_error():
    live = cluster(live_topic(), sample=RecordSample(0, 100, 100, 7, 93, 0, None, 0, 0))
    assert level(audit(COMPACT, live), "compaction-added") == "error"


@pytest.mark.parametrize(
    ("live", "file", "drifts"),
    [
        ("", "replicas=2", True),
        ("", "partitions=6", True),
        ("max.message.bytes=5", "name=orders", True),
        ("max.message.bytes=5", "...", False),
        ("max.message.bytes=5", "max.message.bytes=?", False),
        ("leader.replication.throttled.replicas=*", "name=orders", False),
        ("cleanup.policy=delete,compact", "'cleanup.policy=compact, delete'", False),
        ("min.cleanable.dirty.ratio=0.1", "min.cleanable.dirty.ratio=.10", False),
        ("", WEEK, False),
        ("", "name=new partitions=9", False),
    ],
)
def test_drift(live, file, drifts):
    assert bool(found(audit(file, cluster(live_topic(live))), "config-drift")) is drifts


def test_defaults_that_an_operator_writes_are_neither_drift_nor_a_cut():
    files = declared("name=orders")
    files.topics[0] = replace(files.topics[0], format_defaults={"retention.ms": str(7 * DAY_MS)})
    assert auditor().files(files, live=cluster(live_topic(WEEK, broker=ONE_DAY), impact=UNREAD)).findings == []


def test_a_server_shows_drift_even_where_the_cut_is_harmless():
    result = auditor().live(cluster(live_topic(WEEK)), declared(ONE_DAY), watching=True)
    assert level(result, "config-drift") == "warning"


@pytest.mark.parametrize(
    ("before", "now", "impact", "expected"),
    [
        (WEEK, ONE_DAY, UNREAD, ("retention-reduced", "error")),
        (WEEK, ONE_DAY, NOTHING, ("retention-reduced", "warning")),
        (COMPACT, "", READ, ("compaction-removed", "error")),
    ],
)
def test_a_change_that_a_server_sees_needs_no_files(before, now, impact, expected):
    topic = live_topic(now, change=LiveChange(config(before), NOW, impact, was_empty=False))
    assert [(each.check, each.level) for each in auditor().live(cluster(topic), watching=True).findings] == [expected]


def test_proposed_settings_get_the_findings_of_the_change_and_of_its_result():
    live = cluster(live_topic(COMPACT), impact=UNREAD)
    checks = {
        each.check for each in auditor().proposal(live, "orders", {"cleanup.policy": None, "retention.ms": "604800"})
    }
    assert checks == {"compaction-removed", "suspect-time-unit", "segment-outlasts-retention"}
    assert [each.check for each in auditor().proposal(live, "orders", {"segment.ms": "1d"})] == ["invalid-value"]
