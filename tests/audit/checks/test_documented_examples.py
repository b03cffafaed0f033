"""Runs the bad and the good example of every check. One in prose needs an entry in PROSE, under its exact words."""

from dataclasses import replace
from pathlib import Path

import pytest

from kafka_headroom.audit.checks import catalog
from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.model.audit.definition import Declared, Doubt, Excerpt
from kafka_headroom.model.audit.finding import AuditResult
from kafka_headroom.model.audit.live import ReplicaSpread, StuckTransaction
from kafka_headroom.model.audit.outage import Disk, Outcome
from kafka_headroom.model.forecast.consumer import Risk
from kafka_headroom.text.units import DAY, HOUR, MINUTE, YEAR
from tests.advice.asking import planned, simulated
from tests.audit.building import (
    DAY_MS,
    NOW,
    audit,
    auditor,
    cluster,
    declared,
    level,
    live_topic,
    reader,
    sample,
    skipped,
)

COMPACT = "cleanup.policy=compact"
GIB, MIB = 1 << 30, 1 << 20


def live(overrides="", sample=None, **fields):
    return auditor().live(cluster(live_topic(overrides, **fields), sample=sample))


def with_policy(topic):
    return audit(topic, policy={"min_replication_factor": 3})


def with_three_replicas(comment):
    return auditor().files(replace(declared("replicas=3"), texts={"topics.yaml": f"name: orders {comment}"}))


def against_cluster(live_ms):
    return audit("retention.ms=604800000", cluster(live_topic(f"retention.ms={live_ms}")))


def compacted(records_left):
    return live(COMPACT, sample(records_left), end_offset=50_000)


def replicas_of(smallest, largest):
    return live(COMPACT, replica_spread=ReplicaSpread(0, smallest, largest, 1))


def stopped_group(retention_days, risk=Risk.OK, **headrooms):
    return live(f"retention.ms={retention_days * DAY_MS}", readers_at_risk=[reader(risk, **headrooms)])


def remote_module(*lines):
    before, after = ([Doubt("main.tf", "it is remote", frozenset({Excerpt("main.tf", 3, line)}))] for line in lines)
    return auditor().files(Declared(doubts=after, changed={"main.tf": "digest"}), Declared(doubts=before))


def proposed(outcome):
    findings = auditor().proposal(cluster(live_topic()), "orders", {}, outcome)
    return AuditResult(findings=findings)


def volume(extra):
    return proposed(Outcome(disks=[Disk(1, "/data", 100 * GIB, 30 * GIB, extra * GIB)]))


def cut_to(retention_ms):
    groups = {"billing": {"topics": ["t"]}}
    simulator = simulated({}, {"rate": 1}, history="1h", groups=groups)
    simulator.change_group("billing", state="stopped")
    simulator.advance(58 * MINUTE)
    return AuditResult(findings=planned(simulator, f"retention.ms={retention_ms}").findings)


PROSE = {
    "A volume is 70% full, and the change adds 20% of its size.": lambda: volume(20),
    "The change adds 10%.": lambda: volume(10),
    "A stopped group is 58 minutes behind, and `retention.ms` falls to an hour.": lambda: cut_to(3_600_000),
    "It falls to a day.": lambda: cut_to(DAY_MS),
    "With `min_replication_factor: 3`, a topic with 2 replicas.": lambda: with_policy("replicas=2"),
    "The same topic with 3 replicas.": lambda: with_policy("replicas=3"),
    "`ignore single-replica` on a topic that now has 3 replicas.": lambda: with_three_replicas(
        "# kafka-headroom: ignore single-replica -- a scratch topic"
    ),
    "The same topic without the comment.": lambda: with_three_replicas(""),
    "80 GiB on broker 1, and 90 MiB on brokers 2 and 3.": lambda: replicas_of(90 * MIB, 80 * GIB),
    "About 90 MiB on all three.": lambda: replicas_of(89 * MIB, 91 * MIB),
    "Keys are event ids.": lambda: compacted(records_left=10_000),
    "Keys are customer ids, and each is written again and again.": lambda: compacted(records_left=500),
    "The last stable offset has been 300 for 2 hours, while the end rose to 90,000.": lambda: live(
        stuck_transactions=[StuckTransaction(0, 300, 90_000, 2 * HOUR)]
    ),
    "It follows the end within seconds.": lambda: live(stuck_transactions=[]),
    "One record is stamped ten years from now.": lambda: live(newest_timestamp=NOW + 10 * YEAR),
    "Records carry the time at which they were written.": lambda: live(newest_timestamp=NOW),
    "The producer sends seconds, so every record is from January 1970.": lambda: live(
        newest_timestamp=NOW / 1000, end_advancing=True
    ),
    "The producer sends milliseconds.": lambda: live(newest_timestamp=NOW, end_advancing=True),
    "Retention is 24h, and a stopped group's oldest unread record is 22h old.": lambda: stopped_group(
        1, Risk.CRITICAL, time=2 * HOUR
    ),
    "It is 5 minutes old.": lambda: stopped_group(1, time=DAY - 5 * MINUTE),
    "Data is kept for 30d, commits for 7d, and the group stopped over 6d ago.": lambda: stopped_group(
        30, offsets=DAY - HOUR, time=24 * DAY - HOUR
    ),
    "The group stopped an hour ago.": lambda: stopped_group(30, offsets=7 * DAY - HOUR, time=30 * DAY - HOUR),
    "The file says `retention.ms=604800000`, and the cluster has 86400000.": lambda: against_cluster(86_400_000),
    "An argument of a remote Terraform module for topics changes.": lambda: remote_module("days = 7", "days = 1"),
    "That module stays as it is.": lambda: remote_module("days = 7", "days = 7"),
    "Both say 604800000.": lambda: against_cluster(604_800_000),
}
# The example shows a group that is near a loss, and the check's own level is for one that has lost records.
LEVELS = {"reader-near-loss": "warning"}


def run(check, example):
    return PROSE[example]() if example in PROSE else audit(example, checks={check.name: "on"})


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_the_documented_examples_hold(check):
    for example, expected in ((check.bad, LEVELS.get(check.name, check.level)), (check.good, None)):
        assert example in PROSE or not example.endswith("."), "add this example to PROSE"
        result = run(check, example)
        assert (level(result, check.name), skipped(result, check.name)) == (expected, 0), example


def test_every_entry_for_prose_is_some_checks_example():
    assert set(PROSE) <= {example for check in CHECKS.values() for example in (check.bad, check.good)}


def test_every_check_is_in_the_catalog():
    modules = Path(catalog.__file__).parent.glob("*/*.py")
    assert {path.stem.replace("_", "-") for path in modules if "CHECK = " in path.read_text()} == set(CHECKS)
