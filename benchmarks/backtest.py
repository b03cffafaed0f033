"""python -m lab.backtest [--seed N] [--each N] [--window 1h:30s ...]; exits 1 if a target is missed."""

import argparse
import sys

from kafka_headroom.text.units import format_duration, parse_duration
from lab.backtest.alerts import COMPARED, OURS
from lab.backtest.play import Outcome, play
from lab.backtest.score import Score

WINDOWS = ("1h:30s", "7d:10m", "30d:30m")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=12, help="runs of each family in each window")
    parser.add_argument("--window", action="append", help=f"WINDOW:POLL_INTERVAL; by default {', '.join(WINDOWS)}")
    options = parser.parse_args()
    outcomes: list[Outcome] = []
    for window in options.window or WINDOWS:
        print(f"playing {window}", file=sys.stderr)
        length, interval = map(parse_duration, window.split(":"))
        outcomes += play(options.seed, length, interval, options.each)

    ours = Score.of(outcomes, OURS.name)
    print(f"{len(ours.harmless)} harmless runs, {len(ours.losing)} that lose\n")
    print("| Rule | False warnings | False pages | Losses with under 5 minutes of notice |\n|---|---|---|---|")
    for rule in COMPARED:
        score = Score.of(outcomes, rule.name)
        print(f"| {rule.name} | {len(score.false_warnings)} | {len(score.false_pages)} | {len(score.missed)} |")
    recorded = len(ours.deleted_by_retention) - len(ours.unrecorded)
    print(f"\nIn the ledger: {recorded} of {len(ours.deleted_by_retention)} losses to retention")
    print(f"Harmless runs with a proven loss: {len(ours.falsely_proven)}\n")
    for label, runs in (
        ("false warning", ours.false_warnings),
        ("false page", ours.false_pages),
        ("missed", ours.missed),
        ("not in the ledger", ours.unrecorded),
        ("falsely proven", ours.falsely_proven),
        ("not as its family intended", [each for each in outcomes if each.loses != each.family.loses]),
    ):
        for run in runs:
            print(f"{label}: {run.name}, {run.family.name}, {format_duration(run.window)}")
    return 0 if ours.meets_targets() else 1


if __name__ == "__main__":
    sys.exit(main())
