"""`serve` on a real broker while topics and groups come and go: `python -m benchmarks.soak [POLLS]`.

No name is used twice, so whatever is kept by name for ever shows as growth. Groups leave with nothing unread, since
the ledger is meant to grow; one group loses records throughout, in the same rows. Exits 1 if a target is missed.
"""

import statistics
import sys
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.verdict import verdict
from lab import filled_cluster
from lab.kafka import Kafka
from lab.product import Server
from lab.traffic import Traffic
from lab.waiting import eventually
from lab.workload import reading, writing

ALIVE = 20  # topics that come and go, each with GROUPS groups
GROUPS = 3
PARTITIONS = 2
RECORDS = 20
POLLS_A_TOPIC = 10
ROUTES = ("/metrics", "/api/v1/status", "/api/v1/losses", "/api/v1/findings", "/")


class Sample(NamedTuple):
    poll: int
    resident_kib: int
    threads: int
    sockets: int
    descriptors: int
    state_kib: int
    pairs_shown: int


def churn(traffic: Traffic, number: int) -> None:
    """A topic arrives, an older one's groups are seen to read it, and the oldest goes."""
    topic = traffic.create(f"topic-{number}", {"retention.bytes": 1 << 30}, PARTITIONS)
    for partition in range(PARTITIONS):
        traffic.produce(topic, [None] * RECORDS, partition)
    commits = _commits(number, 1)
    if number >= ALIVE // 2:
        commits |= _commits(number - ALIVE // 2, RECORDS)
    filled_cluster.commit(traffic.bootstrap, commits)
    if number >= ALIVE:
        for deletion in traffic.admin.delete_consumer_groups(list(_commits(number - ALIVE, 0))).values():
            deletion.result(60)
        traffic.delete(f"topic-{number - ALIVE}")


def _commits(number: int, offset: int) -> dict[str, dict[tuple[str, int], int]]:
    positions = {(f"topic-{number}", partition): offset for partition in range(PARTITIONS)}
    return {f"group-{number}-{each}": positions for each in range(GROUPS)}


def sample(server: Server, state: Path) -> Sample:
    assert server.process
    process = psutil.Process(server.process.pid)
    use = process.memory_info().rss >> 10, process.num_threads(), len(process.net_connections()), process.num_fds()
    metrics, *_ = map(server.get, ROUTES)
    shown = metrics.count("\nkafka_headroom_last_active_timestamp_seconds{")
    return Sample(server.polls(), *use, (state / "state.db").stat().st_size >> 10, shown)


def measure(polls: int) -> tuple[list[Sample], int, int]:
    """The samples, one for each topic; the ledger's rows; the polls that failed."""
    with Kafka(settings={"auto.create.topics.enable": "false"}) as kafka:
        traffic, state = Traffic(kafka.bootstrap), kafka.dir / "state"
        traffic.create("steady", {"retention.ms": 30_000, "segment.ms": 2000}, PARTITIONS)
        traffic.commit("stopped", "steady", dict.fromkeys(range(PARTITIONS), 0))
        flags = ("-b", kafka.bootstrap, "--interval", "50ms", "--state-dir", state)
        with (
            writing(kafka.bootstrap, ["steady"]),
            reading(kafka.bootstrap, "live", ["steady"]),
            Server("serve", *flags, command=(sys.executable, "-m", "benchmarks.soak.hurried")) as server,
        ):
            samples = [sample(server.wait_until_ready(), state)]
            while samples[-1].poll < polls:
                churn(traffic, len(samples) - 1)
                eventually(lambda: server.polls() >= samples[-1].poll + POLLS_A_TOPIC)
                samples.append(sample(server, state))
                print(samples[-1], file=sys.stderr)
            return samples, len(server.json("/api/v1/losses")["losses"]), server.log.count("the poll failed")


def main() -> int:
    polls = int(sys.argv[1]) if sys.argv[1:] else 5000
    samples, rows, failures = measure(polls)
    print(f"{len(samples)} topics and {GROUPS * len(samples)} groups came; the ledger has {rows} rows. Medians:")
    print("| Polls | Resident KiB | Threads | Sockets | Descriptors | State KiB | Pairs shown |")
    print("|---|---|---|---|---|---|---|")
    fifths = []
    for fifth in range(1, 6):
        within = [each for each in samples if (fifth - 1) * polls < 5 * each.poll <= fifth * polls]
        fifths.append(Sample(*map(statistics.median_low, zip(*within, strict=True))))
        print(f"| to {fifth * polls // 5:,} |", " | ".join(f"{value:,}" for value in fifths[-1][1:]), "|")
    warm, last = fifths[1], fifths[-1]
    targets = {
        "no poll failed": not failures,
        "only the stopped group lost records": rows == PARTITIONS,
        "memory within 1% of the second fifth": last.resident_kib <= 1.01 * warm.resident_kib,
        "no more threads": last.threads <= warm.threads,
        "no more sockets or descriptors": last.sockets <= warm.sockets and last.descriptors <= warm.descriptors,
        "the state file within 10%": last.state_kib <= 1.1 * warm.state_kib,
    }
    return verdict(targets)


if __name__ == "__main__":
    sys.exit(main())
