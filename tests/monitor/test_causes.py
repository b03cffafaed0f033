import math

import pytest

from kafka_headroom.model.watch_options import WatchOptions
from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps

MIB = 1 << 20
COMPACT = {"cleanup.policy": "compact", "segment.ms": 3_600_000}


def causes(rig):
    return {cause.label for cause in rig.consumer().causes}


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, {"time"}),
        ({"retention.ms": -1}, set()),
        ({"retention.ms": 2**63 - 1}, set()),
        ({"retention.ms": 0}, {"time"}),
        ({"retention.bytes": 0}, {"time", "size"}),
        ({"cleanup.policy": "compact", "retention.bytes": MIB}, {"tombstones"}),
        ({"cleanup.policy": "compact,delete", "retention.bytes": MIB}, {"time", "size", "tombstones"}),
        ({"cleanup.policy": ""}, set()),
    ],
)
def test_only_the_causes_that_the_policy_allows_apply(config, expected):
    rig = Rig.reading(config, history="1m", producer={"rate": 1, "keys": 5}).poll()
    assert causes(rig) == expected
    assert (rig.consumer().cause is None) == (not expected)


def test_the_size_limit_strikes_first():
    config = keeps(7 * DAY, retention_bytes=170 * MIB, segment_bytes=100 * MIB)
    producer = {"rate": 1024 / 60, "record_bytes": 1024}
    rig = Rig(WatchOptions(one_shot=True), history="240m", topics={"t": {"config": config, "producer": producer}})
    rig.sim.commit("g", "t", 50 * 1024)
    consumer = rig.poll().consumer()
    assert (consumer.cause.label, consumer.risk.label) == ("size", "critical")
    # It is overdue already: only the end of its segment, which no API shows, gives it half an hour more.
    assert rig.deadline("size").headroom_seconds == pytest.approx(-20 * MINUTE, rel=0.02)
    assert rig.deadline("size").window_seconds == pytest.approx(170 * MINUTE, rel=0.02)
    rig.sim.advance(HOUR)
    (loss,) = rig.sim.true_losses()
    assert (loss.cause, 30 * MINUTE <= loss.first_at - rig.snapshot.now <= 35 * MINUTE) == ("size", True)


def size_limited(**more):
    return Rig.reading(keeps(None, retention_bytes=72 * MIB, segment_bytes=2 * MIB), producer={"rate": 100}, **more)


def test_without_writes_size_never_comes():
    rig = size_limited().poll()
    rig.sim.change_group("g", state="stopped")
    rig.run(10 * MINUTE)
    rig.sim.change_producer("t", rate=0)
    rig.run(25 * MINUTE)
    deadline = rig.deadline("size")
    assert (deadline.headroom_seconds, deadline.time_to_loss_seconds, deadline.used_ratio) == (math.inf, math.inf, 0)


@pytest.mark.parametrize("change", ["records grow", "sizes are refused"])
def test_the_size_forecast_is_not_late(change):
    rig = size_limited(history="10m" if change == "records grow" else "2h")
    if change == "sizes are refused":
        rig.sim.set_faults(refused_apis={"DescribeLogDirs"})
    rig.poll().run(20 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    if change == "records grow":
        rig.sim.change_producer("t", record_bytes=600)
    rig.run(8 * MINUTE)
    now, left = rig.sim.now(), rig.deadline("size").time_to_loss_seconds
    rig.sim.advance(2 * HOUR)
    truth = rig.sim.true_losses()[0].first_at - now
    assert truth - 8 * MINUTE <= left <= truth * 1.02


def test_refused_sizes_leave_the_time_countdown_and_the_risk():
    rig = Rig(topics={"t": {"config": keeps(DAY, retention_bytes=1 << 30)}})
    rig.sim.fill("t", 1000, oldest="20h")
    rig.sim.commit("g", "t", 0)
    rig.sim.commit("fresh", "t", 999)
    rig.sim.set_faults(refused_apis={"DescribeLogDirs"})
    assert rig.poll().deadline().headroom_seconds == pytest.approx(4 * HOUR)
    assert math.isnan(rig.deadline("size").headroom_seconds)
    assert (rig.risk(), rig.risk("fresh"), rig.unknown) == ("critical", "ok", {"size": 1})


def test_on_a_tiered_topic_total_retention_counts_and_local_sizes_do_not():
    config = keeps(DAY, remote_storage_enable="true", local_retention_ms=600_000, retention_bytes=1 << 40)
    rig = Rig.reading(config, history="10h")
    rig.sim.commit("behind", "t", 36_000)
    assert rig.poll().deadline(group="behind").headroom_seconds == pytest.approx(15 * HOUR, rel=0.01)
    assert math.isnan(rig.deadline("size", "behind").headroom_seconds)
    assert (rig.unknown, rig.live().topics[0].size_bytes) == ({"size": 2}, None)


def test_a_reader_away_longer_than_tombstones_last_gets_a_warning_and_no_loss():
    rig = Rig.reading(COMPACT, interval=HOUR, producer={"rate": 0.01, "tombstone_every": 10}).poll()
    rig.sim.change_group("g", state="stopped")
    rig.run(3 * DAY)
    assert rig.sim.missed_tombstones()
    assert (rig.risk(), rig.consumer().cause.label, rig.losses) == ("warning", "tombstones", [])
    assert rig.deadline("tombstones").headroom_seconds == pytest.approx(-2 * DAY, rel=0.02)


def test_a_future_timestamp_does_not_protect_a_tombstone():
    rig = Rig(topics={"t": {"config": {**COMPACT, "delete.retention.ms": 3_600_000}}})
    rig.sim.write("t", [{"key": "a", "age": "-50m"}, {"key": "b", "age": "-50m"}])
    rig.sim.commit("g", "t", 0)
    rig.poll().run(40 * MINUTE)
    assert rig.deadline("tombstones").headroom_seconds == pytest.approx(20 * MINUTE)


def test_the_tombstone_clock_of_a_new_reader_starts_when_it_does():
    rig = Rig(history="30d", topics={"t": {"config": COMPACT, "producer": {"rate": 0.1}}}).poll()
    rig.sim.add_group("g", topics=["t"], reset="earliest", speed="30x")
    assert set(rig.run(2 * HOUR, rig.risk)) == {"ok"}
    assert rig.deadline("tombstones").headroom_seconds == pytest.approx(22 * HOUR, abs=60)
    assert rig.consumer().lag_seconds > 20 * DAY


@pytest.mark.parametrize("kind", ["classic", "consumer", "standalone"])
def test_commits_expire_before_the_data_and_that_is_no_recovery(kind):
    rig = Rig.reading(keeps(30 * DAY), interval=HOUR, producer={"rate": 0.01}, group={"kind": kind}).poll()
    rig.run(3 * HOUR)
    rig.sim.change_group("g", state="stopped")
    rig.run(6 * DAY + 2 * HOUR)
    assert (rig.risk(), rig.consumer().cause.label) == ("critical", "offsets")
    assert 20 * HOUR <= rig.deadline("offsets").time_to_loss_seconds <= 22 * HOUR
    rig.run(21 * HOUR)
    rig.interval = 5 * MINUTE
    rig.run(100 * MINUTE)
    (loss,) = rig.store.losses()
    assert (loss.certainty, loss.cause, loss.rewind_offset) == ("suspected", "offsets", loss.start_offset)
    assert loss.start_offset == rig.sim.true_losses()[0].start_offset
    assert (rig.risk(), rig.consumer().causes) == ("unknown", {})


def test_commits_are_not_said_to_expire_on_a_guess():
    rig = Rig.reading(keeps(30 * DAY))
    rig.sim.commit("dormant", "t", 0)
    rig.poll().sim.change_group("g", state="stopped")
    rig.run(HOUR)
    assert rig.deadline("offsets")
    assert rig.deadline("offsets", "dormant") is None

    rig.sim.set_faults(hidden_broker_configs=True)
    rig.restart()
    assert rig.poll().deadline("offsets") is None


def test_a_size_deadline_that_cannot_be_renewed_ends_with_its_limit():
    rig = size_limited()
    rig.sim.set_faults(refused_apis={"DescribeLogDirs"})
    rig.poll().run(15 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.run(52 * MINUTE)
    assert rig.risk() == "critical"
    rig.sim.alter_config("t", {"retention.bytes": 1 << 40})
    assert rig.run(30, rig.risk) == ["ok"]
    assert math.isnan(rig.deadline("size").headroom_seconds)


@pytest.mark.parametrize(("to", "headroom"), [(3599, 2 * HOUR), (0, DAY)])
def test_only_a_rewind_to_the_start_renews_the_tombstone_clock(to, headroom):
    rig = Rig(history="23h", topics={"t": {"config": COMPACT, "producer": {"rate": 1}}})
    rig.sim.commit("g", "t", 3600)
    rig.poll().sim.commit("g", "t", to)
    assert rig.poll().deadline("tombstones").headroom_seconds == pytest.approx(headroom, abs=15)


def test_a_committer_that_idled_on_a_quiet_topic_is_not_about_to_expire():
    rig = Rig.reading(keeps(30 * DAY), group={"kind": "standalone", "commit_every": "5m"}).poll()
    rig.sim.change_producer("t", rate=0)
    rig.run(6 * MINUTE)
    rig.sim.advance(6.5 * DAY)
    rig.poll().sim.change_producer("t", rate=1)
    assert set(rig.run(10 * MINUTE, rig.risk)) == {"ok"}


def test_the_write_rate_of_a_flood_holds_between_its_bursts():
    rig = Rig(interval=1, topics={"t": {"config": keeps(None, retention_bytes=6 * MIB, segment_bytes=MIB)}})
    rig.sim.commit("g", "t", 0)
    rig.poll().sim.change_producer("t", rate=100, bursts={"every": 2, "lasts": 0.5})
    rig.run(10)
    windows = rig.run(10, lambda: rig.deadline("size").window_seconds)
    assert windows == pytest.approx([6 * MIB / 200 / 100] * 10, rel=0.15)
