from dataclasses import replace
from math import inf, nan
from pathlib import Path
from types import SimpleNamespace

import pytest

from kafka_headroom import __version__
from kafka_headroom.metrics.exposition import Directions, Exposition, Health
from kafka_headroom.metrics.families import SECTIONS
from kafka_headroom.metrics.reference import with_tables
from kafka_headroom.model.cluster.protocol import LogDir
from kafka_headroom.model.forecast.consumer import Cause, Risk
from kafka_headroom.model.forecast.partition import PartitionStatus
from lab.home import ROOT
from lab.product import Metrics
from lab.prometheus import promtool
from tests.report.snapshots import AUDIT, HOSTILE_NAMES, NOW, logs, one_of_everything, pair, snapshot

ONE_COMMIT = logs({"t": ({}, [(0, 9, 0, 0)])}, commits={"billing": {0: 5}}).commits
HEALTH = Health(
    polls=7, up=True, last_success=NOW, poll_seconds=0.25, requests={"Metadata": 7, "ListOffsets": 21}, state_saved=True
)


def render(poll, exposition=None, health=HEALTH):
    return Metrics("".join((exposition or Exposition(20_000)).render(poll, health)))


def groups(metrics, name="lost_offsets_total"):
    return {sample.labels["consumergroup"] for sample in metrics.select(name)}


def with_disks(poll):
    """Broker 2 does not tell."""
    log_dirs = [LogDir(1, "/data", 1000, 400, 500, []), LogDir(2, "/data", -1, -1, 500, [])]
    return replace(poll, survey=SimpleNamespace(replica_sizes=SimpleNamespace(log_dirs=log_dirs)))


def test_the_whole_text_is_as_promised():
    text = render(with_disks(one_of_everything())).text + Exposition(1).findings(AUDIT)
    assert text.replace(__version__, "VERSION") == Path(__file__).with_name("metrics.txt").read_text()
    assert promtool("check", "metrics", stdin=text) == ""


def test_each_declared_family_is_served_with_its_declared_labels():
    poll = with_disks(one_of_everything())
    poll = replace(poll, logs=replace(poll.logs, members={"billing": 1}, groups=["billing"], commits=ONE_COMMIT))
    partition = PartitionStatus("billing", poll.logs.topology.topics[0], 0, 0, 5, 9, 4, 60, None, inf, False, None)
    poll = replace(poll, partitions=[partition])
    exposition = Exposition(
        100, ("kafka-exporter", "kafka-lag-exporter"), directions=Directions(contacts={"payments": "#payments"})
    )
    served = {
        (each.name, *sorted(each.labels))
        for each in Metrics(render(poll, exposition).text + exposition.findings(AUDIT)).samples
    }
    assert served == {
        (family.name, *sorted(section.labels + family.labels)) for section in SECTIONS for family in section.families
    }


def test_the_docs_have_the_declared_families():
    page = (ROOT / "docs/metrics.md").read_text()
    assert with_tables(page) == page, "run `make generate`"
    assert all(f"| {section.title} |" in page for section in SECTIONS)


def test_before_the_first_poll_nothing_is_claimed():
    names = {sample.name for sample in render(None, health=Health()).samples}
    assert names == {"kafka_headroom_build_info", "kafka_headroom_polls_total", "kafka_headroom_web_info"}


def test_any_name_arrives_unchanged():
    metrics = render(snapshot(*(pair(name, name, name) for name in HOSTILE_NAMES)))
    found = [sample.labels for sample in metrics.select("lag_offsets")]
    assert found == [{"consumergroup": name, "topic": name, "owner": name} for name in HOSTILE_NAMES]
    assert promtool("check", "metrics", stdin=metrics.text) == ""


def test_a_name_that_is_not_unicode_spoils_no_scrape():
    text = render(snapshot(pair("a\udcff"), pair("a\udcfe"))).text
    assert len(groups(Metrics(text.encode().decode()))) == 2


@pytest.mark.parametrize("value", [0, -0.0, -1800.5, 0.001, 1e15, 2.0**62, 1_767_582_000.123, inf])
def test_values_survive(value):
    assert render(snapshot(pair("g", lag_seconds=value))).value("lag_seconds") == value


def test_labels_follow_the_pairs_from_poll_to_poll():
    exposition, first = Exposition(1), snapshot(pair("a", lag_offsets=1), pair("b", lag_offsets=2))
    reordered = replace(first, pairs=replace(first.pairs, riskiest_first=first.pairs.riskiest_first[::-1]))
    for poll, group, lag in ((first, "a", 1), (reordered, "b", 2), (snapshot(pair("c", lag_offsets=3)), "c", 3)):
        (sample,) = render(poll, exposition).select("lag_offsets")
        assert (sample.labels["consumergroup"], sample.value) == (group, lag)


def test_more_lines_than_one_block_are_all_there():
    text = "".join(Exposition(30_000).render(snapshot(*(pair(f"g{n}", lag_offsets=n) for n in range(20_001))), HEALTH))
    lines = [line for line in text.splitlines() if line.startswith("kafka_headroom_lag_offsets{")]
    assert lines == [
        f'kafka_headroom_lag_offsets{{consumergroup="g{n}",topic="orders",owner=""}} {n}' for n in range(20_001)
    ]


def test_past_the_cap_the_riskiest_stay_and_the_rest_are_counted():
    metrics = render(snapshot(pair("z"), pair("y"), pair("a"), pair("gone", departed=True)), Exposition(2))
    assert groups(metrics) == groups(metrics, "seconds") == {"z", "y"}
    assert metrics.value("unknown", kind="dropped") == 2


def test_abandoned_groups_do_not_crowd_out_those_that_can_page():
    overdue = {"risk": Risk.LOST, "last_active": nan, "last_proven_loss": NOW, "causes": {Cause.TIME: (-9, 60, 0)}}
    poll = snapshot(
        *(pair(f"job-{n}", **overdue) for n in range(2000)),
        pair("at-risk", risk=Risk.WARNING),
        pair("healthy"),
        pair("lost-long-ago", last_proven_loss=NOW - 7200),
        pair("reset-just-now", last_suspected_loss=NOW - 60),
        pair("vanished", departed=True, last_suspected_loss=NOW - 60),
    )
    metrics = render(poll, Exposition(500))
    assert groups(metrics) == {"at-risk", "reset-just-now", "vanished", *(f"job-{n}" for n in range(497))}
    assert metrics.value("unknown", kind="dropped") == 1505


def test_an_empty_cluster_is_fine():
    metrics = render(snapshot(logs=logs({})), Exposition(10, ["kafka-exporter"]))
    assert {sample.value for sample in metrics.select("unknown")} == {0}
    assert metrics.value("kafka_brokers") == 2


class TestKafkaExporter:
    POLL = snapshot(
        logs=logs(
            {"a": ({}, [(2, 10, 0, 0), (0, 20, 0, 0), (0, 30, 0, 0)]), "b": ({}, [(0, 2**62, 0, 0), (-1, -1, 0, 0)])},
            commits={"ahead": {0: 15, 2: 1}, "idle": {}, "wide": {1: 20, 3: 2**62 - 1, 4: 7}},
            members={"ahead": 0, "idle": 3},
        )
    )

    def series(self, name):
        samples = render(self.POLL, Exposition(1, ["kafka-exporter"])).select(name)
        return {"/".join(value for _, value in sorted(each.labels.items())): each.value for each in samples}

    def test_it_is_off_by_default(self):
        assert all(sample.name.startswith("kafka_headroom_") for sample in render(self.POLL).samples)

    def test_a_missing_commit_is_minus_one_and_counts_in_the_sum_of_offsets(self):
        offsets = self.series("kafka_consumergroup_current_offset")
        assert [offsets[f"ahead/{partition}/a"] for partition in range(3)] == [15, -1, 1]
        assert self.series("kafka_consumergroup_current_offset_sum") == {
            "ahead/a": 15,
            "wide/a": 18,
            "wide/b": 2**62 + 6,
        }

    def test_lag_is_unclamped_and_its_sum_skips_missing_commits_but_is_never_partial(self):
        ahead, wide = (
            {"ahead/0/a": -5, "ahead/1/a": -1, "ahead/2/a": 29},
            {"wide/0/a": -1, "wide/1/a": 0, "wide/2/a": -1},
        )
        assert self.series("kafka_consumergroup_lag") == ahead | wide | {"wide/0/b": 1}
        assert self.series("kafka_consumergroup_lag_sum") == {"ahead/a": 24, "wide/a": 0}

    @pytest.mark.parametrize(
        ("name", "sound", "leaderless"),
        [
            ("current_offset", 10, None),
            ("oldest_offset", 2, None),
            ("leader", 1, None),
            ("replicas", 2, 2),
            ("in_sync_replica", 2, 1),
            ("leader_is_preferred", 1, 0),
            ("under_replicated_partition", 0, 1),
        ],
    )
    def test_partitions(self, name, sound, leaderless):
        series = self.series(f"kafka_topic_partition_{name}")
        assert (series["0/a"], series.get("1/b")) == (sound, leaderless)

    def test_brokers_topics_and_members(self):
        assert self.series("kafka_broker_info") == {"one:9092/1": 1, "two:9092/2": 1}
        assert self.series("kafka_topic_partitions") == {"a": 3, "b": 2}
        assert self.series("kafka_consumergroup_members") == {"ahead": 0, "idle": 3}


def test_a_topic_that_cannot_be_read_keeps_its_last_whole_values():
    def series(poll):
        return {sample.name: sample.value for sample in render(poll, exposition).samples if "_topic_" in sample.name}

    exposition, config = Exposition(20_000), {"retention.ms": "1000"}
    whole = series(snapshot(logs=logs({"t": (config, [(1, 5, 40, 60), (2, 9, 70, 30)])})))
    assert (len(whole), whole["kafka_headroom_topic_log_end_offset"]) == (7, 14)
    assert series(snapshot(logs=logs({"t": (config, [(1, 8, 50, 90), (-1, -1, -1, nan)])}))) == whole
    assert series(snapshot(up=False)) == whole
    assert len(series(snapshot(logs=logs({"other": (config, [(-1, -1, -1, nan)])})))) == 2
