"""One poll of a cluster that answers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints, pick
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, Cluster, Offsets
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.forecast.snapshot import Logs, Unknown, UnknownKind
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.text.units import plural
from kafka_headroom.watch import activity, departures, surveys, unknowns
from kafka_headroom.watch.ages import AgeFinder, Ages
from kafka_headroom.watch.assessment import assess
from kafka_headroom.watch.effort import Effort, requests_left
from kafka_headroom.watch.knowledge import Knowledge
from kafka_headroom.watch.lookups import Lookups
from kafka_headroom.watch.markers import step_over_markers
from kafka_headroom.watch.reading import Reading
from kafka_headroom.watch.rota import Chore


@dataclass(frozen=True)
class Polled:
    logs: Logs
    now: float
    stamp: float  # the same moment on the wall clock
    unknown: list[Unknown]
    earlier_configs: dict[str, TopicConfig]  # of the topics whose limits changed
    someone_woke: bool


class Poll:
    def __init__(
        self,
        cluster: Cluster,
        options: WatchOptions,
        known: Knowledge,
        topology: Topology,
        clock: Callable[[], float],
        progress: Callable[[str], None],
    ) -> None:
        self._cluster, self._options, self._known, self._topology = cluster, options, known, topology
        self._clock, self._progress = clock, progress
        self._requests_before = dict(cluster.requests_sent())
        self.chores = known.rota.next_poll(cluster.now())
        self._effort = Effort.of(topology, polls=known.rota.polls, one_shot=options.one_shot)
        self._unknown: list[Unknown] = []

    def run(self) -> Polled:
        """Log starts, then commits, then log ends.

        A start that was already past a commit read later proves a loss, and an end read after the commit keeps the
        lag from going negative.
        """
        cluster, known, topology = self._cluster, self._known, self._topology
        roster, partitions = known.roster, known.partitions
        self._progress(f"Reading {plural(topology.row_count, 'partition')}")
        starts = cluster.offsets(topology.all_rows, EARLIEST)
        groups = known.groups.list_readers(roster.groups_with_commits())
        commits = cluster.commits(groups)
        ends = cluster.offsets(topology.all_rows, LATEST)
        read_at = cluster.now()
        start, end, size = _answered(starts), _answered(ends), self._read_sizes()
        self._unknown += unknowns.of_faults(UnknownKind.PARTITION, np.maximum(starts.fault, ends.fault))
        self._unknown += unknowns.of_groups(commits.group_fault, known.groups.silent_brokers)

        partitions.follow(topology)
        offsets = roster.place(topology, groups, commits)
        earlier_configs = self._read_configs(start, offsets)
        limits, topic = known.configs.limits, topology.topic_of_row
        start_moved = partitions.observe(start, end, self._sizes_that_fit(size, start), limits, topic, read_at)
        lookups = Lookups(cluster, partitions)
        write_rate = self._survey(lookups, (start >= 0) & (end >= start), read_at)
        reading = Reading(roster, offsets, start, end, limits)
        ages = self._find_ages(reading, lookups, write_rate)

        now, stamp = cluster.now(), self._clock()
        assessment = assess(known, reading, ages, write_rate, now, stamp)
        missing, hidden = departures.absent_commits(reading, groups, commits.group_fault, known.configs.hidden)
        self._unknown += unknowns.of_commits(reading, ages, missing, hidden, assessment.unsized)
        departures.release(roster, missing, known.losses, partitions.logs, now, stamp)
        if start_moved.any() or Chore.CONFIGS in self.chores:
            known.losses.follow_log_starts(topology, partitions.logs, start_moved, self._options.topics)
        known.saw_every_group = not known.groups.silent_brokers and Fault.UNAVAILABLE not in commits.group_fault
        logs = Logs(
            topology=topology,
            configs=known.configs.of_topics,
            start=start,
            end=end,
            size_bytes=size,
            offsets_per_second=write_rate,
            oldest_timestamp=np.where(end > start, partitions.logs.oldest, np.nan),
            groups=groups,
            commits=commits,
            members=known.groups.member_counts,
        )
        return Polled(logs, now, stamp, self._unknown, earlier_configs, assessment.someone_woke)

    def _read_sizes(self) -> Ints:
        known = self._known
        refused = known.sizes is not None and bool(np.isin(known.sizes.fault, (Fault.DENIED, Fault.UNSUPPORTED)).all())
        outdated = known.sizes is None or len(known.sizes.fault) != self._topology.row_count
        if known.sizes is None or outdated or not refused or Chore.CONFIGS in self.chores:
            known.sizes = self._cluster.sizes()
        self._unknown += unknowns.of_faults(UnknownKind.SIZE, known.sizes.fault)
        return known.sizes.leader

    def _sizes_that_fit(self, size: Ints, start: Ints) -> Ints:
        """A size read after a deletion does not go with the start read before it. Later, history outweighs that."""
        limited = np.isfinite(self._known.configs.limits.bytes)[self._topology.topic_of_row]
        rows, size = np.flatnonzero(limited & (size >= 0)), size.copy()
        if len(rows) and self._effort.cold:
            size[rows[_answered(self._cluster.offsets(rows, EARLIEST)) != start[rows]]] = -1
        return size

    def _read_configs(self, start: Ints, offsets: Ints) -> dict[str, TopicConfig]:
        """On every poll for topics at risk, so that raising retention clears a page at once."""
        known, topology, roster = self._known, self._topology, self._known.roster
        logs, everything = known.partitions.logs, Chore.CONFIGS in self.chores
        overtaken = (offsets >= 0) & (
            pick(start, roster.row, -1) > np.maximum(roster.commits.covered, roster.commits.start)
        )
        losing = {topology.topics[topic] for topic in np.unique(topology.topic_of_row[roster.row[overtaken]]).tolist()}
        absent = np.flatnonzero(roster.runs.filled & (roster.topic_of_pair < 0))
        missing = {roster.keys[pair][1]: bool(roster.pairs.config_shown[pair]) for pair in absent.tolist()}
        wanted = topology.topics if everything else known.topics_at_risk | losing
        earlier = known.configs.refresh(topology, wanted, missing)
        shown = pick(known.configs.shown, roster.topic_of_pair, False)
        np.copyto(roster.pairs.config_shown, shown, where=roster.topic_of_pair >= 0)
        self._unknown += unknowns.of_faults(UnknownKind.CONFIG, known.configs.faults)
        if everything:
            logs.read_denied[:] = False
        if Chore.BROKER_CONFIGS in self.chores:
            known.configs.refresh_brokers()
        return earlier

    def _survey(self, lookups: Lookups, readable: Flags, now: float) -> Floats:
        """Returns each partition's write rate."""
        partitions, limits, topic = self._known.partitions, self._known.configs.limits, self._topology.topic_of_row
        if Chore.NEWEST_RECORDS in self.chores:
            surveys.survey_newest(lookups, partitions, readable, limits, topic, now)
        if Chore.OLDEST_RECORDS in self.chores:
            surveys.survey_oldest(lookups, partitions, readable, limits, topic, now)
        if Chore.STABLE_OFFSETS in self.chores:
            surveys.survey_stable(self._cluster, partitions, readable, now)
        needs_rate = np.isfinite(limits.bytes)[topic] | self._options.one_shot
        if len(unseen := np.flatnonzero(readable & needs_rate & (partitions.logs.end_before < 0))):
            lookups.seed_write_rates(unseen, now)
        return partitions.write_rate(limits.bytes[topic], now)

    def _find_ages(self, reading: Reading, lookups: Lookups, write_rate: Floats) -> Ages:
        """First members and markers, which decide what counts as unread."""
        cluster, known, runs = self._cluster, self._known, self._known.roster.runs
        standing = runs.any(reading.known & (reading.offset < reading.end)) & ~runs.any(reading.moved)
        known.groups.read_assignments(known.roster, standing | (Chore.MEMBERSHIPS in self.chores))
        step_over_markers(cluster, reading, known.partitions.logs, self._effort)
        counting = (reading.unread > 0) & ~activity.probably_markers(reading)
        requests = requests_left(self._requests_before, cluster.requests_sent(), len(self._topology.brokers))
        finder = AgeFinder(cluster, known.partitions, lookups, self._effort, cluster.now(), self._progress)
        return finder.find(reading, counting, write_rate, requests - 1)  # the one is Metadata


def _answered(reply: Offsets) -> Ints:
    return np.where(reply.fault == Fault.NONE, reply.offset, -1)
