"""CPU and memory of the Kafka client alone, on replies in Kafka's wire format: `python -m benchmarks.wire_poll`.

Each size runs in a process of its own. A poll is Metadata, log starts, groups, commits, log ends and sizes.
"""

import resource
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from kafka_headroom.cluster.brokers import BrokerCluster
from kafka_headroom.cluster.security import Security
from kafka_headroom.model.cluster import EARLIEST, LATEST
from kafka_headroom.model.names import NameFilter
from tests.lab.wire_estate import WireEstate

# Topics of 10 partitions, groups, and topics for each group.
SIZES = [(500, 500, 4), (2_000, 500, 20), (20_000, 5_000, 20)]
STEADY_POLLS = 7


def poll(cluster):
    rows = cluster.topology(NameFilter()).all_rows
    starts = cluster.offsets(rows, EARLIEST)
    commits = cluster.commits([group.name for group in cluster.groups().groups])
    faults = [starts.fault, commits.group_fault, cluster.offsets(rows, LATEST).fault, cluster.sizes().fault]
    assert not any(fault.any() for fault in faults)
    return len(rows), len(commits.row)


def measure(size):
    topics, groups, topics_per_group = size
    estate = WireEstate(topics, 10, groups, topics_per_group)
    cluster = BrokerCluster(estate.bootstrap, 120, Security.plaintext(), connect=estate.connect)

    def own_ms(work):
        began = time.process_time() - estate.cpu_seconds
        work(cluster)
        return 1000 * (time.process_time() - estate.cpu_seconds - began)

    first = own_ms(poll)
    configs = own_ms(lambda cluster: cluster.configs(estate.topics))
    steady = statistics.median(own_ms(poll) for _ in range(STEADY_POLLS))
    estate.requests.clear()
    partitions, commits = poll(cluster)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    figures = (partitions, commits, estate.requests.total(), first, steady, configs, peak_mb)
    return "| " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |"


if __name__ == "__main__":
    print("| Partitions | Commits | Requests | First poll, ms | Steady poll, ms | All configs, ms | Peak RSS, MB |")
    print("|---|---|---|---|---|---|---|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        print(*processes.map(measure, SIZES), sep="\n")
