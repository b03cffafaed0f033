"""What lookups have shown of the timestamps in each log, for as long as it stays true."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import Table, column
from kafka_headroom.collect.ages.bounds import TimestampBounds
from kafka_headroom.model.poll.observation import LimitColumns


@dataclass
class LogTimes(Table):
    oldest: Floats = column(np.nan)
    oldest_start: Ints = column(-1, np.int64)  # the log's start when that was asked
    newest: Floats = column(np.nan)
    newest_end: Ints = column(-1, np.int64)
    cleaned_at: Floats = column(np.nan)  # when the cleaner was last seen to, or may have, run
    hole_from: Floats = column(np.nan)  # times in this range got no answer, although later records match them
    hole_to: Floats = column(np.nan)
    had_hole: Flags = column(False, np.bool_)


class Timestamps:
    def __init__(self) -> None:
        self.logs, self.bounds = LogTimes.blank(0), TimestampBounds()

    def follow_starts(self, moved: Flags, start: Ints) -> None:
        if moved.any():
            self.forget_holes(moved)
            self.bounds.keep(self.bounds.offsets >= start[self.bounds.rows])

    def note_cleaning(self, rows: Flags, limits: LimitColumns, now: float) -> None:
        """The cleaner may have removed the very record that proved another one safe from time retention."""
        self.logs.cleaned_at[rows & limits.compacts] = now
        self.forget(rows & limits.compacts & limits.deletes)

    def forget(self, rows: Flags) -> None:
        if rows.any():
            self.bounds.keep(~rows[self.bounds.rows])
            self.logs.newest_end[rows] = -1

    def forget_holes(self, rows: Flags) -> None:
        self.logs.hole_from[rows] = self.logs.hole_to[rows] = np.nan
