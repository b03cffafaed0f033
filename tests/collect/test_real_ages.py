"""A first `status` against a real broker, beside the timestamps that were written to it."""

import random
import time

import pytest

from lab.product import run
from lab.traffic import unique
from lab.waiting import eventually
from tests.monitor.rig import DAY, HOUR

RETENTION = 2 * DAY


def status(kafka, topic):
    """Each group's figures, and the moments between which they were taken."""
    before = time.time()
    result = run("status", "-b", kafka.bootstrap, "--topics", topic, "--format", "json")
    assert result.code == 0, result.err
    return {each["group"].partition("@")[0]: each for each in result.json["consumers"]}, before, time.time()


def assert_age(consumer, written, before, after):
    slack = max(1, 0.01 * (before - written))
    assert before - written - slack <= consumer["lag_seconds"] <= after - written + slack


def steady(now, rng):
    return [now - 40 * HOUR + 48 * index for index in range(3000)]


def bursty(now, rng):
    bursts = sorted(now - rng.uniform(60, 46 * HOUR) for _ in range(12))
    return [burst + 0.05 * index for burst in bursts for index in range(rng.choice([3, 60, 600]))]


def equal_timestamps(now, rng):
    return [now - hours * HOUR for hours in (47, 30, 6, 0.02) for _ in range(500)]


@pytest.mark.parametrize("shape", [steady, bursty, equal_timestamps])
def test_ages_are_within_one_percent_and_headroom_is_never_above_the_truth(kafka, traffic, shape):
    rng, topic = random.Random(3), unique("ages")
    traffic.create(topic, {"retention.ms": RETENTION * 1000, "segment.ms": 6 * HOUR * 1000}, partitions=2)
    logs = [shape(time.time(), rng) for _ in range(2)]
    for partition, timestamps in enumerate(logs):
        traffic.produce(topic, timestamps, partition)
    commits = {f"g{n}": [int(len(log) * rng.random() ** 0.5) for log in logs] for n in range(8)}
    commits |= {"first": [0, 0], "last": [len(log) - 1 for log in logs]}
    for group, offsets in commits.items():
        traffic.commit(f"{group}@{topic}", topic, dict(enumerate(offsets)))

    consumers, before, after = status(kafka, topic)
    for group, offsets in commits.items():
        written = min(log[offset] for log, offset in zip(logs, offsets, strict=True))
        assert_age(consumers[group], written, before, after)
        assert consumers[group]["headroom_seconds"] <= written + RETENTION - before
        assert consumers[group]["lag_offsets"] == sum(map(len, logs)) - sum(offsets)


def test_with_timestamps_out_of_order_the_largest_before_the_commit_counts(kafka, traffic):
    topic, now = traffic.create(unique("unordered"), {"retention.ms": RETENTION * 1000}), time.time()
    traffic.produce(topic, [now - hours * HOUR for hours in (30, 5, 20, 25, 1)])
    traffic.commit(f"g@{topic}", topic, 3)
    consumers, before, after = status(kafka, topic)
    assert_age(consumers["g"], now - 5 * HOUR, before, after)


def test_a_compacted_log_whose_first_segment_was_emptied(kafka, traffic):
    """The broker then answers -1 for every time up to that file's, and commits lie in gaps."""
    config = {"cleanup.policy": "compact", "segment.ms": HOUR * 1000, "segment.bytes": 1 << 20}
    topic = traffic.create(unique("hot"), config | {"min.cleanable.dirty.ratio": 1})
    timestamps = [time.time() - 10 * HOUR + 9 * index for index in range(4000)]
    traffic.produce(topic, timestamps, keys=[f"k{index % 100}" for index in range(4000)], value=bytes(2000))
    traffic.alter(topic, {"min.cleanable.dirty.ratio": 0})

    eventually(lambda: traffic.first_record(topic, 0) > 3000)
    commits = {"at-start": 0, "in-gap": 1500, "dirty": 3950}
    for group, offset in commits.items():
        traffic.commit(f"{group}@{topic}", topic, offset)
    consumers, before, after = status(kafka, topic)
    for group, offset in commits.items():
        assert_age(consumers[group], timestamps[traffic.first_record(topic, offset)], before, after)
        assert (list(consumers[group]["causes"]), consumers[group]["lost_offsets"]) == (["tombstones"], 0)


def test_after_delete_records_hid_the_largest_timestamp(kafka, traffic):
    topic, now = traffic.create(unique("hidden"), {"retention.ms": RETENTION * 1000}), time.time()
    traffic.produce(topic, [now - hours * HOUR for hours in (1, 30, 20, 10)])
    traffic.delete_records(topic, 1)
    traffic.commit(f"g@{topic}", topic, 2)
    consumers, before, after = status(kafka, topic)
    assert_age(consumers["g"], now - 20 * HOUR, before, after)


def test_old_backlogs_and_commits_below_the_start(kafka, traffic):
    topic, now = traffic.create(unique("backlogs"), partitions=3), time.time()
    traffic.produce(topic, [now - 6 * HOUR] * 20_000 + [now - 60 * minutes for minutes in range(359, 0, -1)], 0)
    traffic.produce(topic, [None] * 5000, 1)
    traffic.delete_records(topic, 5000, 1)
    traffic.produce(topic, [None] * 9, 2)
    for group, offsets in {"old": {0: 0}, "below": {1: 100}, "short": {2: 5}}.items():
        traffic.commit(f"{group}@{topic}", topic, offsets)
    consumers, before, after = status(kafka, topic)
    assert_age(consumers["old"], now - 6 * HOUR, before, after)
    assert [consumers["below"][key] for key in ("lag_offsets", "lost_offsets", "risk")] == [0, 4900, "lost"]
    assert (consumers["short"]["lag_offsets"], consumers["short"]["state"]) == (4, "stopped")
