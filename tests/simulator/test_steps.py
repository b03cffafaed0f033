"""What happens must not depend on how time is cut into steps, or on who looks."""

from hypothesis import given
from hypothesis import strategies as st

from kafka_headroom.model.cluster.protocol import LATEST
from kafka_headroom.model.names import NameFilter
from kafka_headroom.simulator.sandbox import SimulatorSandbox
from kafka_headroom.simulator.scenario.file import scenario_from
from kafka_headroom.simulator.simulator import Simulator
from tests.simulator.staging import HOUR, START

SPAN = 6 * HOUR
one_of = st.sampled_from
configs = st.fixed_dictionaries(
    {
        "cleanup.policy": one_of(["delete", "compact", "compact,delete"]),
        "retention.ms": one_of([-1, 600_000, 3_600_000]),
        "retention.bytes": one_of([-1, 300_000]),
        "segment.ms": one_of([300_000, 1_700_000]),
        "segment.bytes": one_of([100_000, 10**9]),
        "delete.retention.ms": one_of([0, 900_000]),
        "min.compaction.lag.ms": one_of([0, 400_000]),
    }
)
producers = st.fixed_dictionaries(
    {"rate": one_of([0.003, 0.7, 9]), "keys": one_of([3, 5000, "unique"])},
    optional={
        "tombstone_every": st.just(7),
        "bursts": st.just({"every": 1000, "lasts": 70}),
        "noise": st.just(0.5),
        "daily_swing": st.just(0.8),
        "timestamp_skew": one_of([-5000, 1000]),
        "timestamp_grain": st.just(700),
    },
)
groups = st.fixed_dictionaries(
    {"topics": st.just(["t"]), "reset": one_of(["latest", "earliest"])},
    optional={
        "speed": one_of(["0.4x", "1x", "3x"]),
        "delay": one_of([100, 2000]),
        "commit_every": one_of([1, 300]),
        "kind": one_of(["consumer", "standalone", "share"]),
        "schedule": one_of([{"every": 5000, "lasts": 900}, {"every": 400, "lasts": 100, "crashes": True}]),
    },
)
actions = st.one_of(
    st.fixed_dictionaries({"do": st.just("alter_config"), "topic": st.just("t"), "config": configs}),
    one_of(
        [
            *({"do": "change_group", "group": "a", "state": state} for state in ("running", "stopped", "hung")),
            {"do": "change_group", "group": "b", "speed": "0.2x"},
            {"do": "change_producer", "topic": "t", "rate": 0},
            {"do": "write", "topic": "t", "records": [{"key": "k", "value": "v"}, {"key": "k"}]},
            {"do": "fill", "topic": "t", "count": 500, "oldest": 4000},
            {"do": "delete_records", "topic": "t", "before": 40},
            {"do": "truncate", "topic": "t", "drop": 700},
            {"do": "truncate", "topic": "t", "to": 0},
            {"do": "commit", "group": "a", "topic": "t", "offset": 900},
            *({"do": "change_group", "group": "b", "stuck_partitions": stuck} for stuck in ([0], [])),
            {"do": "set_cleaner", "broker": 1, "running": False},
            {"do": "set_cleaner", "broker": 2, "bytes_per_second": 300},
            {"do": "set_cleaner"},
            *({"do": action, "broker": broker} for action in ("stop_broker", "start_broker") for broker in (1, 2)),
        ]
    ),
)
events = st.lists(st.builds(lambda at, action: {"at": at, **action}, st.integers(0, SPAN), actions), max_size=6)
scenarios = st.builds(
    lambda config, producer, a, b, happenings: scenario_from(
        brokers=2,
        broker_config={"offsets.retention.minutes": 50},
        topics={"t": {"config": config, "producer": producer}},
        groups={"a": a, "b": b},
        events=happenings,
    ),
    *(configs, producers, groups, groups, events),
)


def outcome(simulator):
    sandbox = SimulatorSandbox(simulator, recent=None)
    sizes = [replica.log.size for replica in simulator.partition("t").replicas.values()]
    return sandbox.logs("t"), sandbox.overview(), sizes, simulator.true_losses(), simulator.missed_tombstones()


@given(scenarios, one_of([67.5, 300, 1080]))
def test_one_long_step_ends_where_many_watched_ones_do(scenario, step):
    at_once, watched = Simulator(scenario, START), Simulator(scenario, START)
    at_once.advance(SPAN)
    rows = watched.topology(NameFilter()).all_rows
    for number in range(round(SPAN / step)):
        watched.advance(step)
        watched.offsets(rows, LATEST)
        watched.commits(["a", "b"])
        if number % 3 == 0:
            watched.partition("t")
    assert outcome(watched) == outcome(at_once)


@given(scenarios)
def test_skipping_idle_checks_misses_nothing(scenario):
    """Changing nothing makes the partition run its next check, which it might otherwise have skipped."""
    lazy, prodded = Simulator(scenario, START), Simulator(scenario, START)
    lazy.advance(HOUR)
    for _ in range(HOUR // 15):
        partition = prodded.partition("t")
        partition._wake_ms = min(partition._wake_ms, prodded.now_ms + 15_000 if partition.leader >= 0 else 2**99)
        prodded.advance(15)
    assert outcome(prodded) == outcome(lazy)


def test_the_seed_decides_the_noise_and_the_start_time_decides_nothing():
    def end(seed, start):
        scenario = scenario_from(seed=seed, history="1d", topics={"t": {"producer": {"rate": 5, "noise": 0.5}}})
        return Simulator(scenario, start).partition("t").log.end

    assert end(1, START) == end(1, START + 12345.678) != end(2, START)
