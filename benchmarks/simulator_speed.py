"""CPU time of the simulator: thirty days of `shop`, and one poll's requests on many partitions.

    python -m benchmarks.simulator_speed

Exits 1 if the thirty days take ten seconds or more.
"""

import sys
import time

from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST
from kafka_headroom.model.names import NameFilter
from kafka_headroom.simulator.scenario.file import load_scenario, scenario_from
from kafka_headroom.simulator.simulator import Simulator
from kafka_headroom.text.units import DAY

DAYS, LIMIT_SECONDS = 30, 10
TOPICS, POLLS, POLL_SECONDS = 400, 200, 300


def month_of_shop() -> tuple[float, int]:
    began = time.process_time()
    simulator = Simulator(load_scenario("shop"))
    simulator.advance(DAYS * DAY)
    # Partitions catch up only when they are looked at, so looking is part of the work.
    records = sum(partition.log.end for partition in simulator.partitions())
    return time.process_time() - began, records


def microseconds_for_a_partition() -> float:
    topic = {"config": {"retention.ms": 86_400_000, "segment.ms": 3_600_000}, "producer": {"rate": 5, "noise": 0.1}}
    topics = {f"topic-{number}": topic for number in range(TOPICS)}
    speeds = ["unlimited", "0.5x"]
    groups = {f"group-{n}": {"topics": [name], "speed": speeds[n % 2]} for n, name in enumerate(topics)}
    simulator = Simulator(scenario_from(brokers=3, history="1d", topics=topics, groups=groups))
    simulator.true_losses()
    began = time.process_time()
    for _ in range(POLLS):
        simulator.advance(POLL_SECONDS)
        rows = simulator.topology(NameFilter()).all_rows
        simulator.offsets(rows, EARLIEST)
        simulator.commits([group.name for group in simulator.groups().groups])
        simulator.offsets(rows, LATEST)
        simulator.sizes()
    return (time.process_time() - began) / POLLS / TOPICS * 1e6


def main() -> None:
    seconds, records = month_of_shop()
    print(f"{DAYS} days of shop, {records:,} records: {seconds:.1f} s")
    print(f"starts, groups, commits, ends and sizes: {microseconds_for_a_partition():.0f} µs for each partition")
    sys.exit(0 if seconds < LIMIT_SECONDS else 1)


if __name__ == "__main__":
    main()
