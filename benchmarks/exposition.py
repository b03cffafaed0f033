"""CPU to turn one poll into what is served: `python -m benchmarks.exposition`.

Each pair has 10 partitions and one cause. One in ten lags, with figures of its own; the rest are caught up.
"""

import random
import statistics
import time

from kafka_headroom.model.consumer import Cause
from kafka_headroom.report.metrics.exposition import Exposition, Health
from kafka_headroom.report.status_json import status_json
from kafka_headroom.server.bodies import Body, json_body
from kafka_headroom.server.http import Request
from tests.report.snapshots import logs, pair, snapshot

WEEK = 604_800
PARTITIONS = 10
SIZES = [(500, 500, 4), (20_000, 5_000, 20)]  # topics, groups, and topics for each group


def poll_of(topics, groups, topics_per_group):
    rng = random.Random(0)
    names = [f"topic-{n:05d}" for n in range(topics)]
    read = {f"group-{n:05d}": sorted(rng.sample(range(topics), topics_per_group)) for n in range(groups)}

    def figures():
        age = rng.uniform(0, WEEK) if rng.random() < 0.1 else 0
        causes = {Cause.TIME: (WEEK - age, WEEK, WEEK - age if age else float("inf"))}
        return {"causes": causes, "lag_seconds": age, "lag_offsets": int(age)}

    def partition():
        return rng.randrange(10**6), 10**9 + rng.randrange(10**6), rng.randrange(10**9), rng.uniform(0, WEEK)

    commits = {
        group: {topic * PARTITIONS + n: 10**9 - rng.randrange(10**6) for topic in own for n in range(PARTITIONS)}
        for group, own in read.items()
    }
    layout = {name: ({"retention.ms": str(WEEK * 1000)}, [partition() for _ in range(PARTITIONS)]) for name in names}
    pairs = [pair(group, names[topic], **figures()) for group, own in read.items() for topic in own]
    return snapshot(*pairs, logs=logs(layout, commits))


def milliseconds(work):
    """The median CPU time once labels are cached."""
    times = []
    for _ in range(4):
        started = time.process_time()
        work()
        times.append(1000 * (time.process_time() - started))
    return statistics.median(times[1:])


def report(poll):
    print(f"{len(poll.pairs.names):,} pairs, {len(poll.logs.commits.row):,} commits")
    for title, options in (("metrics", {}), ("with --compat", {"kafka_exporter": True})):
        exposition = Exposition(20_000, **options)

        def pieces(exposition=exposition):
            return exposition.render(poll, Health())

        lines = sum(piece.count("\n") for piece in pieces())
        gzipped = Body(pieces(), "").respond(Request("GET", "/", headers={"accept-encoding": "gzip"})).body
        text, both = milliseconds(lambda: sum(map(len, pieces()))), milliseconds(lambda: Body(pieces(), ""))
        print(f"  {title}: {lines:,} lines in {text:.1f} ms; {both:.1f} ms with gzip, to {len(gzipped):,} bytes")
    print(f"  status JSON, if asked for: {milliseconds(lambda: json_body(status_json(poll))):.1f} ms")


if __name__ == "__main__":
    for size in SIZES:
        report(poll_of(*size))
