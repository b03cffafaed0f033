"""`kill -9` of `serve` while a real broker deletes unread records: `python -m benchmarks.kills [KILLS]`.

It polls without a pause, so a kill usually lands inside a poll. Exits 1 if a target is missed.
"""

import sys

from benchmarks.verdict import verdict
from lab.kafka import Kafka
from lab.kills import measure
from lab.traffic import Traffic


def main() -> int:
    kills = int(sys.argv[1]) if sys.argv[1:] else 50
    with Kafka() as kafka:
        outcome = measure(Traffic(kafka.bootstrap), kills)
    print(f"{kills} kills, {outcome.inside_a_write} of them inside a write; {outcome.rows} rows in the end")
    for problem in (*outcome.forgotten[:5], *outcome.overlapping[:5], *outcome.inexact[:5]):
        print(problem)
    targets = {
        "no recorded loss is forgotten": not outcome.forgotten,
        "none overlaps another": not outcome.overlapping,
        "stopped groups have exactly what went, while it was down too": not outcome.inexact,
    }
    return verdict(targets)


if __name__ == "__main__":
    sys.exit(main())
