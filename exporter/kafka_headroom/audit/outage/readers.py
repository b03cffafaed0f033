"""Where each topic's readers stand, and how long each could be down from there."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats, pick
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.model.forecast.consumer import Cause, Doubt, Risk, State
from kafka_headroom.model.forecast.snapshot import Pairs
from kafka_headroom.model.poll.observation import Logs


class Readers:
    """Arrays have one entry for each pair on a topic of the topology, sorted by topic."""

    def __init__(self, pairs: Pairs, logs: Logs, bytes_per_offset: Floats, byte_rates: Floats) -> None:
        topology, commits, self.pairs = logs.topology, logs.commits, pairs
        names = [pairs.names[pair] for pair in pairs.riskiest_first.tolist()]
        number = {group: index for index, group in enumerate(logs.groups)}
        topic = np.array([topology.topic_index.get(name[1], -1) for name in names], np.int64)
        group = np.array([number.get(name[0], -1) for name in names], np.int64)
        order = np.argsort(topic, kind="stable")[np.count_nonzero(topic < 0) :]
        self.pair, self.topic = pairs.riskiest_first[order], topic[order]
        self.by_topic = Runs(self.topic, len(topology.topics))
        self.lag_seconds: Floats = np.where(pairs.stale, np.nan, pairs.lag_seconds)[self.pair]

        # Commits are sorted by group and row, so those of one pair are a run.
        self._commit_topic = topology.topic_of_row[commits.row]
        keys, owner = np.unique(commits.group * len(topology.topics) + self._commit_topic, return_inverse=True)
        wanted = group[order] * len(topology.topics) + self.topic
        found = np.searchsorted(keys, wanted)
        self._commits, self._run = Runs(owner, len(keys)), np.where(np.append(keys, -1)[found] == wanted, found, -1)
        self._run[group[order] < 0] = -1
        unread = np.maximum(logs.end[commits.row] - np.maximum(commits.offset, logs.start[commits.row]), 0)
        self._unread_bytes = np.where(unread == 0, 0, unread * bytes_per_offset[commits.row])
        self._byte_rates = byte_rates[commits.row]

    def group(self, reader: int) -> str:
        return self.pairs.names[int(self.pair[reader])][0]

    @property
    def unread_bytes(self) -> Floats:
        """On the partition where that is most."""
        return pick(self._commits.greatest(self._unread_bytes), self._run, np.nan)

    def size_headroom(self, limit_bytes: Floats) -> Floats:
        """Under each topic's limit, at the rates given."""
        room = limit_bytes[self._commit_topic] - self._unread_bytes
        with np.errstate(divide="ignore", invalid="ignore"):
            seconds = np.where(room <= 0, np.where(self._unread_bytes > 0, 0, np.nan), room / self._byte_rates)
        return pick(self._commits.least_known(seconds), self._run, np.nan)

    def survived(self, limit_bytes: Floats, commit_retention: float) -> Floats:
        """One line for each Cause. Infinite where it does not apply, and NaN where it is unknown."""
        deadlines = self.pairs.deadlines
        seconds = np.where(deadlines.applies, deadlines.headroom, np.inf)[:, self.pair]
        # The headroom goes by the last quarter of an hour, which an outage outlasts.
        at_peak = self.size_headroom(limit_bytes)
        seconds[Cause.SIZE] = np.fmin(seconds[Cause.SIZE], at_peak)
        # A running group's commits would begin to age now. A stopped one's may be as old as its first unread record.
        aged = np.where(self.stopped, np.nan_to_num(self.lag_seconds), 0)
        seconds[Cause.OFFSETS] = np.where(
            self.commits_timed, seconds[Cause.OFFSETS], np.fmin(commit_retention - aged, np.inf)
        )
        seconds[Cause.OFFSETS, self.pairs.external[self.pair]] = np.inf
        return np.maximum(seconds, 0)

    @property
    def stopped(self) -> Flags:
        flags: Flags = self.pairs.state[self.pair] == State.STOPPED
        return flags

    @property
    def commits_timed(self) -> Flags:
        flags: Flags = self.pairs.deadlines.applies[Cause.OFFSETS, self.pair]
        return flags

    @property
    def doubts(self) -> Floats:
        """A Doubt for each, also where a risk worse than unknown hides it."""
        pairs = self.pairs
        hidden = np.select([pairs.stale, pairs.uncommitted_partitions > 0], [Doubt.STALE, Doubt.UNCOMMITTED])
        return np.where(pairs.risk == Risk.UNKNOWN, pairs.why_unknown, hidden)[self.pair].astype(np.float64)
