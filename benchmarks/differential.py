"""Plays random scripts on the simulator and on a real broker, and compares the logs after every step.

    python -m benchmarks.differential --scripts 500

The scripts run side by side, each on a topic of its own. Exits 1 on any mismatch.
"""

import argparse
import sys

from lab.differential.match import compare
from lab.kafka import Kafka


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scripts", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=4, help="of five steps each")
    options = parser.parse_args()
    with Kafka() as kafka:
        outcome = compare(kafka, range(options.first_seed, options.first_seed + options.scripts), options.rounds)
    print(*outcome.mismatches, sep="\n\n")
    for what, count in outcome.seen.items():
        print(f"{count:>9,} {what}")
    print(f"{len(outcome.mismatches)} of {options.scripts} scripts had a mismatch on Kafka {kafka.version}")
    sys.exit(1 if outcome.mismatches else 0)


if __name__ == "__main__":
    main()
