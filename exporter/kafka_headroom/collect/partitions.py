"""What the collector remembers of each partition."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import Table
from kafka_headroom.collect.ages.lookups import Lookups
from kafka_headroom.collect.ages.timestamps import Timestamps
from kafka_headroom.collect.budget import Budget
from kafka_headroom.collect.configs import Configs
from kafka_headroom.collect.log_ends import LogEnds
from kafka_headroom.collect.markers import Fetches
from kafka_headroom.collect.schedule import Task
from kafka_headroom.collect.surveys import Surveyed
from kafka_headroom.collect.write_rates import Writes
from kafka_headroom.model.cluster.protocol import Cluster, Sizes
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll.observation import EdgeTimes, LimitColumns, Survey


class Partitions:
    """Each table has one line for each row of `topology`."""

    def __init__(self) -> None:
        self.topology = Topology.empty()
        self.ends, self.writes, self.surveyed = LogEnds.blank(0), Writes.blank(0), Surveyed.blank(0)
        self.fetches, self.timestamps = Fetches.blank(0), Timestamps()

    def follow(self, topology: Topology) -> None:
        """Keep what is known of every partition whose topic still has the same id."""
        if not topology.has_rows_of(self.topology):
            source = topology.rows_in(self.topology)
            for table in self._tables():
                table.rearrange(source)
            self.timestamps.bounds.renumber(self.topology.rows_in(topology))
        self.topology = topology

    def part(self, topology: Topology) -> "Partitions":
        """For some of the topics. It takes over how fast they are written, which cannot be looked up."""
        part = Partitions()
        part.follow(topology)
        part.writes = self.writes.rearranged(topology.rows_in(self.topology))
        return part

    def observe(
        self, start: Ints, end: Ints, epoch: Ints, cut: Flags, size: Ints, limits: LimitColumns, now: float
    ) -> None:
        """`limits` is by row. `cut` logs have lost their tail. `size` is -1 unless it goes with this start."""
        ends, known = self.ends, (start >= 0) & (end >= start)
        truncated = cut | (known & (start < ends.start))
        for table in self._tables():
            table.clear(truncated)
        self.timestamps.forget(truncated)
        self.timestamps.note_cleaning((size >= 0) & (size < ends.size), limits, now)
        start_moved = known & (start > ends.start)
        self.writes.note_sizes(ends, start, end, size, limits.tiered)
        ends.update(start, end, epoch, size, now)
        self.writes.note_ends(ends, known, now)
        self.timestamps.follow_starts(start_moved, ends.start)

    def survey(
        self,
        cluster: Cluster,
        lookups: Lookups,
        known: Flags,
        limits: LimitColumns,
        tasks: set[Task],
        budget: Budget,
        now: float,
    ) -> Floats:
        """The lookups that are due on the logs that are `known`. Returns each log's write rate."""
        ends, surveyed, writes = self.ends.read_only(), self.surveyed, self.writes
        if Task.CONFIGS in tasks:
            self.fetches.refused[:] = False
        surveyed.note_starts(ends, all_configs_read=Task.CONFIGS in tasks)
        if Task.NEWEST_RECORDS in tasks:
            surveyed.ask_newest(lookups, ends, known, limits, now)
        if Task.OLDEST_RECORDS in tasks:
            surveyed.ask_oldest(lookups, ends, known, limits, now)
        if Task.STABLE_OFFSETS in tasks:
            surveyed.ask_stable(cluster, ends, known, now)
        needs_rate = (np.isfinite(limits.bytes) & ~limits.tiered) | budget.unlimited
        if len(unseen := np.flatnonzero(known & needs_rate & (ends.end_before < 0))):
            writes.look_back(unseen, ends, lookups, now)
        writes.note_floods(ends, limits.bytes, now)
        return writes.rate(ends, now)

    def edge_times(self) -> EdgeTimes:
        ends, times = self.ends, self.timestamps.logs
        first = np.where((times.oldest_start == ends.start) & (ends.end > ends.start), times.oldest, np.nan)
        exact = (times.newest_end == ends.end) & ~np.isnan(times.newest)
        below_end = np.where(exact, times.newest, ends.grew_at)
        surveyed = np.where(times.newest_end >= ends.start, times.newest, np.nan)
        return EdgeTimes(first, np.fmin(np.fmin(first, surveyed), below_end), below_end)

    def last_survey(self, bytes_per_offset: Floats, sizes: Sizes | None, configs: Configs) -> Survey:
        """A copy, since the audit reads it while later polls run."""
        times, surveyed = self.timestamps.logs, self.surveyed
        return Survey(
            oldest=times.oldest.copy(),
            newest=times.newest.copy(),
            advancing=surveyed.advancing.copy(),
            expired_early=surveyed.expired_early.copy(),
            stable=surveyed.stable.copy(),
            stable_since=surveyed.stable_since.copy(),
            last_end=self.ends.end.copy(),
            bytes_per_offset=bytes_per_offset,
            replica_sizes=sizes,
            broker_configs=configs.brokers,
            commit_retention=configs.commit_retention(),
            config_shown=configs.shown,
            config_reads=configs.full_reads,
            start_at_configs=surveyed.start_at_earlier_configs.copy(),
        )

    def _tables(self) -> tuple[Table, ...]:
        return self.ends, self.writes, self.surveyed, self.fetches, self.timestamps.logs
