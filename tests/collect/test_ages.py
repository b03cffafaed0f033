import math
import random
from itertools import pairwise

import pytest

from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.simulator.log.lookup import first_record
from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps

ONE_SHOT = WatchOptions(one_shot=True)
PRODUCERS = {
    "steady": {"rate": 3},
    "bursty": {"rate": 20, "bursts": {"every": "5h", "lasts": "2m"}, "noise": 0.9},
    "daily": {"rate": 200, "daily_swing": 1},
    "sparse": {"rate": 0.001},
    "equal timestamps": {"rate": 5, "timestamp_grain": "40m"},
}


def true_age(rig, topic, partition, offset):
    return rig.sim.now() - first_record(rig.sim.partition(topic, partition).log, offset)[1] / 1000


@pytest.mark.parametrize("options", [ONE_SHOT, WatchOptions()], ids=["status", "serve"])
@pytest.mark.parametrize("producer", PRODUCERS.values(), ids=PRODUCERS)
def test_ages_are_right_on_the_first_poll_and_never_too_young(producer, options):
    rig = Rig(options, history="6d", topics={"t": {"partitions": 4, "config": keeps(7 * DAY), "producer": producer}})
    rng, end = random.Random(1), rig.sim.partition("t", 0).log.end
    commits = {f"g{n}": [int(end * (1 - rng.random() ** 3)) - 1 for _ in range(4)] for n in range(12)}
    for group, offsets in commits.items():
        for partition, offset in enumerate(offsets):
            rig.sim.commit(group, "t", min(offset, rig.sim.partition("t", partition).log.end - 1), partition)
            offsets[partition] = min(offset, rig.sim.partition("t", partition).log.end - 1)
    rig.poll()
    for group, offsets in commits.items():
        truth = max(true_age(rig, "t", partition, offset) for partition, offset in enumerate(offsets))
        assert rig.consumer(group).lag_seconds == pytest.approx(truth, rel=0.01, abs=1)
        assert rig.deadline(group=group).headroom_seconds <= 7 * DAY - truth + 0.002
    assert rig.unknown == {}


def test_the_last_hour_of_a_week_is_right_to_seconds():
    rig = Rig(ONE_SHOT, history="7d", topics={"t": {"config": keeps(7 * DAY), "producer": PRODUCERS["daily"]}})
    rig.sim.commit("g", "t", 20_000)
    truth = 7 * DAY - true_age(rig, "t", 0, 20_000)
    assert truth < 2 * HOUR
    assert truth - 11 <= rig.poll().deadline().headroom_seconds <= truth + 0.002


def test_a_backlog_from_before_we_started_has_its_real_age():
    rig = Rig(topics={"t": {}})
    rig.sim.fill("t", 1_000_000, oldest="6h", newest="6h")
    rig.sim.fill("t", 359, oldest="359m", newest="1m")
    rig.sim.commit("g", "t", 0)
    assert rig.poll().consumer().lag_seconds == pytest.approx(6 * HOUR)


def test_a_future_timestamp_gives_no_age_and_no_loss():
    rig = Rig(topics={"t": {"config": keeps(2 * DAY, message_timestamp_after_max_ms=2**62)}})
    rig.sim.fill("t", 5, oldest="6d", newest="6d")
    rig.sim.write("t", [{"age": -3650 * DAY}])
    rig.sim.fill("t", 995, oldest="5d", newest="5d")
    rig.sim.commit("g", "t", 900)
    rig.poll().run(HOUR)
    assert (rig.risk(), rig.deadline().headroom_seconds, rig.unknown, rig.losses) == (
        "unknown",
        2 * DAY,
        {"age": 1},
        [],
    )
    assert math.isnan(rig.consumer().lag_seconds)
    assert rig.live().topics[0].newest_timestamp > rig.sim.now() + 3000 * DAY


def hot_keys(**faults):
    config = {"cleanup.policy": "compact", "segment.ms": 3_600_000, "segment.bytes": 1 << 20}
    rig = Rig(ONE_SHOT, history="20h", topics={"t": {"config": config, "producer": {"rate": 1, "keys": 100}}})
    rig.sim.set_faults(**faults)
    return rig


def test_with_read_a_commit_in_a_compaction_gap_gets_the_next_record():
    rig = hot_keys()
    rig.sim.commit("g", "t", 5000)
    assert first_record(rig.sim.partition("t", 0).log, 5000)[0] > 5000
    assert rig.poll().consumer().lag_seconds == pytest.approx(true_age(rig, "t", 0, 5000), abs=1)


def test_without_read_a_compacted_log_is_never_made_younger_than_it_is():
    rig = hot_keys(refused_apis={"Fetch"})
    end = rig.sim.partition("t", 0).log.end
    rig.sim.commit("in-gap", "t", 5000)
    rig.sim.commit("recent", "t", end - 600)
    rig.poll()
    assert rig.consumer("recent").lag_seconds == pytest.approx(600, rel=0.01)
    assert not rig.consumer("in-gap").lag_seconds < true_age(rig, "t", 0, 5000) - 1


def test_a_service_without_max_timestamp_still_gives_ages():
    rig = Rig(ONE_SHOT, topics={"t": {}})
    rig.sim.fill("t", 1000, oldest="9h", newest="3h")
    rig.sim.commit("g", "t", 500)
    rig.sim.set_faults(unsupported_apis={"MaxTimestamp"})
    assert rig.poll().consumer().lag_seconds == pytest.approx(6 * HOUR, rel=0.01)


@pytest.mark.parametrize("topics", [2, 20])
def test_the_requests_of_a_steady_poll_do_not_grow_with_the_topics(topics):
    configs = [keeps(DAY), keeps(DAY, retention_bytes=1 << 30), {"cleanup.policy": "compact", "segment.ms": 600_000}]
    readers = [{}, {"delay": "3h"}, {"speed": "0.5x"}, {"commit_every": "5m"}, {"delay": "15h"}, {"kind": "consumer"}]
    producer = {"rate": 2, "keys": 5000, "noise": 0.5}
    rig = Rig(
        history="20h",
        topics={f"t{n}": {"partitions": 4, "config": configs[n % 3], "producer": producer} for n in range(topics)},
        groups={f"g{n}": {"topics": [f"t{n // 3}"], **readers[n % 6]} for n in range(3 * topics)},
    )
    rig.poll().run(MINUTE)
    rig.sim.change_group("g0", state="hung")
    totals = [sum(rig.sim.requests_sent().values())]
    totals += rig.run(20 * MINUTE, lambda: sum(rig.sim.requests_sent().values()))
    counts = [after - before for before, after in pairwise(totals)]
    assert (sum(counts) <= 14 * len(counts), max(counts) <= 18) == (True, True)
    assert not any(each.stale or math.isnan(each.lag_seconds) for each in rig.consumers.values())
    assert rig.consumer("g1", "t0").lag_seconds == pytest.approx(3 * HOUR, rel=0.011)


def test_a_fetched_age_follows_the_cleaner():
    config = {"cleanup.policy": "compact,delete", "segment.ms": 300_000, "retention.ms": 3_600_000}
    rig = Rig.reading(config, history="1h", producer={"rate": 5, "keys": 50}).poll()
    rig.sim.change_group("g", state="stopped")
    assert "critical" not in rig.run(HOUR, rig.risk)
    commit = rig.sim.partition("t", 0).readers[0].commit
    assert rig.consumer().lag_seconds == pytest.approx(true_age(rig, "t", 0, commit), abs=1)


def test_the_poll_after_delete_records_has_its_ages():
    rig = Rig.reading(keeps(DAY), history="10h").poll()
    rig.sim.commit("behind", "t", 1000)
    rig.run(2 * MINUTE)
    rig.sim.delete_records("t", 200_000)
    behind = rig.poll().consumer("behind")
    assert (behind.lost_offsets, behind.stale) == (199_000, False)
    assert behind.lag_seconds == pytest.approx(true_age(rig, "t", 0, 200_000), rel=0.01)


def test_a_search_in_blocks_finds_every_age(monkeypatch):
    monkeypatch.setattr("kafka_headroom.collect.ages.brackets.BLOCK", 4)
    rig = Rig(ONE_SHOT, history="10h", topics={"t": {"partitions": 3, "producer": {"rate": 1}}})
    for hours in range(1, 10):
        for partition in range(3):
            rig.sim.commit(f"g{hours}", "t", (10 - hours) * HOUR + partition * 600, partition)
    rig.poll()
    ages = [rig.consumer(f"g{hours}").lag_seconds for hours in range(1, 10)]
    assert ages == pytest.approx([hours * HOUR for hours in range(1, 10)], rel=0.01)
