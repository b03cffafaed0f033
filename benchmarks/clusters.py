"""Ten small clusters beside one: `python -m benchmarks.clusters`. Exits 1 if they take over 1.5 times the memory.

Every entry has its own connections, history and state, but all lead to the same real broker.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.cost.meters import peak_bytes
from benchmarks.verdict import verdict
from lab import filled_cluster
from lab.kafka import Kafka
from lab.product import Server

POLLS = 25  # enough for every occasional look, and for several audits


def measure(bootstrap: str, count: int) -> int:
    """Prints a row, and returns the peak memory. One cluster runs without `clusters`."""
    entry = {"bootstrap": bootstrap}
    settings = entry if count == 1 else {"clusters": {f"cluster-{number}": entry for number in range(count)}}
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "settings.yaml").write_text(json.dumps(settings))
        with Server("serve", "--config", file, "--interval", "2s") as server:
            seconds = []
            for _ in range(POLLS):
                time.sleep(2)
                began = time.perf_counter()
                size = len(server.request("/metrics", headers={"Accept-Encoding": "gzip"})[2])
                seconds.append(time.perf_counter() - began)
            peak, metrics = peak_bytes(server.process.pid), server.metrics()
    if [each.value for each in metrics.select("up")] != [1] * count or metrics.select("polls_total")[
        0
    ].value < POLLS - 5:
        raise RuntimeError("not every cluster was polled")
    scrape = 1000 * statistics.median(seconds)
    print(f"| {count} | {len(metrics.samples):,} | {peak / 2**20:.0f} | {size / 1000:.0f} | {scrape:.1f} |", flush=True)
    return peak


def main() -> int:
    with Kafka() as kafka:
        filled_cluster.populate(kafka.bootstrap, topics=50, partitions_per_topic=4, groups=20, topics_per_group=3)
        print("| Clusters | Series | Peak MiB | Gzipped kB | Median scrape, ms |\n|---|---|---|---|---|")
        one, ten = measure(kafka.bootstrap, 1), measure(kafka.bootstrap, 10)
    return verdict({f"ten take at most 1.5 times the memory of one: {ten / one:.2f}": ten <= 1.5 * one})


if __name__ == "__main__":
    sys.exit(main())
