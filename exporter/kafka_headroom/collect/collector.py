"""One poll's requests, in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats, Ints, as_floats, pick
from kafka_headroom.collect import unknowns
from kafka_headroom.collect.ages.finder import AgeFinder, FetchedRecords, FoundAges
from kafka_headroom.collect.ages.lookups import Lookups
from kafka_headroom.collect.budget import Budget, requests_left
from kafka_headroom.collect.commits import Placement, Positions
from kafka_headroom.collect.configs import Configs
from kafka_headroom.collect.expected import with_expected
from kafka_headroom.collect.groups import Groups
from kafka_headroom.collect.markers import MarkerSearch
from kafka_headroom.collect.partitions import Partitions
from kafka_headroom.collect.schedule import Schedule, Task
from kafka_headroom.collect.sizes import read_sizes, sizes_at_start
from kafka_headroom.collect.truncations import EarlierEnds, find_truncations
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, Cluster, Commits, Offsets, Sizes
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll.focus import Focus
from kafka_headroom.model.poll.index import CommitIndex
from kafka_headroom.model.poll.observation import (
    Ages,
    Basis,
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

    def part(self, cluster: Cluster, options: WatchOptions, topology: Topology) -> "Collector":
        """For some of the topics, over another connection."""
        part = Collector(cluster, options, self._wall_clock, self._progress)
        part._partitions = self._partitions.part(topology)
        return part

    def observe(self, topology: Topology, focus: Focus) -> Observation:
        cluster, partitions, configs = self._cluster, self._partitions, self._configs
        requests_before, tasks = dict(cluster.requests_sent()), self._schedule.begin_poll(cluster.now())
        budget = Budget.of(topology, polls=self._schedule.polls, options=self._options)
        partitions.follow(topology)
        replies = self._read_offsets(topology, focus, tasks)
        focus, placement, members = self._read_members(focus, topology, replies, all_of_them=Task.MEMBERSHIPS in tasks)
        replies, cut_lines, cut_rows = self._read_truncations(replies, placement, focus)
        commits = Positions.of(placement, focus, replies.starts, replies.ends, cut_lines, members)
        self._fetched.clear(commits.afresh)
        configs.refresh(topology, focus, commits, everything=Task.CONFIGS in tasks)
        if Task.BROKER_CONFIGS in tasks:
            configs.refresh_brokers()

        start, end, limits = replies.starts.answered, replies.ends.answered, configs.limits.take(topology.topic_of_row)
        # After the first polls, history outweighs one size that is wrong.
        size = sizes_at_start(cluster, replies.sizes.leader, start, np.isfinite(limits.bytes) & budget.cold)
        partitions.observe(start, end, replies.ends.epoch, cut_rows >= 0, size, limits, replies.read_at)
        ends, refused = partitions.ends.read_only(), partitions.fetches.refused
        lookups = Lookups(cluster, ends, partitions.timestamps)
        known = (start >= 0) & (end >= start)
        write_rate = partitions.survey(cluster, lookups, known, limits, tasks, budget, replies.read_at)

        # Markers come before ages, since they decide what counts as unread.
        topic_faults = self._read_missing_topics(commits)
        absent = commits.answered & (commits.offset < 0) & (topic_faults == Fault.NONE)
        absent &= (commits.row < 0) | (commits.end >= 0)
        markers = MarkerSearch(cluster, commits, focus.commits, partitions.fetches, budget).run()
        offsets = commits.observed(*markers, members, focus.pairs.one_short, absent)
        if len(rows := _losing_rows(commits, focus, partitions, limits.tiered)):
            lookups.at_times(rows, np.zeros(len(rows)))
        # Metadata was sent before the count began.
        requests = requests_left(requests_before, cluster.requests_sent(), len(topology.brokers)) - 1
        finder = AgeFinder(
            cluster, lookups, ends, refused, self._fetched, configs.limits, budget, cluster.now(), self._progress
        )
        found = finder.find(commits, offsets, focus.pairs, write_rate, requests)

        now = cluster.now()
        ages = found.at(now, offsets.known, configs.limits.age_window[commits.topic_of_pair])
        unknown = [
            *unknowns.of_faults(UnknownKind.SIZE, replies.sizes.fault),
            *unknowns.of_faults(UnknownKind.PARTITION, np.maximum(replies.starts.fault, replies.ends.fault)),
            *self._groups.unknown,
            *unknowns.of_faults(UnknownKind.CONFIG, configs.faults),
            *unknowns.of_commits(commits, topic_faults, absent, ages, now),
        ]
        logs = self._logs(replies, write_rate, cut_rows, commits)
        return self._observation(None, now, logs, size, commits, offsets, members, ages, unknown, tasks)

    def missing(self, focus: Focus, error: str) -> Observation:
        """For a cluster that did not answer: everything in the focus, with nothing known of it."""
        topology, now = self._partitions.topology, self._cluster.now()
        nothing = Offsets.unavailable(topology.row_count)
        unread = nothing.offset
        replies = _Replies(
            nothing, [], Commits.none(), nothing, now, Sizes(unread, unread, unread, unread, nothing.fault)
        )
        focus, placement = self._place(focus, topology, replies)
        members = self._groups.members(focus.index.pairs, focus.pairs.assigned, {})
        commits = Positions.of(placement, focus, nothing, nothing, np.full(len(focus.index), -1), members)
        last = focus.commits
        offsets = commits.observed(last.past_markers, last.batch, members, focus.pairs.one_short, absent=commits.known)
        ages = FoundAges.blank(offsets.known).at(now, offsets.known, np.full(len(focus.index.pairs), np.nan))
        unknown = unknowns.of_silent_cluster(len(focus.index.groups_with_commits), topology.row_count)
        logs = self._logs(replies, as_floats(unread), unread, commits)
        return self._observation(error, now, logs, unread, commits, offsets, members, ages, unknown, set())

    def _read_offsets(self, topology: Topology, focus: Focus, tasks: set[Task]) -> _Replies:
        """Log starts, then commits, then log ends.

        A start that was already past a commit read later proves a loss, and an end read after the commit keeps the
        lag from going negative.
        """
        cluster = self._cluster
        self._progress(f"Reading {plural(topology.row_count, 'partition')}")
        starts = cluster.offsets(topology.all_rows, EARLIEST)
        groups, commits = self._groups.read_commits(focus.index, topology)
        ends = cluster.offsets(topology.all_rows, LATEST)
        read_at = cluster.now()
        self._sizes = read_sizes(cluster, self._sizes, topology.row_count, retry=Task.CONFIGS in tasks)
        return _Replies(starts, groups, commits, ends, read_at, self._sizes)

    def _read_members(
        self, focus: Focus, topology: Topology, replies: _Replies, *, all_of_them: bool
    ) -> tuple[Focus, Placement, Members]:
        """Describes a group when a pair of it has lag and stands still. The focus gains the partitions it holds."""
        focus, placement = self._place(focus, topology, replies)
        by_pair, commit = focus.index.by_pair, placement.by_line(replies.commits.offset)
        lagging = by_pair.any((commit >= 0) & (commit < pick(replies.ends.answered, placement.row, -1)))
        moved = by_pair.any((commit >= 0) & (focus.commits.offset >= 0) & (commit != focus.commits.offset))
        described = self._groups.describe(focus.index, focus.pairs.assigned, lagging & ~moved, all_of_them=all_of_them)
        index = with_expected(focus, topology, placement.topic, described, self._options)
        if index is not focus.index:
            focus, placement = self._place(focus.under(index), topology, replies)
        return focus, placement, self._groups.members(focus.index.pairs, focus.pairs.assigned, described)

    def _place(self, focus: Focus, topology: Topology, replies: _Replies) -> tuple[Focus, Placement]:
        """The focus with a line for every commit of the reply."""
        last, groups, reply = self._placement, replies.groups, replies.commits
        if last and last.fits(focus.index, topology, groups, reply):
            self._placement = replace(last, reply=reply)
        else:
            self._placement = Placement.of(focus.index, topology, groups, reply, self._options)
        index = self._placement.index
        if last is None or index is not last.index:
            self._fetched.rearrange(index.lines_in(last.index if last else CommitIndex.empty())[1])
        return focus.under(index), self._placement

    def _read_truncations(self, replies: _Replies, placement: Placement, focus: Focus) -> tuple[_Replies, Ints, Ints]:
        """Where the log of each line, and of each row, was cut. A line learns of it once its group is answered for."""
        last, logs = focus.commits, self._partitions.ends
        of_lines = EarlierEnds(np.where(placement.answered, placement.row, -1), last.end, last.end_epoch)
        of_rows = EarlierEnds(placement.topology.all_rows, logs.end, logs.epoch)
        ends, (cut_lines, cut_rows) = find_truncations(self._cluster, replies.ends, of_lines, of_rows)
        # After a restart only the lines remember.
        unnoticed = np.flatnonzero((cut_lines >= 0) & (pick(logs.end, placement.row, -1) < 0))
        cut_rows[placement.row[unnoticed]] = cut_lines[unnoticed]
        return replace(replies, ends=ends), cut_lines, cut_rows

    def _read_missing_topics(self, commits: Positions) -> Codes:
        """For each line, the Fault that keeps its topic from being listed. Fault.NONE also if it was deleted."""
        index = commits.index
        missing = np.flatnonzero(index.by_pair.filled & (commits.topic_of_pair < 0))
        of_pairs, topics = (
            np.zeros(len(index.pairs), np.int8),
            [index.pairs.names[pair][1] for pair in missing.tolist()],
        )
        if topics:
            faults = self._cluster.missing_topics(sorted(set(topics)))
            of_pairs[missing] = [faults[topic] for topic in topics]
        return of_pairs[index.pair]

    def _logs(self, replies: _Replies, rate: Floats, truncated_to: Ints, commits: Positions) -> Logs:
        start, end, index = replies.starts.answered, replies.ends.answered, commits.index
        uncommitted = index.by_pair.filled & ~index.by_pair.any(commits.basis == Basis.COMMIT)
        return Logs(
            topology=self._partitions.topology,
            configs=self._configs.of_topics,
            start=start,
            end=end,
            size_bytes=replies.sizes.leader,
            offsets_per_second=rate,
            oldest_timestamp=np.where(end > start, self._partitions.timestamps.logs.oldest, np.nan),
            groups=replies.groups,
            commits=replies.commits,
            truncated_to=truncated_to,
            without_commits=[index.pairs.names[pair][:2] for pair in np.flatnonzero(uncommitted).tolist()],
            members=self._groups.member_counts,
        )

    def _observation(
        self,
        error: str | None,
        now: float,
        logs: Logs,
        size: Ints,
        commits: Positions,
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
            commits=offsets,
            members=members,
            described=self._groups.described if error is None else {},
            ages=ages,
            edges=self._partitions.edge_times(),
            unknown=unknown,
            all_configs_read=Task.CONFIGS in tasks,
            checkpoint=Task.CHECKPOINT in tasks,
        )


def _losing_rows(commits: Positions, focus: Focus, partitions: Partitions, tiered: Flags) -> Ints:
    """Those whose start has passed a commit that then moved on. Their first record dates what went before it."""
    passed = commits.moved & (focus.commits.covered < commits.start) & (commits.start < commits.end)
    rows = np.unique(commits.row[passed])
    unseen: Ints = rows[(partitions.timestamps.logs.oldest_start[rows] != partitions.ends.start[rows]) & ~tiered[rows]]
    return unseen
