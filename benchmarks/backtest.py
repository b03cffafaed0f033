"""Scores the shipped alerts, the ledger and the forecast on simulated runs. Exits 1 if a target is missed."""

import argparse
import logging
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kafka_headroom.text.units import parse_duration
from lab.backtest import report
from lab.backtest.drawing import run_name, scenario_file
from lab.backtest.families import FAMILIES
from lab.backtest.field import FIELD_FAMILIES
from lab.backtest.outcome import Outcome
from lab.backtest.play import play
from lab.backtest.run import Family
from lab.backtest.score import MEASURES

SETS = {"design": FAMILIES, "field": FIELD_FAMILIES}
FULL = {"design": "1h:30s:6 7d:10m:2 30d:30m:1", "field": "1h:30s:5 6h:30s:1 36h:2m:1 7d:10m:1"}
QUICK = {"design": "1h:30s:2", "field": "1h:30s:2 36h:5m:1"}


class Window(NamedTuple):
    seconds: float
    interval: float
    each: int


def window(text: str) -> Window:
    seconds, interval, *each = text.split(":")
    return Window(parse_duration(seconds), parse_duration(interval), int(*each or "1"))


def parser() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(prog="python -m benchmarks.backtest", description=__doc__)
    flags.add_argument("--seed", type=int, default=1)
    flags.add_argument("--quick", action="store_true", help="fewer runs and windows")
    flags.add_argument("--set", choices=SETS, help="only these families")
    flags.add_argument("--family", type=re.compile, metavar="REGEX", help="only families with a match in their name")
    flags.add_argument("--window", type=window, action="append", metavar="WINDOW:INTERVAL[:RUNS]", help="as 1h:30s:4")
    flags.add_argument("--each", type=int, metavar="RUNS", help="of each family in each window")
    flags.add_argument(
        "--run", metavar="NAME@WINDOW:INTERVAL", help="tell the story of one run, named as in the output"
    )
    flags.add_argument("--write", type=Path, metavar="FILE", help="with --run: save it for `kafka-headroom replay`")
    return flags


def main(arguments: Sequence[str] | None = None) -> int:
    flags = parser()
    options = flags.parse_args(arguments)
    if options.run:
        outcome = _one_run(options.run, options.seed, flags)
        print(*report.failures([outcome]), *report.story(outcome), sep="\n")
        if options.write:
            options.write.write_text(scenario_file(outcome.name, outcome.run, outcome.family.site, outcome.interval))
        return 0
    if options.write:
        flags.error("--write needs --run")
    played: dict[str, list[Outcome]] = {}
    for name in [options.set] if options.set else SETS:
        families = [family for family in SETS[name] if not options.family or options.family.search(family.name)]
        windows = options.window or map(window, (QUICK if options.quick else FULL)[name].split())
        if outcomes := [run for each in windows for run in _play(options.seed, each, options.each, families)]:
            played[name] = outcomes
            print(*report.table(f"{name.capitalize()} families", outcomes), "", sep="\n", flush=True)
    if not played:
        flags.error("no family has such a name and fits those windows")
    for outcomes in played.values():
        print(*report.failures(outcomes), sep="\n")
    return 0 if all(measure.is_met(outcomes) for outcomes in played.values() for measure in MEASURES) else 1


def _play(seed: int, chosen: Window, each: int | None, families: Sequence[Family]) -> list[Outcome]:
    if families:
        print(f"playing {chosen.seconds / 3600:g}h, polled every {chosen.interval:g}s", file=sys.stderr)
    return play(seed, chosen.seconds, chosen.interval, each or chosen.each, families)


def _one_run(run_id: str, seed: int, flags: argparse.ArgumentParser) -> Outcome:
    outcomes = []
    if parts := re.fullmatch(r"(.+-(\d+))@([\d.]+[smhd]:[\d.]+[smhd])", run_id):
        name, number, chosen = parts[1], int(parts[2]), window(parts[3])
        families = [family for family in (*FAMILIES, *FIELD_FAMILIES) if run_name(family, number) == name]
        outcomes = play(seed, chosen.seconds, chosen.interval, number + 1, families)
    if not outcomes:
        flags.error(f"there is no run {run_id}; give one as the output names it, such as replay-0@1h:30s")
    return outcomes[-1]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    sys.exit(main())
