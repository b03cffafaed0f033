"""What the server works out for the pages."""

import math
from dataclasses import replace

import pytest

from kafka_headroom.model.audit.finding import Finding, Level
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.model.forecast.loss import Certainty, Loss, LossCause
from kafka_headroom.report.losses_json import Ledger
from kafka_headroom.report.pages.edge import retention_edge
from kafka_headroom.report.pages.findings import findings_listing
from kafka_headroom.report.pages.losses import losses_page
from kafka_headroom.report.pages.segments import MAX_BLOCKS, inside_json
from kafka_headroom.report.plan_commands import Target
from kafka_headroom.simulator.sandbox import SimulatorSandbox
from kafka_headroom.simulator.scenario.file import scenario_from
from kafka_headroom.simulator.simulator import Simulator

MINUTE = {"retention.ms": "60000"}


@pytest.mark.parametrize(
    ("settings", "ages", "edge"),
    [
        (MINUTE, [(1000, 120)], {"offset": 1500, "cause": "time"}),
        (MINUTE, [(1000, 30)], {"offset": 0, "cause": "time"}),
        # After a quiet spell an even rate would put this commit, with 30 s of headroom, beyond the edge.
        (MINUTE, [(1000, 330), (1100, 30)], {"offset": 1090, "cause": "time"}),
        (MINUTE | {"retention.bytes": "2500"}, [(1000, 120)], {"offset": 1750, "cause": "size"}),
        ({"retention.ms": "-1", "retention.bytes": "2500", "remote.storage.enable": "true"}, [(1000, 120)], None),
        (MINUTE | {"cleanup.policy": "compact"}, [(1000, 120)], None),
        (MINUTE, [(1000, math.nan)], None),
        (MINUTE, [(1000, -5)], None),
        ({}, [(1000, 120)], None),
    ],
)
def test_the_edge_of_retention(settings, ages, edge):
    assert retention_edge(Limits.of(settings), 1000, 2000, 10_000, ages) == edge


def test_many_segments_are_drawn_as_few_blocks_that_cover_the_log():
    topic = {"config": {"segment.ms": 10_000, "retention.ms": 7_200_000}, "producer": {"rate": 1}}
    simulator = Simulator(scenario_from(history="3h", topics={"orders": topic}))
    (log,) = SimulatorSandbox(simulator).logs("orders")
    inside = inside_json(log, Limits.of({"retention.ms": "3600000"}), simulator.elapsed, ())
    blocks = inside["segments"]
    assert len(blocks) <= MAX_BLOCKS + 1 < len(log.segments) == sum(block["count"] for block in blocks)
    assert sum(block["end"] - block["start"] for block in blocks) == log.end_offset - log.start_offset
    assert inside["edge"]["offset"] == pytest.approx(log.end_offset - 3600, abs=2)


def test_every_range_of_a_partition_is_given_the_earliest_rewind():
    def loss(partition, start):
        place = ("c", "billing", "orders", "t", partition, start, start + 10)
        return Loss(f"{partition}-{start}", *place, Certainty.PROVEN, LossCause.SKIPPED, start, 0, 0)

    losses = [replace(loss(0, 500), first_seen=9000, last_seen=9000), loss(0, 100), loss(1, 300)]
    page = losses_page(losses, Ledger({"c": "kafka:9092"}), {}, 0)
    offsets = [[command.split()[-2] for command in row["rewinds"]] for row in page["losses"]["rows"]]
    assert offsets == [["100"], ["100", "300"]]
    assert page["offsets"] == {"proven": 30, "suspected": 0}


def test_a_finding_has_a_command_where_settings_fix_it_and_advice_where_none_do():
    findings = [
        Finding("single-replica", Level.WARNING, "orders", "One replica."),
        Finding("state-topic-unsafe", Level.ERROR, "_schemas", "Schemas expire.", {"cleanup.policy": "compact"}),
    ]
    error, warning = findings_listing(findings, Target("kafka:9092"))["rows"]
    assert error["command"].endswith("--entity-name _schemas --add-config cleanup.policy=compact")
    assert (warning["command"], "replicas" in warning["advice"]) == (None, True)
