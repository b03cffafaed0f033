"""Many partitions' numbers in few words."""

from collections.abc import Iterable
from itertools import groupby

_MOST_RUNS = 8


def number_runs(numbers: Iterable[int]) -> str:
    """Such as `0-3,7`."""
    places = enumerate(sorted(set(numbers)))
    runs = [[number for _, number in run] for _, run in groupby(places, lambda each: each[1] - each[0])]
    shown = ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MOST_RUNS])
    more = sum(map(len, runs[_MOST_RUNS:]))
    return f"{shown} and {more:,} more" if more else shown


def partitions_text(numbers: Iterable[int]) -> str:
    text = number_runs(numbers)
    return f"partition {text}" if text.isdecimal() else f"partitions {text}"
