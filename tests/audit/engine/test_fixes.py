"""Applying the offered fixes, in any order, ends, undoes none and raises no error. The topics are seeded at random."""

import random
from dataclasses import dataclass, replace
from itertools import combinations

import pytest

from kafka_headroom.model.audit.live import Impact, LiveChange
from tests.audit.building import (
    DAY_MS,
    HOUR_MS,
    NOW,
    audit,
    auditor,
    cluster,
    config,
    declared,
    found,
    live_topic,
    sample,
)

TOPICS = 100  # of each kind
MOST_STEPS = 25
NAMES = ("orders", "_schemas", "connect-offsets", "app-changelog", "app-repartition", "ledger", "prices", "ddl")
ROLES = {"state": ["prices"], "schema-history": ["ddl"]}
OPTIONS = (
    {},
    {"policy": {"min_retention": "1d", "max_retention": "30d"}},
    {"policy": {"min_insync_replicas": 2, "required_settings": ["retention.ms"]}},
    {"paths": [{"longest_outage": "3d"}], "checks": {"no-compaction-deadline": "on"}},
    {"paths": [{"longest_outage": "3d"}], "policy": {"max_retention": "2d"}, "checks": {"tiny-segments": "error"}},
)
VALUES = {
    "cleanup.policy": ("delete", "compact", "compact", "compact,delete"),
    "retention.ms": (-1, 30, 604_800, 600_000, DAY_MS, 90 * DAY_MS, HOUR_MS * 10**6),
    "retention.bytes": (-1, 0, 1 << 20, 1 << 40),
    "segment.ms": (1000, 60_000, 30 * DAY_MS),
    "segment.bytes": (1 << 20, 1 << 30),
    "max.message.bytes": (8 << 20,),
    "delete.retention.ms": (100, 7 * DAY_MS),
    "min.compaction.lag.ms": (HOUR_MS, 7 * DAY_MS),
    "max.compaction.lag.ms": (1000, HOUR_MS, 30 * DAY_MS),
    "min.cleanable.dirty.ratio": (0.99,),
    "min.insync.replicas": (1, 3, 4),
    "unclean.leader.election.enable": ("true",),
    "remote.storage.enable": ("true", "false"),
    "local.retention.ms": (HOUR_MS, 30 * DAY_MS),
}
SLIPS = {"log.retention.ms": (1000, DAY_MS), "retention.ms": ("1h",), "cleanup.policy": ("Delete", "Compact")}
AUDITORS = [auditor(roles=ROLES, **options) for options in OPTIONS]
UNREAD = Impact(10, {"billing": 10})


def words(settings):
    return " ".join(f"{key}={value}" for key, value in settings.items())


def applied(settings, fix):
    return {key: value for key, value in (settings | dict(fix)).items() if value is not None}


@dataclass
class Case:
    """`before` is the base, the live topic, or what `serve` saw earlier."""

    kind: str
    name: str
    options: int
    keyless: int
    before: dict

    def findings(self, settings):
        return getattr(self, f"_{self.kind}")(settings, AUDITORS[self.options])

    def _cluster(self, settings, **fields):
        topic = live_topic(words(settings), self.name, partitions=1, **fields)
        return cluster(topic, impact=UNREAD, sample=replace(sample(), keyless=self.keyless))

    def _file(self, settings):
        return declared(f"name={self.name} partitions=1 replicas=3 {words(settings)}")

    def _files(self, settings, auditor):
        return auditor.files(self._file(settings)).findings

    def _base(self, settings, auditor):
        return auditor.files(self._file(settings), self._file(self.before)).findings

    def _cluster_and_files(self, settings, auditor):
        findings = auditor.files(self._file(settings), None, self._cluster(self.before)).findings
        return [each for each in findings if each.check != "config-drift"]  # whose fix is for the cluster

    def _serve(self, settings, auditor):
        change = LiveChange(config(words(self.before)), NOW, UNREAD, False)
        return auditor.live(self._cluster(settings, change=change), watching=True).findings

    def _plan(self, settings, auditor):
        return auditor.proposal(self._cluster(self.before), self.name, dict.fromkeys(self.before) | settings)


def drawn(draw, values, share):
    return {key: str(draw.choice(choices)) for key, choices in values.items() if draw.random() < share}


def cases(kind, count):
    for seed in range(count):
        draw = random.Random(seed)
        before = drawn(draw, VALUES, 0.3) | drawn(draw, {"cleanup.policy": VALUES["cleanup.policy"]}, 0.7)
        settings = before | drawn(draw, VALUES, draw.choice((0, 0.2)))
        settings |= drawn(draw, SLIPS, 0 if kind in ("serve", "plan") else 0.1)
        yield draw, Case(kind, draw.choice(NAMES), seed % len(OPTIONS), draw.choice((0, 0, 5)), before), settings


def named(findings, level=None):
    return {(each.check, each.subject) for each in findings if level in (None, each.level)}


each_kind = pytest.mark.parametrize("kind", ["files", "base", "cluster_and_files", "serve", "plan"])


@each_kind
def test_the_fixes_of_one_audit_can_be_applied_in_any_order(kind):
    offered = 0
    for draw, case, settings in cases(kind, TOPICS):
        findings = case.findings(settings)
        fixable = [each for each in findings if each.fix]
        for one, other in combinations(fixable, 2):
            assert {**one.fix, **other.fix} == {**other.fix, **one.fix}, (case, settings)
        draw.shuffle(fixable)
        now = settings
        for count, finding in enumerate(fixable, 1):
            errors, now = named(findings, "error"), applied(now, finding.fix)
            findings = case.findings(now)
            assert named(findings, "error") <= errors, (case, settings, fixable[:count])
            assert not named(findings) & named(fixable[:count]), (case, settings, fixable[:count])
        offered += len(fixable)
    assert offered > TOPICS  # offering nothing would pass the rest


@each_kind
def test_auditing_again_after_each_fix_comes_to_an_end(kind):
    for draw, case, settings in cases(kind, TOPICS):
        seen, findings = [settings], case.findings(settings)
        while fixable := [each for each in findings if each.fix]:
            errors, finding = named(findings, "error"), draw.choice(fixable)
            now = applied(seen[-1], finding.fix)
            assert now not in seen, (case, seen, finding)
            assert len(seen) < MOST_STEPS, (case, seen)
            seen.append(now)
            findings = case.findings(now)
            assert named(findings, "error") <= errors, (case, seen, finding)


def only(result, check):
    (finding,) = found(result, check)
    return finding


def test_a_fix_takes_in_what_the_broker_needs_with_it():
    result = audit("remote.storage.enable=true retention.ms=3600000000000000 local.retention.ms=7200000000")
    finding = only(result, "suspect-time-unit")
    assert finding.fix == {"retention.ms": "3600000000", "local.retention.ms": "-2"}
    assert finding.message.endswith("The fix also avoids tiering-conflict.")


def test_the_lesser_finding_gets_the_fix_of_the_graver():
    result = audit("name=__remote_log_metadata cleanup.policy=compact retention.ms=86400000")
    assert only(result, "retention-ignored").fix == only(result, "state-topic-unsafe").fix != {}


def test_a_cut_is_offered_only_where_no_record_is_known_to_be():
    def finding(**fields):
        topic = live_topic(f"retention.ms={HOUR_MS * 10**6}", **fields)
        return only(auditor().live(cluster(topic)), "suspect-time-unit")

    assert finding(end_offset=0).fix == {"retention.ms": "3600000"}
    assert finding().fix == {}
    assert finding().message.endswith("could raise retention-reduced.")


def test_a_live_topic_is_never_told_to_drop_its_remote_data():
    result = auditor().live(cluster(live_topic("remote.storage.enable=true", "_schemas", partitions=1)))
    assert only(result, "state-topic-unsafe").fix == {}


def test_a_history_keeps_its_records_when_compaction_ends():
    result = auditor().live(cluster(live_topic("cleanup.policy=compact", "ledger")))
    assert only(result, "history-compacted").fix["retention.ms"] == "-1"


def test_drift_does_not_ask_for_a_value_that_another_finding_replaces():
    result = audit("segment.ms=1000", cluster(live_topic("segment.ms=3600000")))
    assert only(result, "tiny-segments").fix
    assert only(result, "config-drift").fix == {}


@pytest.mark.parametrize(
    ("name", "keyless", "levels"),
    [("_schemas", 0, []), ("_schemas", 5, ["warning"]), ("app-changelog", 0, ["warning"]), ("prices", 5, ["error"])],
)
def test_compaction_that_a_role_needs_is_never_to_be_taken_back(name, keyless, levels):
    findings = Case("plan", name, 0, keyless, {}).findings({"cleanup.policy": "compact"})
    assert [(each.level, each.fix) for each in findings] == [(level, {}) for level in levels]
