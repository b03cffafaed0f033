"""Whole polls at sizes that no broker here can hold: `python -m benchmarks.scale`.

The real client code reads replies in Kafka's wire format, and everything after it is what `serve` runs: forecast,
checks, state database, metrics text and gzip. Each size has a process of its own, whose memory includes the replies'
maker. Exits 1 if a target is missed. `--compat NAME` measures the smallest size without and with that flag instead.
"""

import argparse
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from kafka_headroom.cli.serving import audit_job, exporter_for
from kafka_headroom.config.model import Settings
from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.cluster import BrokerCluster
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.store.store import SqliteStore
from lab.wire_cluster import WireCluster

# Topics of 10 partitions, groups, and topics for each group.
SIZES = [(500, 500, 4), (2_000, 500, 20), (20_000, 5_000, 20)]
COLD_POLLS = 7  # after these, each occasional look comes round once in ten polls
STEADY_POLLS = 10
INTERVAL = 30


@dataclass(frozen=True)
class Result:
    partitions: int
    groups: int
    commits: int
    first_seconds: float
    steady_seconds: float
    requests: int  # the most that one broker got in a steady poll
    unknown: int
    first_peak_bytes: int
    peak_bytes: int  # of the steady polls


class Clock:
    """Moves only when told to, so that polls need not wait for the interval."""

    def __init__(self) -> None:
        self.seconds = time.time()

    def __call__(self) -> float:
        return self.seconds


def take_peak_bytes() -> int:
    """The most that was resident since the last call. Linux only."""
    peak = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
    Path("/proc/self/clear_refs").write_text("5")
    return int(peak) * 1024


def measure(size: tuple[int, int, int], compat: tuple[str, ...] = ()) -> Result:
    topics, groups, topics_per_group = size
    clock, settings = Clock(), Settings.model_validate({"compat": list(compat)})
    brokers = WireCluster(topics, 10, groups, topics_per_group, clock=clock)
    connect = partial(BrokerCluster, brokers.bootstrap, 600, Security.plaintext(), connect=brokers.connect)
    cluster = connect()
    cluster.now = clock  # type: ignore[method-assign]
    with tempfile.TemporaryDirectory() as folder:
        store = SqliteStore(Path(folder))
        monitor = Monitor(cluster, settings.watch_options(one_shot=False), store)
        audit = audit_job(settings, connect, start=lambda work: work())  # in this thread, so that it is counted
        exporter = exporter_for(settings, monitor.poll, cluster.requests_sent, store.losses, dict, audit)
        seconds, requests, unknown = [], [], []
        for number in range(COLD_POLLS + STEADY_POLLS):
            if number == COLD_POLLS:
                first_peak = take_peak_bytes()
            brokers.requests.clear()
            began = time.process_time() - brokers.cpu_seconds
            exporter.poll()
            seconds.append(time.process_time() - brokers.cpu_seconds - began)
            snapshot = exporter.published.snapshot
            if not (snapshot and snapshot.logs):
                raise RuntimeError(f"a poll failed: {snapshot and snapshot.error}")
            commits = len(snapshot.logs.commits.row)
            unknown.append(sum(each.count for each in snapshot.unknown))
            requests.append(
                max(sum(n for (to, _), n in brokers.requests.items() if to == node) for node in brokers.addresses)
            )
            clock.seconds += INTERVAL
    steady = sum(seconds[COLD_POLLS:]) / STEADY_POLLS
    most = max(requests[COLD_POLLS:])
    return Result(
        topics * 10, groups, commits, seconds[0], steady, most, max(unknown[1:]), first_peak, take_peak_bytes()
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--compat", action="append")
    compat = parser.parse_args().compat
    sizes, modes = ([SIZES[0]] * 2, [(), tuple(compat)]) if compat else (SIZES, [()] * len(SIZES))
    print(
        "| Partitions | Groups | Commits | First poll, CPU s | Steady poll, CPU s | µs a commit | Requests "
        "| Peak MiB at first | Steady peak MiB |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    results = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        for it in processes.map(measure, sizes, modes):
            results.append(it)
            print(
                f"| {it.partitions:,} | {it.groups:,} | {it.commits:,} | {it.first_seconds:.2f} "
                f"| {it.steady_seconds:.3f} | {1e6 * it.steady_seconds / it.commits:.2f} | {it.requests} "
                f"| {it.first_peak_bytes / 2**20:.0f} | {it.peak_bytes / 2**20:.0f} |",
                flush=True,
            )
    if compat:
        return 0
    small, medium, large = results
    targets = {
        "at most 768 MiB": max(large.first_peak_bytes, large.peak_bytes) <= 768 << 20,
        "a steady poll takes at most 2 s": large.steady_seconds <= 2,
        "no more CPU a commit": large.steady_seconds / large.commits <= small.steady_seconds / small.commits,
        "time grows at most twelvefold": large.steady_seconds <= 12 * medium.steady_seconds,
        "memory grows at most twelvefold": large.peak_bytes <= 12 * medium.peak_bytes,
        "nothing unknown from the second poll": not any(each.unknown for each in results),
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
