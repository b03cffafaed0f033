"""Timestamp lookups, and what may be concluded from their replies."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.collect.ages.brackets import MILLISECOND
from kafka_headroom.collect.ages.timestamps import Timestamps
from kafka_headroom.collect.log_ends import LogEnds
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import MAX_TIMESTAMP, Cluster, Offsets
from kafka_headroom.model.poll.observation import LimitColumns


class Lookups:
    """Lives for one poll. What it learns goes into `timestamps`."""

    def __init__(self, cluster: Cluster, ends: LogEnds, timestamps: Timestamps) -> None:
        self._cluster, self._ends, self._timestamps = cluster, ends, timestamps
        self.times, self.bounds = timestamps.logs.read_only(), timestamps.bounds
        self.failed: Flags = np.zeros(len(ends.end), np.bool_)
        self.doubted: Flags = np.zeros(len(ends.end), np.bool_)  # got a -1 that only the newest time can explain

    def at_times(self, rows: Ints, times: Floats) -> Offsets:
        """A doubted row is asked for its newest timestamp instead."""
        times_ms = np.where(self.doubted[rows], MAX_TIMESTAMP, np.maximum(np.round(times * 1000), 0)).astype(np.int64)
        return self._ask(rows, times_ms)

    def newest(self, rows: Ints, known: Flags) -> None:
        """`known` has all the logs that were read in this poll."""
        self._timestamps.logs.newest[known & (self._ends.end == self._ends.start)] = np.nan
        self._ask(rows, np.full(len(rows), MAX_TIMESTAMP, np.int64))

    def oldest(self, rows: Ints, known: Flags, limits: LimitColumns, now: float) -> None:
        """Also forgets what may have stopped being true without a sign, in all the logs that are `known`."""
        self._timestamps.logs.oldest[known & (self._ends.end == self._ends.start)] = np.nan
        self._timestamps.forget_holes(known)
        # Without sizes nothing shows that the cleaner has run.
        self._timestamps.note_cleaning(known & (self._ends.size < 0), limits, now)
        self.at_times(rows, np.zeros(len(rows)))

    def _ask(self, rows: Ints, times_ms: Ints) -> Offsets:
        if not len(rows):
            return Offsets.unavailable(0)
        ends, logs, reply = self._ends, self._timestamps.logs, self._cluster.offsets(rows, times_ms)
        answered, for_newest = reply.fault == Fault.NONE, times_ms == MAX_TIMESTAMP
        found = answered & (reply.offset >= 0) & (reply.timestamp_ms >= 0)
        times, asked = reply.timestamp_ms / 1000, times_ms / 1000
        # A service may lack MAX_TIMESTAMP and still answer for other times.
        newest_known = for_newest & (answered | (reply.fault == Fault.UNSUPPORTED))
        self.failed[rows[~answered & ~newest_known]] = True

        # After DeleteRecords the newest record may lie below the start, where it protects nothing.
        in_log = found & (reply.offset >= ends.start[rows])
        asked = np.where(for_newest, times + MILLISECOND, asked)
        self.bounds.add(rows[in_log], reply.offset[in_log], times[in_log], asked[in_log])
        logs.newest[rows[newest_known]] = np.where(found, times, np.nan)[newest_known]
        logs.newest_end[rows[newest_known]] = ends.end[rows[newest_known]]
        self.doubted[rows[for_newest]] = False
        for_oldest = answered & (times_ms == 0)
        logs.oldest[rows[for_oldest]] = np.where(in_log, times, np.nan)[for_oldest]
        logs.oldest_start[rows[for_oldest]] = ends.start[rows[for_oldest]]

        unmatched = answered & ~for_newest & ~in_log
        self._note_unmatched(rows[unmatched], asked[unmatched])
        return reply

    def _note_unmatched(self, rows: Ints, asked: Floats) -> None:
        """-1 means "nothing that new" only past the newest timestamp. Below it, it is a hollow segment's doing."""
        ends, logs = self._ends, self._timestamps.logs
        newest_is_current = logs.newest_end[rows] == ends.end[rows]
        hole = (asked <= logs.newest[rows]) | (asked == 0) | (newest_is_current & np.isnan(logs.newest[rows]))
        self.doubted[rows[~hole & ~newest_is_current]] = True
        rows, asked = rows[hole], asked[hole]
        np.fmin.at(logs.hole_from, rows, asked)
        np.fmax.at(logs.hole_to, rows, asked)
        logs.had_hole[rows] = True
