"""How a benchmark ends."""

from collections.abc import Mapping


def verdict(targets: Mapping[str, bool]) -> int:
    """Prints each target, and returns the exit code."""
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    return 0 if all(targets.values()) else 1
