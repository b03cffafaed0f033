"""Runs of generated records must behave as the same records would one by one, which real Kafka vouches for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kafka_headroom.model.cluster.protocol import MAX_TIMESTAMP
from kafka_headroom.simulator.log import lookup
from tests.simulator.staging import START_MS, bases, list_offset, log, offsets_left, one_topic

RECORD_BYTES = 72  # of a batch with a key of three characters and a value of one

configs = st.fixed_dictionaries(
    {
        "cleanup.policy": st.sampled_from(["delete", "compact", "compact,delete"]),
        "retention.ms": st.sampled_from([-1, 50_000, 200_000]),
        "retention.bytes": st.sampled_from([-1, -1, 0, 1500]),
        "segment.ms": st.sampled_from([1, 20_000, 65_000, 10**9]),
        "segment.bytes": st.sampled_from([400, 1440, 10**6]),
        "segment.jitter.ms": st.sampled_from([0, 0, 9000]),
        "segment.index.bytes": st.sampled_from([60, 10**6]),
        "index.interval.bytes": st.sampled_from([100, 4096]),
        "min.cleanable.dirty.ratio": st.sampled_from([0, 0.5]),
        "min.compaction.lag.ms": st.sampled_from([0, 30_000]),
        "max.compaction.lag.ms": st.sampled_from([90_000, 2**63 - 1]),
    }
)


@given(configs, st.sampled_from([1, 4, 7]), st.sampled_from([1, 5, 999]), st.sampled_from([0, -100]))
def test_a_producer_leaves_the_same_log_as_its_records_written_singly(config, seconds_apart, keys, skew):
    checks = {"log.retention.check.interval.ms": 10_000, "log.cleaner.backoff.ms": 10_000}
    producer = {"rate": 1 / seconds_apart, "keys": keys, "record_bytes": RECORD_BYTES, "timestamp_skew": skew}
    generated, spelled = one_topic(config, producer, broker_config=checks), one_topic(config, broker_config=checks)
    for serial in range(80):
        # A producer's record comes before a check in the same millisecond, so the single one is written just before.
        spelled.advance(seconds_apart - 0.001)
        spelled.write("t", [{"key": f"{serial % keys:03}", "value": "v", "age": -skew - 0.001}])
        spelled.advance(0.001)
    generated.advance(80 * seconds_apart)

    assert (bases(generated), offsets_left(generated)) == (bases(spelled), offsets_left(spelled))
    assert log(generated).size == log(spelled).size
    for time_ms in (MAX_TIMESTAMP, *range(START_MS - 100_500, START_MS + 600_000, 9_000)):
        assert list_offset(generated, time_ms) == list_offset(spelled, time_ms)
    assert lookup.sample(log(generated), 0, 80, 30) == lookup.sample(log(spelled), 0, 80, 30)


@pytest.mark.parametrize(("oldest", "newest"), [(3600, 0), (86400 * 30, 5), (60, 60)])
@pytest.mark.parametrize("count", [2, 1000, 10**7])
def test_a_backlog_runs_from_its_oldest_age_to_its_newest(count, oldest, newest):
    simulator = one_topic({"retention.ms": -1})
    simulator.fill("t", count, oldest=oldest, newest=newest)
    assert log(simulator).end == count
    assert list_offset(simulator, 0) == (0, START_MS - oldest * 1000)
    assert list_offset(simulator, MAX_TIMESTAMP)[1] == pytest.approx(START_MS - newest * 1000, abs=5)


def test_equal_timestamps_come_in_runs_and_never_roll_within_one():
    simulator = one_topic({"segment.ms": 1000}, {"rate": 1, "timestamp_grain": "1m"})
    simulator.advance(150)
    assert bases(simulator) == [0, 59, 119]
    assert list_offset(simulator, START_MS + 1) == (59, START_MS + 60_000)


@pytest.mark.parametrize(
    "shape", [{}, {"bursts": {"every": "1h", "lasts": "1m"}}, {"daily_swing": 0.9}, {"noise": 0.2}]
)
def test_every_shape_of_traffic_keeps_its_mean_rate(shape):
    simulator = one_topic(producer={"rate": 3, **shape})
    simulator.advance(4 * 86400)
    assert log(simulator).end == pytest.approx(3 * 4 * 86400, rel=0.03 if "noise" in shape else 1e-5)


def test_bursts_leave_silence_and_a_daily_swing_peaks_at_noon():
    def written_between(shape, first, last):
        simulator = one_topic(producer={"rate": 1, **shape})
        simulator.advance(first)
        before = log(simulator).end
        simulator.advance(last - first)
        return log(simulator).end - before

    assert written_between({"bursts": {"every": "1h", "lasts": "1m"}}, 60, 3600) == 0
    assert written_between({"daily_swing": 0.5}, 0, 3600) == pytest.approx(1800, rel=0.02)
    assert written_between({"daily_swing": 0.5}, 43200, 46800) == pytest.approx(5400, rel=0.02)


def test_records_grow():
    simulator = one_topic(producer={"rate": 1, "record_bytes": 100, "growth": 1})
    simulator.advance(86400)
    assert log(simulator).size / log(simulator).end == pytest.approx(150, rel=0.03)


def test_a_year_of_traffic_holds_no_object_for_a_record():
    simulator = one_topic({"retention.ms": -1}, {"rate": 1000, "record_bytes": 100})
    simulator.advance(365 * 86400)
    assert log(simulator).end == 365 * 86400 * 1000
    assert all(len(segment.pieces) == 1 for segment in log(simulator).segments)


def test_generated_tombstones_go_in_the_second_pass():
    config = {"cleanup.policy": "compact", "segment.ms": 9500, "min.cleanable.dirty.ratio": 0}
    simulator = one_topic(config | {"delete.retention.ms": 10_000}, {"rate": 1, "tombstone_every": 5})
    simulator.advance(20)
    assert offsets_left(simulator) == list(range(20))
    simulator.advance(10)
    assert sorted(set(range(30)) - set(offsets_left(simulator))) == [4, 9]
    found = lookup.sample(log(simulator), 0, 30, 13)
    assert (found.records, found.end_offset, found.tombstones) == (13, 15, 1)
