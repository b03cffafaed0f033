"""From one value for each commit to one for each pair."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints


class Runs:
    """`owner` is ascending, so that each owner's values are one run. An owner may have none."""

    def __init__(self, owner: Ints, count: int) -> None:
        self.owner = owner
        self.bounds = np.zeros(count + 1, np.int64)
        np.cumsum(np.bincount(owner, minlength=count), out=self.bounds[1:])
        self.filled = self.bounds[1:] > self.bounds[:-1]
        self._first = self.bounds[:-1][self.filled]

    @classmethod
    def of_distinct(cls, ascending: Ints) -> "Runs":
        """An owner for each distinct value."""
        owner = np.zeros(len(ascending), np.int64)
        np.cumsum(ascending[1:] != ascending[:-1], out=owner[1:])
        return cls(owner, int(owner[-1]) + 1 if len(owner) else 0)

    def least(self, values: Floats) -> Floats:
        """NaN if any value is."""
        return self._reduce(np.minimum, values)

    def least_known(self, values: Floats) -> Floats:
        return self._reduce(np.fmin, values)

    def greatest(self, values: Floats) -> Floats:
        return self._reduce(np.maximum, values)

    def greatest_known(self, values: Floats) -> Floats:
        return self._reduce(np.fmax, values)

    def total(self, values: Floats) -> Floats:
        return self._reduce(np.add, values)

    def any(self, flags: Flags) -> Flags:
        result = np.zeros(len(self.filled), dtype=np.bool_)
        result[self.owner[flags]] = True
        return result

    def count(self, flags: Flags) -> Ints:
        return np.bincount(self.owner[flags], minlength=len(self.filled))

    def all(self, flags: Flags) -> Flags:
        """False for an owner without values."""
        return self.filled & ~self.any(~flags)

    def first(self, flags: Flags) -> Ints:
        """The index of each owner's first flagged value, or -1."""
        flagged = np.append(np.flatnonzero(flags), len(flags))
        found = flagged[np.searchsorted(flagged, self.bounds[:-1])]
        return np.where(found < self.bounds[1:], found, -1)

    def _reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        result = np.full(len(self.filled), np.nan)
        result[self.filled] = operation.reduceat(values, self._first)
        return result


def first_of_each_row(rows: Ints, priority: Floats, limit: int) -> Ints:
    """A request may name a partition once: the index of each row's most urgent entry, in the order of the rows."""
    urgent_first = np.argsort(-priority, kind="stable")
    _, firsts = np.unique(rows[urgent_first], return_index=True)
    if len(firsts) > limit:
        firsts = firsts[firsts <= np.partition(firsts, limit - 1)[limit - 1]]
    return urgent_first[firsts]


def repeat_number(ascending: Ints) -> Ints:
    """0 for the first of each value, 1 for its second, and so on."""
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)
