"""What ListOffsets replies have proven about the age of each offset.

P(c) is the largest timestamp from the log start up to offset c; time retention cannot delete c before P(c) plus
`retention.ms`. Asked for a time T, a broker returns the first offset o whose timestamp t is at least T. That proves
P(o) = t, and P(x) < T for every x < o, for every group on the partition.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kafka_headroom.arrays import Flags, Floats, Ints

MOST_KEPT = 100_000


@dataclass(frozen=True)
class Neighbours:
    """The nearest bounds at or below each offset, and above it. NaN where there is none."""

    place: Ints  # in the table; the same for all offsets between two bounds
    below_offset: Floats
    below_time: Floats
    above_offset: Floats
    above_time: Floats
    above_asked: Floats


class TimestampBounds:
    """One table sorted by row and offset, between two sentinels. Times are in seconds."""

    def __init__(self) -> None:
        self._keys = np.array([-1, np.inf], dtype=np.complex128)
        self._times = np.full(2, np.nan)
        self._asked = np.full(2, np.nan)

    def __len__(self) -> int:
        return len(self._keys) - 2

    @property
    def rows(self) -> Ints:
        return self._keys.real[1:-1].astype(np.int64)

    @property
    def offsets(self) -> Floats:
        return self._keys.imag[1:-1]

    def add(self, rows: Ints, offsets: Ints, times: Floats, asked: Floats) -> None:
        earliest_first = np.argsort(asked, kind="stable")
        keys, firsts = np.unique(_keys(rows, offsets)[earliest_first], return_index=True)
        times, asked = times[earliest_first[firsts]], asked[earliest_first[firsts]]
        at = np.searchsorted(self._keys, keys)
        old = self._keys[at] == keys
        self._times[at[old]] = times[old]
        self._asked[at[old]] = np.minimum(self._asked[at[old]], asked[old])
        self._keys = np.insert(self._keys, at[~old], keys[~old])
        self._times = np.insert(self._times, at[~old], times[~old])
        self._asked = np.insert(self._asked, at[~old], asked[~old])

    def around(self, rows: Ints, offsets: Ints) -> Neighbours:
        above = np.searchsorted(self._keys, _keys(rows, offsets), side="right")
        lower, upper = self._keys[above - 1], self._keys[above]
        has_lower, has_upper = lower.real == rows, upper.real == rows
        return Neighbours(
            place=above,
            below_offset=np.where(has_lower, lower.imag, np.nan),
            below_time=np.where(has_lower, self._times[above - 1], np.nan),
            above_offset=np.where(has_upper, upper.imag, np.nan),
            above_time=np.where(has_upper, self._times[above], np.nan),
            above_asked=np.where(has_upper, self._asked[above], np.nan),
        )

    def keep(self, kept: Flags) -> None:
        if not kept.all():
            with_sentinels = np.concatenate([[True], kept, [True]])
            self._keys = self._keys[with_sentinels]
            self._times = self._times[with_sentinels]
            self._asked = self._asked[with_sentinels]

    def keep_around(self, rows: Ints, offsets: Ints) -> None:
        """Keep the bounds on either side of each offset, and while they are few, all between a row's offsets.

        What was proven for a group that is ahead serves the group behind it when that gets there.
        """
        above = np.searchsorted(self._keys, _keys(rows, offsets), side="right")
        kept = np.zeros(len(self._keys), dtype=np.bool_)
        kept[above] = kept[above - 1] = True
        if len(self) <= MOST_KEPT and len(rows):
            first, last = np.full(rows.max() + 1, len(kept)), np.zeros(rows.max() + 1, np.int64)
            np.minimum.at(first, rows, above)
            np.maximum.at(last, rows, above)
            spans = first < last
            opened = np.bincount(first[spans], minlength=len(kept)) - np.bincount(last[spans], minlength=len(kept))
            kept |= np.cumsum(opened) > 0
        self.keep(kept[1:-1])

    def renumber(self, new_row: Ints) -> None:
        """Rows keep their order, and -1 drops one."""
        self.keep(new_row[self.rows] >= 0)
        self._keys.real[1:-1] = new_row[self.rows]


def _keys(rows: Ints, offsets: Ints) -> NDArray[np.complex128]:
    # NumPy orders complex numbers by real and then imaginary part, which makes a key of two numbers.
    keys = np.empty(len(rows), dtype=np.complex128)
    keys.real, keys.imag = rows, offsets
    return keys
