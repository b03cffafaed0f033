"""Timestamp lookups, and what may be concluded from their replies."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.forecast.age_search import MILLISECOND
from kafka_headroom.forecast.periods import WRITE_RATE_SPAN
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import MAX_TIMESTAMP, Cluster, Offsets
from kafka_headroom.watch.partitions import Partitions


class Lookups:
    """Lives for one poll."""

    def __init__(self, cluster: Cluster, partitions: Partitions) -> None:
        self._cluster, self._logs, self._facts = cluster, partitions.logs, partitions.facts
        self.failed: Flags = np.zeros(len(self._logs.end), np.bool_)
        self.doubted: Flags = np.zeros(len(self._logs.end), np.bool_)  # got a -1 that only the newest time can explain

    def at_times(self, rows: Ints, times: Floats) -> Offsets:
        """A doubted row is asked for its newest timestamp instead."""
        times_ms = np.where(self.doubted[rows], MAX_TIMESTAMP, np.maximum(np.round(times * 1000), 0)).astype(np.int64)
        return self._ask(rows, times_ms)

    def newest(self, rows: Ints) -> None:
        self._ask(rows, np.full(len(rows), MAX_TIMESTAMP, np.int64))

    def seed_write_rates(self, rows: Ints, now: float) -> None:
        """One lookup stands in for the quarter of an hour that nobody watched."""
        logs, since = self._logs, now - WRITE_RATE_SPAN
        idle = (logs.end[rows] == logs.start[rows]) | ((logs.newest < since) & (logs.newest_end == logs.end))[rows]
        logs.sample_time[rows[idle], 1], logs.sample_end[rows[idle], 1] = since, logs.end[rows[idle]]
        rows = rows[~idle & ~self.doubted[rows]]
        reply = self.at_times(rows, np.full(len(rows), since))
        found = (reply.fault == Fault.NONE) & (reply.offset >= logs.start[rows])
        rows, offset, written = rows[found], reply.offset[found], reply.timestamp_ms[found] / 1000
        whole_log = (offset == logs.start[rows]) | (written == logs.oldest[rows])
        logs.sample_time[rows, 1] = np.where(whole_log, np.minimum(written, now - 1), since)
        logs.sample_end[rows, 1] = np.minimum(offset, logs.end[rows])

    def _ask(self, rows: Ints, times_ms: Ints) -> Offsets:
        if not len(rows):
            return Offsets(rows, rows, np.zeros(0, np.int8))
        logs, reply = self._logs, self._cluster.offsets(rows, times_ms)
        answered, for_newest = reply.fault == Fault.NONE, times_ms == MAX_TIMESTAMP
        found = answered & (reply.offset >= 0) & (reply.timestamp_ms >= 0)
        times, asked = reply.timestamp_ms / 1000, times_ms / 1000
        # A service may lack MAX_TIMESTAMP and still answer for other times.
        newest_known = for_newest & (answered | (reply.fault == Fault.UNSUPPORTED))
        self.failed[rows[~answered & ~newest_known]] = True

        # After DeleteRecords the newest record may lie below the start, where it protects nothing.
        fact = found & (reply.offset >= logs.start[rows])
        asked = np.where(for_newest, times + MILLISECOND, asked)
        self._facts.add(rows[fact], reply.offset[fact], times[fact], asked[fact])
        logs.newest[rows[newest_known]] = np.where(found, times, np.nan)[newest_known]
        logs.newest_end[rows[newest_known]] = logs.end[rows[newest_known]]
        self.doubted[rows[for_newest]] = False
        for_oldest = answered & (times_ms == 0)
        logs.oldest[rows[for_oldest]] = np.where(fact, times, np.nan)[for_oldest]
        logs.oldest_start[rows[for_oldest]] = logs.start[rows[for_oldest]]

        unmatched = answered & ~for_newest & ~fact
        self._note_unmatched(rows[unmatched], asked[unmatched])
        return reply

    def _note_unmatched(self, rows: Ints, asked: Floats) -> None:
        """-1 means "nothing that new" only past the newest timestamp. Below it, it is a hollow segment's doing."""
        logs = self._logs
        newest_is_current = logs.newest_end[rows] == logs.end[rows]
        hole = (asked <= logs.newest[rows]) | (asked == 0) | (newest_is_current & np.isnan(logs.newest[rows]))
        self.doubted[rows[~hole & ~newest_is_current]] = True
        rows, asked = rows[hole], asked[hole]
        logs.hole_from[rows] = np.fmin(logs.hole_from[rows], asked)
        logs.hole_to[rows] = np.fmax(logs.hole_to[rows], asked)
        logs.had_hole[rows] = True
