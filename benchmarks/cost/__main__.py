"""`python -m benchmarks.cost --kminion PATH --kafka-exporter PATH`. Needs Linux. Exits 1 if a target is missed."""

import argparse
import sys
from pathlib import Path

from benchmarks.cost import table
from benchmarks.cost.contenders import KAFKA_EXPORTER, KMINION
from benchmarks.cost.race import Plan, Race
from benchmarks.cost.stage import add_size_flags, staged
from benchmarks.verdict import verdict

# Every occasional job comes round once in ten polls, and the first of them on the eleventh.
WARM_ROUNDS, ROUNDS = 7, 10


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cost", description=__doc__)
    parser.add_argument("--kminion", type=Path, metavar="PATH")
    parser.add_argument("--kafka-exporter", type=Path, metavar="PATH")
    add_size_flags(parser)
    parser.add_argument("--interval", type=float, default=30, help="seconds; all exporters' turns must fit in it")
    parser.add_argument("--longest-scrape", type=float, default=30, help="seconds to wait for a delayed kafka_exporter")
    flags = parser.parse_args()
    given = {KMINION: flags.kminion, KAFKA_EXPORTER: flags.kafka_exporter}
    programs = {name: path.resolve() for name, path in given.items() if path}
    if absent := [path for path in programs.values() if not path.is_file()]:
        parser.error(f"there is no program at {absent[0]}")

    with staged(flags.topics, flags.groups) as stage:
        race = Race(stage, Plan(flags.interval, WARM_ROUNDS, ROUNDS, flags.longest_scrape), programs)
        race.run()
    print(*table.table(race.costs), "", *table.details(race.costs), "", sep="\n")
    return verdict(table.targets(race.costs, race.misses))


if __name__ == "__main__":
    sys.exit(main())
