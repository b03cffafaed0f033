"""Restart, kill and freeze three real brokers under `serve`: `python -m benchmarks.faults [FAULTS]`.

Exits 1 if a target is missed.
"""

import itertools
import statistics
import sys
import time

from benchmarks.verdict import verdict
from lab.faults.trial import Outcome, running_trial

CALM_SECONDS = 20
CHANGES_EVERY = 10


def measure(count: int) -> Outcome:
    with running_trial("2s") as trial:
        site = trial.site
        time.sleep(CALM_SECONDS)
        faults = itertools.cycle(itertools.product((2, 1, 3), (site.kill, site.freeze, site.restart)))
        for number, (node, kind) in enumerate(itertools.islice(faults, count), 1):
            trial.fault(kind, node)
            print(number, kind.__name__, node, *sorted(trial.outcome.late)[-1:], file=sys.stderr)
            if number % CHANGES_EVERY == 0 or number == count:
                for change in (site.move_leaders, site.add_partitions, site.recreate_topic):
                    trial.change(change)
    return trial.outcome


def main() -> int:
    outcome = measure(int(sys.argv[1]) if sys.argv[1:] else 30)
    for name, seconds in (("calm", outcome.calm_scrapes), ("troubled", outcome.troubled_scrapes)):
        median, slow, most = statistics.median(seconds), statistics.quantiles(seconds, n=100)[98], max(seconds)
        print(f"{len(seconds)} {name} scrapes, in seconds: median {median:.4f}, p99 {slow:.3f}, most {most:.3f}")
    print(f"{outcome.blind_scrapes} scrapes with something unknown; polls until fresh: {outcome.polls_until_fresh}")
    for problem in (
        *outcome.errors,
        *outcome.losses,
        *outcome.false_alerts,
        *sorted(outcome.late | outcome.dropped_series),
    ):
        print(problem)
    slowdown = statistics.median(outcome.troubled_scrapes) / statistics.median(outcome.calm_scrapes)
    targets = {
        "the faults were felt": outcome.blind_scrapes > 0,
        "no crash": not outcome.errors,
        "no invented loss": not outcome.losses,
        "no false alert": not outcome.false_alerts,
        "the true page never resolved": not outcome.resolved_page,
        "no dropped series": not outcome.dropped_series,
        "fresh within two polls": not outcome.late,
        "the median scrape is within half again of before": slowdown <= 1.5,
    }
    return verdict(targets)


if __name__ == "__main__":
    sys.exit(main())
