"""Seeded histories of staging, faults and restarts, with what must hold after every poll."""

import json
import math
import random
from collections import defaultdict
from itertools import pairwise

import pytest

from kafka_headroom.errors import UserError
from kafka_headroom.metrics.exposition import Exposition, Health
from kafka_headroom.report.status_json import status_json
from kafka_headroom.simulator.log.lookup import first_record
from tests.monitor.rig import DAY, HOUR, Rig

TOPICS, READERS, MEMBERLESS = "tu", "gh", "xy"
CONFIGS = [
    {"retention.ms": 0},
    {"retention.ms": 60_000, "segment.ms": 10_000},
    {"retention.ms": HOUR * 1000, "segment.ms": 300_000},
    {"retention.ms": DAY * 1000},
    {"retention.ms": -1},
    {"retention.bytes": 0, "segment.bytes": 2**20},
    {"retention.bytes": 2**21, "segment.bytes": 2**20},
    {"cleanup.policy": "compact", "delete.retention.ms": 600_000, "segment.ms": 300_000},
    {"cleanup.policy": "compact,delete", "retention.ms": HOUR * 1000, "segment.ms": 300_000},
]
FAULTS = [
    {"unreachable": True},
    {"silent_brokers": {2}},
    {"denied_topics": {"t"}},
    {"denied_groups": {"g", "x"}},
    {"unlisted_groups": {"g", "x"}},
    {"hidden_configs": {"t"}},
    *({"refused_apis": {api}} for api in ("DescribeLogDirs", "Fetch", "ListOffsets", "ListGroups", "OffsetFetch")),
    {"refused_apis": {"DescribeGroups"}},
    {"unsupported_apis": {"MaxTimestamp"}},
]


def create(sim, rng, topic):
    producer = {"rate": rng.choice([0, 0.01, 1, 3]), "keys": rng.choice([5, "unique"])}
    sim.create_topic(topic, partitions=rng.randint(1, 3), config=rng.choice(CONFIGS), producer=producer)


def act(rig, rng):
    sim, topic, reader, other = rig.sim, rng.choice(TOPICS), rng.choice(READERS), rng.choice(MEMBERLESS)

    def somewhere(beyond=0):
        log = sim.partition(topic, 0).log
        return rng.randint(max(0, log.start - beyond), log.end + beyond)

    kind, reset = rng.choice(["classic", "standalone", "consumer"]), rng.choice(["earliest", "latest"])
    actions = {
        "create": lambda: create(sim, rng, topic),
        "delete": lambda: sim.delete_topic("u"),
        "recreate": lambda: (sim.delete_topic(topic), create(sim, rng, topic)),
        "widen": lambda: sim.add_partitions(topic, 4),
        "produce": lambda: sim.change_producer(topic, rate=rng.choice([0, 1, 10])),
        "fill": lambda: sim.fill(topic, rng.choice([1, 500]), oldest=rng.choice([0, 50, 3000]), keys="unique"),
        "marker": lambda: sim.write(topic, [{"key": "k", "value": "v", "transactional": True}, {"marker": "commit"}]),
        "purge": lambda: sim.delete_records(topic, somewhere()),
        "join": lambda: sim.add_group(reader, topics=[topic], kind=kind, reset=reset),
        "state": lambda: sim.change_group(reader, state=rng.choice(["running", "stopped", "crashed", "hung"])),
        "speed": lambda: sim.change_group(reader, speed=rng.choice([None, 0.5, 20])),
        "commit": lambda: sim.commit(other, topic, somewhere(beyond=20)),
        "forget": lambda: sim.delete_group(rng.choice([reader, other])),
        "fault": lambda: sim.set_faults(**rng.choice(FAULTS)),
        "heal": sim.clear_faults,
        "restart": rig.restart,
        "away": lambda: sim.advance(rng.choice([600, 2 * HOUR])),
    }
    name = rng.choice([*actions, "create", "join", "state", "commit", "commit", "heal", "heal"])
    try:
        actions[name]()
    except UserError:  # no such topic yet, or the like
        return


def check_outputs(rig):
    json.dumps(status_json(rig.snapshot), allow_nan=False)
    text = "".join(Exposition(100, ["kafka-exporter", "kafka-lag-exporter"]).render(rig.snapshot, Health()))
    samples = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    assert len({series for series, _ in samples}) == len(samples)
    assert not [series for series, value in samples if value in ("nan", "NaN", "-Inf")]


def check_numbers(rig):
    for (group, topic), consumer in rig.consumers.items():
        if consumer.stale:
            assert consumer.risk.label != "ok"
            continue
        logs = rig.snapshot.logs
        rows, commits = logs.topology.rows_of(topic).tolist(), logs.commits
        own = {
            rows.index(row): offset
            for at, row, offset in zip(commits.group, commits.row.tolist(), commits.offset.tolist(), strict=True)
            if logs.groups[at] == group and row in rows
        }
        deadline = rig.deadline("time", group, topic)
        for partition, commit in own.items():
            log = rig.sim.partition(topic, partition).log
            position = max(commit, log.start)
            unread, _ = first_record(log, position)
            if deadline and unread >= 0 and log.end - position > 1 and not math.isnan(deadline.headroom_seconds):
                claimed = deadline.headroom_seconds - deadline.window_seconds + rig.sim.now()
                assert first_reaching(log, int(claimed * 1000) - 2) <= unread, "nothing so new protects the record"


def first_reaching(log, time_ms):
    found = (piece.first_reaching(time_ms, log.start) for piece in log.pieces(log.start, log.end))
    return next((offset for offset in found if offset is not None), math.inf)


def check_ledger(rig):
    ranges = defaultdict(list)
    for loss in rig.store.losses():
        assert 0 <= loss.start_offset < loss.end_offset
        if loss.certainty == "proven":
            ranges[loss.group, loss.topic_id, loss.partition].append((loss.start_offset, loss.end_offset))
    for each in map(sorted, ranges.values()):
        assert all(first[1] <= second[0] for first, second in pairwise(each))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", [*range(7), 25])
def test_no_history_breaks_an_output_or_overstates_headroom(seed):
    rng = random.Random(seed)
    rig = Rig(brokers=2, interval=rng.choice([1, 30, 120]))
    for topic, reader, other in zip(TOPICS, READERS, MEMBERLESS, strict=True):
        rig.poll()  # an empty cluster first
        create(rig.sim, rng, topic)
        rig.sim.add_group(reader, topics=[topic])
        rig.sim.commit(other, topic, 0)
    for _ in range(60):
        for _ in range(rng.randint(0, 3)):
            act(rig, rng)
        rig.run(rig.interval)
        check_outputs(rig)
        check_numbers(rig)
        check_ledger(rig)
