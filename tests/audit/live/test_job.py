"""The audit beside the polls of `serve`."""

import json
import threading
from dataclasses import replace
from functools import partial

import pytest

from kafka_headroom.audit.checks.catalog import CHECKS as CATALOG
from kafka_headroom.audit.engine.audit import Auditor
from kafka_headroom.audit.live.connection import AuditConnection
from kafka_headroom.audit.live.job import AuditJob, in_a_thread
from kafka_headroom.cli.auditing import live_auditor
from kafka_headroom.config.model import Settings
from kafka_headroom.metrics.exposition import Exposition
from kafka_headroom.server.exporter import Exporter
from lab.product import Metrics
from lab.waiting import eventually
from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps

CHECKS = live_auditor(Settings.model_construct())
NEVER_COMPACTED = {
    "config": {"cleanup.policy": "compact", "segment.ms": 600_000},
    "producer": {"rate": 10, "keys": "unique"},
}


class Served:
    def __init__(self, rig, audit=CHECKS, start=lambda work: work()):
        self.rig, self.job = rig, AuditJob(audit, AuditConnection(rig.sim.connect, rig.options.topics), start)
        self.exporter = Exporter(rig.monitor.poll, rig.sim.requests_sent, dict, Exposition(100), self.job)

    def run(self, seconds=30):
        for _ in range(seconds // 30):
            self.rig.sim.advance(30)
            self.exporter.poll()
        return Metrics(self.exporter.metrics().text())

    def found(self, check):
        return {finding.topic: finding.message for finding in self.job.result.findings if finding.check == check}


def stopped():
    rig = Rig.reading(keeps(2 * HOUR, unclean_leader_election_enable="true"), brokers=3).poll()
    rig.sim.change_group("g", state="stopped")
    return rig


def test_a_check_that_raises_is_skipped_in_a_server_and_fails_a_command(caplog):
    checks = CATALOG | {"future-timestamps": replace(CATALOG["future-timestamps"], on_live=lambda *_: 1 / 0)}
    served = Served(stopped(), partial(Auditor(checks=checks).live, watching=True))
    assert served.run().value("up") == 1
    assert served.found("unclean-election")
    (skipped,) = [each for each in served.job.result.skipped if each.check == "future-timestamps"]
    assert ("ZeroDivisionError" in skipped.reason, "a check failed" in caplog.text) == (True, True)
    with pytest.raises(ZeroDivisionError):
        Auditor(checks=checks).live(served.rig.poll().live())


def test_an_audit_that_raises_stops_no_countdown_and_resolves_no_finding(caplog):
    broken = []

    def audit(cluster):
        if broken:
            raise KeyError("hunter2")
        return CHECKS(cluster)

    served = Served(stopped(), audit)
    before = served.run(15 * MINUTE)
    broken.append(True)
    after = served.run(10 * MINUTE)
    assert after.value("up") == 1
    assert after.value("seconds", cause="time") == pytest.approx(before.value("seconds", cause="time") - 600, abs=30)
    assert after.select("findings") == before.select("findings") != []
    skipped = json.loads(served.exporter.findings().text())["skipped"]
    assert "the last audit failed: unexpected KeyError" in skipped[0]["reason"]
    assert "the audit failed" in caplog.text
    assert "hunter2" not in str(skipped) + caplog.text
    broken.clear()
    served.run(5 * MINUTE)
    assert "failed" not in served.exporter.findings().text()


def test_an_audit_that_hangs_holds_up_no_poll_and_then_takes_the_newest(caplog, monkeypatch):
    monkeypatch.setattr("kafka_headroom.server.exporter.FIRST_AUDIT_SECONDS", 0)
    released, audited = threading.Event(), []

    def audit(cluster):
        audited.append(cluster.now)
        assert released.wait(60)
        return CHECKS(cluster)

    served = Served(stopped(), audit, in_a_thread)
    served.run()
    eventually(lambda: audited)
    metrics = served.run(20 * MINUTE)
    assert (metrics.value("polls_total"), metrics.select("findings")) == (41, [])
    assert "taking longer" in caplog.text
    released.set()
    eventually(lambda: len(audited) == 2 and Metrics(served.exporter.metrics().text()).select("findings"))
    assert served.rig.sim.now() - audited[1] < 5 * MINUTE


def test_a_ready_exporter_has_its_first_findings(monkeypatch):
    monkeypatch.setattr("kafka_headroom.server.exporter.FIRST_AUDIT_SECONDS", 60)
    assert Served(stopped(), start=lambda work: threading.Timer(0.05, work).start()).run().select("findings")


def test_a_sample_that_failed_is_taken_again_at_the_next_audit():
    served = Served(Rig(history="1h", topics={"t": NEVER_COMPACTED}))
    served.rig.sim.set_faults(refused_apis={"Fetch"})
    served.run()
    assert served.found("nothing-compacted") == {}
    served.rig.sim.clear_faults()
    served.run(5 * MINUTE)
    assert set(served.found("nothing-compacted")) == {"t"}


def test_a_few_topics_are_sampled_in_each_audit_and_none_twice_in_a_day():
    served = Served(Rig(history="1h", topics=dict.fromkeys("abcd", NEVER_COMPACTED)))
    counts = []
    for wait in (0, 5 * MINUTE, HOUR, DAY):
        served.rig.sim.advance(wait)
        served.run()
        counts.append((len(served.found("nothing-compacted")), served.job.requests_sent()["Fetch"]))
    assert counts == [(3, 3), (4, 4), (4, 4), (4, 7)]


def test_topics_that_refuse_a_sample_are_asked_ever_less_often():
    served = Served(Rig(history="1h", topics={"t": NEVER_COMPACTED}))
    served.rig.sim.set_faults(refused_apis={"Fetch"})
    for _ in range(48):
        served.rig.sim.advance(5 * MINUTE)
        served.run()
    assert served.job.requests_sent()["Fetch"] == 8


def test_a_change_is_measured_once_the_audit_can_connect_and_is_forgotten_when_undone():
    rig = stopped()
    served = Served(rig)
    served.run(30 * MINUTE)
    rig.sim.alter_config("t", {"retention.ms": 600_000})
    connect, client = served.job._connection._connect, rig.sim.connect()
    client.close()
    served.job._connection._connect = lambda: client
    served.run(5 * MINUTE)
    unmeasured = served.found("retention-reduced")["t"]
    served.job._connection._connect = connect
    served.run(5 * MINUTE)
    assert ("unread" in unmeasured, "unread" in served.found("retention-reduced")["t"]) == (False, True)
    rig.sim.alter_config("t", {"retention.ms": 2 * HOUR * 1000})
    served.run(5 * MINUTE)
    assert served.found("retention-reduced") == {}
