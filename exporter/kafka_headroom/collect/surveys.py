"""Lookups on every partition that are made only now and then, for the topic metrics and the audit."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import Table, column
from kafka_headroom.collect.ages.lookups import Lookups
from kafka_headroom.collect.log_ends import LogEnds
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import LATEST, Cluster
from kafka_headroom.model.poll.observation import LimitColumns

MOST_LOOKUPS = 50_000
MOST_REMOTE_LOOKUPS = 20  # the oldest record of a tiered topic takes a read from remote storage


@dataclass
class Surveyed(Table):
    oldest_asked_at: Floats = column(0)
    newest_asked_at: Floats = column(0)
    end: Ints = column(-1, np.int64)  # at the last survey of newest records
    at: Floats = column(np.nan)
    advancing: Floats = column(np.nan)
    expired_early: Flags = column(False, np.bool_)
    stable: Ints = column(-1, np.int64)
    stable_since: Floats = column(np.nan)
    start_at_configs: Ints = column(-1, np.int64)  # the log's start when all configs were last read
    start_at_earlier_configs: Ints = column(-1, np.int64)  # the same before this poll

    def note_starts(self, ends: LogEnds, *, all_configs_read: bool) -> None:
        self.start_at_earlier_configs[:] = self.start_at_configs
        if all_configs_read:
            self.start_at_configs[:] = ends.start

    def ask_oldest(self, lookups: Lookups, ends: LogEnds, known: Flags, limits: LimitColumns, now: float) -> None:
        times = lookups.times
        outdated = (times.oldest_start != ends.start) | np.isnan(times.oldest) | limits.compacts
        wanted = known & (ends.end > ends.start) & outdated
        local = _longest_waiting(wanted & ~limits.tiered, self.oldest_asked_at, MOST_LOOKUPS, now)
        remote = _longest_waiting(wanted & limits.tiered, self.oldest_asked_at, MOST_REMOTE_LOOKUPS, now)
        lookups.oldest(np.union1d(local, remote), known, limits, now)

    def ask_newest(self, lookups: Lookups, ends: LogEnds, known: Flags, limits: LimitColumns, now: float) -> None:
        times = lookups.times
        # A record from the future may have been removed.
        wanted = known & (ends.end > ends.start) & ((times.newest_end != ends.end) | (times.newest > now))
        lookups.newest(_longest_waiting(wanted, self.newest_asked_at, MOST_LOOKUPS, now), known)

        again = known & (self.end >= 0)
        self.advancing[again] = (ends.end > self.end)[again]
        # Back-dated records may be gone before any poll can ask for their timestamps.
        only_time_deletes = np.isfinite(limits.seconds) & np.isinf(limits.bytes) & ~limits.repartition
        came_and_went = (ends.start > self.end) & (ends.start == ends.end)
        self.expired_early[:] = again & only_time_deletes & came_and_went & (now - self.at < limits.seconds)
        self.end[known], self.at[known] = ends.end[known], now

    def ask_stable(self, cluster: Cluster, ends: LogEnds, known: Flags, now: float) -> None:
        rows = np.flatnonzero(known)
        reply = cluster.offsets(rows, LATEST, stable=True)
        answered = reply.fault == Fault.NONE
        rows, stable = rows[answered], reply.offset[answered]
        # Retention drags the stable offset along with the start, without ending the transaction.
        same_transaction = (stable == self.stable[rows]) | (stable == ends.start[rows])
        since = np.where(same_transaction, np.fmin(self.stable_since[rows], now), now)
        self.stable_since[rows] = np.where(stable < ends.end[rows], since, np.nan)
        self.stable[rows] = stable


def _longest_waiting(wanted: Flags, asked_at: Floats, limit: int, now: float) -> Ints:
    rows = np.flatnonzero(wanted)
    rows = np.sort(rows[np.argsort(asked_at[rows], kind="stable")[:limit]])
    asked_at[rows] = now
    return rows
