"""One poll's requests, in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints, as_floats
from kafka_headroom.collect import unknowns
from kafka_headroom.collect.ages.finder import AgeFinder, FetchedRecords, FoundAges
from kafka_headroom.collect.ages.lookups import Lookups
from kafka_headroom.collect.budget import Budget, requests_left
from kafka_headroom.collect.commits import Placement, Positions
from kafka_headroom.collect.configs import Configs
from kafka_headroom.collect.groups import Groups
from kafka_headroom.collect.markers import step_over_markers
from kafka_headroom.collect.partitions import Partitions
from kafka_headroom.collect.schedule import Schedule, Task
from kafka_headroom.collect.sizes import read_sizes, sizes_at_start
from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, Cluster, Commits, Offsets, Sizes
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll.focus import Focus
from kafka_headroom.model.poll.index import CommitIndex
from kafka_headroom.model.poll.observation import (
    Ages,
    CommitOffsets,
    Logs,
    Members,
    Observation,
    RecordSizes,
    Unknown,
    UnknownKind,
)
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.text.units import plural


@dataclass(frozen=True)
class _Replies:
    """To the requests that every poll sends."""

    starts: Offsets
    groups: list[str]
    commits: Commits
    ends: Offsets
    read_at: float
    sizes: Sizes


class Collector:
    """For one cluster id, and one thread at a time. `wall_clock` gives the times that people read."""

    def __init__(
        self, cluster: Cluster, options: WatchOptions, wall_clock: Callable[[], float], progress: Callable[[str], None]
    ) -> None:
        self._cluster, self._options, self._wall_clock, self._progress = cluster, options, wall_clock, progress
        self._schedule, self._partitions = Schedule(), Partitions()
        self._configs, self._groups = Configs(cluster, options.assume), Groups(cluster, options)
        self._sizes: Sizes | None = None
        self._placement: Placement | None = None
        self._fetched = FetchedRecords.blank(0)

    def observe(self, topology: Topology, focus: Focus) -> Observation:
        cluster, partitions, configs = self._cluster, self._partitions, self._configs
        requests_before, tasks = dict(cluster.requests_sent()), self._schedule.begin_poll(cluster.now())
        budget = Budget.of(topology, polls=self._schedule.polls, one_shot=self._options.one_shot)
        replies = self._read_offsets(topology, focus, tasks)
        start, end = replies.starts.answered, replies.ends.answered
        focus, commits = self._place(focus, topology, replies.groups, replies.commits, start, end)
        config_shown = configs.refresh(topology, focus, commits, everything=Task.CONFIGS in tasks)
        if Task.BROKER_CONFIGS in tasks:
            configs.refresh_brokers()

        limits = configs.limits.take(topology.topic_of_row)
        # After the first polls, history outweighs one size that is wrong.
        size = sizes_at_start(cluster, replies.sizes.leader, start, np.isfinite(limits.bytes) & budget.cold)
        partitions.follow(topology)
        partitions.observe(start, end, size, limits, replies.read_at)
        ends, refused = partitions.ends.read_only(), partitions.refusals.fetch
        lookups = Lookups(cluster, ends, partitions.timestamps)
        known = (start >= 0) & (end >= start)
        write_rate = partitions.survey(cluster, lookups, known, limits, tasks, budget, replies.read_at)

        # Members and markers come before ages, since they decide what counts as unread.
        members = self._groups.read_members(focus, commits, all_of_them=Task.MEMBERSHIPS in tasks)
        absent, hidden = unknowns.absent_commits(commits, replies.groups, replies.commits.group_fault, configs.hidden)
        markers = step_over_markers(cluster, commits, focus.commits, refused, budget)
        offsets = commits.observed(*markers, members, absent)
        requests = requests_left(requests_before, cluster.requests_sent(), len(topology.brokers))
        finder = AgeFinder(
            cluster, lookups, ends, refused, self._fetched, configs.limits, budget, cluster.now(), self._progress
        )
        found = finder.find(
            commits, offsets, focus.pairs, write_rate, requests - 1
        )  # Metadata was sent before the count began

        now = cluster.now()
        ages = found.at(now, offsets.known, configs.limits.age_window[commits.topic_of_pair])
        unknown = [
            *unknowns.of_faults(UnknownKind.SIZE, replies.sizes.fault),
            *unknowns.of_faults(UnknownKind.PARTITION, np.maximum(replies.starts.fault, replies.ends.fault)),
            *unknowns.of_groups(replies.commits.group_fault, self._groups.silent_brokers),
            *unknowns.of_faults(UnknownKind.CONFIG, configs.faults),
            *unknowns.of_commits(commits, absent, hidden, offsets.known & np.isnan(ages.likely)),
        ]
        logs = self._logs(start, end, replies.sizes.leader, write_rate, replies.groups, replies.commits)
        return self._observation(None, now, logs, size, commits, config_shown, offsets, members, ages, unknown, tasks)

    def missing(self, focus: Focus, error: str) -> Observation:
        """For a cluster that did not answer: everything in the focus, with nothing known of it."""
        topology, now = self._partitions.topology, self._cluster.now()
        unread, no_commits = np.full(topology.row_count, -1, np.int64), Commits.none()
        focus, commits = self._place(focus, topology, [], no_commits, unread, unread)
        members = self._groups.members(focus.index.pairs, focus.pairs.assigned)
        offsets = commits.observed(focus.commits.past_markers, focus.commits.batch, members, absent=commits.known)
        ages = FoundAges.blank(offsets.known).at(now, offsets.known, np.full(len(focus.index.pairs), np.nan))
        unknown = unknowns.of_silent_cluster(len(focus.index.groups_with_commits), topology.row_count)
        logs = self._logs(unread, unread, unread, as_floats(unread), [], no_commits)
        return self._observation(
            error, now, logs, unread, commits, focus.pairs.config_shown, offsets, members, ages, unknown, set()
        )

    def _read_offsets(self, topology: Topology, focus: Focus, tasks: set[Task]) -> _Replies:
        """Log starts, then commits, then log ends.

        A start that was already past a commit read later proves a loss, and an end read after the commit keeps the
        lag from going negative.
        """
        cluster = self._cluster
        self._progress(f"Reading {plural(topology.row_count, 'partition')}")
        starts = cluster.offsets(topology.all_rows, EARLIEST)
        groups, commits = self._groups.read_commits(focus.index)
        ends = cluster.offsets(topology.all_rows, LATEST)
        read_at = cluster.now()
        self._sizes = read_sizes(cluster, self._sizes, topology.row_count, retry=Task.CONFIGS in tasks)
        return _Replies(starts, groups, commits, ends, read_at, self._sizes)

    def _place(
        self, focus: Focus, topology: Topology, groups: Sequence[str], reply: Commits, start: Ints, end: Ints
    ) -> tuple[Focus, Positions]:
        """The focus with a line for every commit of the reply, and those commits."""
        last = self._placement
        if last is None or not last.fits(focus.index, topology, groups, reply):
            placement = self._placement = Placement.of(focus.index, topology, groups, reply, self._options)
            if last is None or placement.index is not last.index:
                self._fetched.rearrange(placement.index.lines_in(last.index if last else CommitIndex.empty())[1])
            focus = focus.under(placement.index)
        else:
            placement = last
        commits = Positions.of(placement, reply.offset, start, end, focus.commits)
        self._fetched.clear(commits.truncated)
        return focus, commits

    def _logs(self, start: Ints, end: Ints, size: Ints, rate: Floats, groups: Sequence[str], commits: Commits) -> Logs:
        partitions = self._partitions
        oldest = np.where(end > start, partitions.timestamps.logs.oldest, np.nan)
        members = self._groups.member_counts
        return Logs(
            partitions.topology, self._configs.of_topics, start, end, size, rate, oldest, groups, commits, members
        )

    def _observation(
        self,
        error: str | None,
        now: float,
        logs: Logs,
        size: Ints,
        commits: Positions,
        config_shown: Flags,
        offsets: CommitOffsets,
        members: Members,
        ages: Ages,
        unknown: Sequence[Unknown],
        tasks: set[Task],
    ) -> Observation:
        configs, writes = self._configs, self._partitions.writes
        sizes = RecordSizes(size, writes.bytes_per_offset.copy(), writes.latest_bytes_per_offset())
        return Observation(
            error=error,
            now=now,
            time=self._wall_clock(),
            logs=logs,
            survey=self._partitions.last_survey(sizes.average, self._sizes, configs),
            sizes=sizes,
            limits=configs.limits,
            commit_retention=configs.commit_retention(),
            topic_of_pair=commits.topic_of_pair,
            config_shown=config_shown,
            commits=offsets,
            members=members,
            ages=ages,
            unknown=unknown,
            all_configs_read=Task.CONFIGS in tasks,
            checkpoint=Task.CHECKPOINT in tasks,
        )
