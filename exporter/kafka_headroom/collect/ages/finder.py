"""Finds the timestamp of each commit's first unread record: by lookups, and failing that by reading it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints, pick
from kafka_headroom.arrays.runs import first_of_each_row
from kafka_headroom.arrays.table import Table, column
from kafka_headroom.collect.ages import precision
from kafka_headroom.collect.ages.brackets import Brackets, Targets
from kafka_headroom.collect.ages.lookups import Lookups
from kafka_headroom.collect.ages.rounds import AgeRounds
from kafka_headroom.collect.budget import COLD_POLLS, SPARE_ROUNDS, Budget
from kafka_headroom.collect.commits import Positions
from kafka_headroom.collect.log_ends import LogEnds
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.poll.focus import PairFocus
from kafka_headroom.model.poll.observation import Ages, CommitOffsets, LimitColumns

CLOCK_SKEW = 5  # seconds


@dataclass
class FetchedRecords(Table):
    """For each commit, the record that was last read to learn its age."""

    offset: Ints = column(-1, np.int64)
    timestamp: Floats = column(np.nan)
    fetched_at: Floats = column(np.nan)


class FoundAges(NamedTuple):
    """As in Ages, but NaN where nothing is unread."""

    safe: Floats
    latest: Floats
    likely: Floats
    proven: Flags
    unread: Flags

    @classmethod
    def blank(cls, known: Flags) -> "FoundAges":
        safe, latest, likely = (np.full(len(known), np.nan) for _ in range(3))
        return cls(safe, latest, likely, known.copy(), np.zeros_like(known))

    def at(self, now: float, known: Flags, window: Floats) -> Ages:
        """`now` is the end of the poll, and `window` is for each pair."""
        self.safe[known & ~self.unread] = self.likely[known & ~self.unread] = now
        return Ages(*self, young=2 * precision.screen(window))


@dataclass(frozen=True)
class AgeFinder:
    """Lives for one poll."""

    cluster: Cluster
    lookups: Lookups
    ends: LogEnds
    refused: Flags  # the rows on which a fetch was refused
    fetched: FetchedRecords
    limits: LimitColumns  # by topic
    budget: Budget
    now: float
    progress: Callable[[str], None]

    def find(
        self, commits: Positions, offsets: CommitOffsets, pairs: PairFocus, write_rate: Floats, requests: int
    ) -> FoundAges:
        """`requests` is how many each broker may still be sent for lookups that could wait."""
        fetched, times = self.fetched, self.lookups.times
        ages, position = FoundAges.blank(commits.known), np.maximum(offsets.past_markers, commits.start)
        unread = ages.unread[:] = commits.known & (position < commits.end) & ~offsets.probably_read
        lines = np.flatnonzero(unread & (fetched.offset != position))
        targets = self._targets(commits, position, lines, pairs, write_rate)
        may_fetch = bool((targets.compacted | times.had_hole[targets.row]).any() or (fetched.offset == position).any())
        rounds = AgeRounds(self.lookups, self.budget, self.cluster.now, self.progress)
        new = (pairs.polls_observed < COLD_POLLS)[commits.index.pair[lines]]
        rounds.search(targets, new, min(requests - may_fetch, SPARE_ROUNDS))
        self.lookups.bounds.keep_around(targets.row, targets.offset)

        unsettled, urgency = [], []
        for block in targets.blocks():
            found = rounds.brackets(targets.take(block))
            needs_fetch = self._take_in(found, ages, commits, lines[block])
            unsettled.append(lines[block][needs_fetch])
            urgency.append(found.urgency()[needs_fetch])
        cleaned_since = fetched.fetched_at < pick(times.cleaned_at, commits.row, np.nan)
        outdated = np.flatnonzero(unread & (fetched.offset == position) & cleaned_since)
        urgency.append(-fetched.fetched_at[outdated])
        self._fetch(commits.row, position, np.concatenate([*unsettled, outdated]), np.concatenate(urgency))
        read = unread & (fetched.offset == position)
        ages.safe[read] = ages.latest[read] = ages.likely[read] = fetched.timestamp[read]
        ages.proven[read] = True
        # Clocks differ a little. Beyond that, a timestamp in the future says nothing of the record's age.
        skew = np.maximum(precision.screen(self.limits.age_window), CLOCK_SKEW)
        ages.likely[ages.likely > self.now + skew[commits.topic_of_pair][commits.index.pair]] = np.nan
        return ages

    def _targets(
        self, commits: Positions, position: Ints, lines: Ints, pairs: PairFocus, write_rate: Floats
    ) -> Targets:
        ends, rows, pair = self.ends, commits.row[lines], commits.index.pair[lines]
        topic = commits.topic_of_pair[pair]
        since_last_poll = (position[lines] >= ends.end_before[rows]) & (ends.read_at > ends.read_before)[rows]
        return Targets(
            pair=lines if self.budget.every_age else pair,  # within a pair only the oldest is made exact
            row=rows,
            offset=position[lines],
            end=commits.end[lines],
            window=self.limits.age_window[topic],
            pace_span=np.nan_to_num(self.now - pairs.pace_since)[pair],
            arrival=ends.arrival(rows, position[lines], write_rate),
            slack=np.where(since_last_poll, np.inf, 1) * np.nan_to_num(ends.read_at - ends.read_before)[rows],
            compacted=self.limits.compacts[topic],
            tiered=self.limits.tiered[topic] | ~self.limits.known[topic],
        )

    def _take_in(self, found: Brackets, ages: FoundAges, commits: Positions, lines: Ints) -> Flags:
        """Returns the targets that only their record can settle."""
        targets, has_bound = found.targets, np.isfinite(found.low)
        estimated = found.close_behind & ~found.settled & np.isfinite(targets.arrival)
        likely = np.where(estimated, np.clip(targets.arrival, found.low, found.high), found.low)
        ages.latest[lines] = found.high
        ages.proven[lines] = has_bound & ~found.loose
        ages.likely[lines] = np.where(has_bound & ~found.loose, likely, np.nan)
        ages.safe[lines] = np.where(has_bound & (~found.loose | found.stuck), found.low, np.nan)

        in_gap = targets.compacted & ~found.exact & (self.budget.unlimited | ~found.screened)
        in_hole = found.stuck | (~has_bound & self.lookups.times.had_hole[targets.row])
        needs_fetch: Flags = in_hole | (in_gap & (found.at_risk | ~commits.moved[lines]))
        return needs_fetch

    def _fetch(self, row: Ints, position: Ints, lines: Ints, urgency: Floats) -> None:
        """In a compaction gap or a hole, only the record itself settles it."""
        fetched, budget, failed = self.fetched, self.budget, self.lookups.failed
        left = len(lines) if budget.unlimited else budget.fetches
        while left > 0:
            allowed = ~self.refused[row[lines]] & ~failed[row[lines]]
            lines, urgency = lines[allowed], urgency[allowed]
            if not len(lines):
                break
            picks = first_of_each_row(row[lines], urgency, left)
            chosen = lines[picks]
            reply = self.cluster.first_records(row[chosen], position[chosen])
            self.refused[row[chosen][reply.fault == Fault.DENIED]] = True
            failed[row[chosen][reply.fault != Fault.NONE]] = True
            found = (reply.fault == Fault.NONE) & (reply.offset >= 0) & (reply.timestamp_ms >= 0)
            fetched.offset[chosen[found]] = position[chosen[found]]
            fetched.timestamp[chosen[found]] = reply.timestamp_ms[found] / 1000
            fetched.fetched_at[chosen] = self.now
            lines, urgency = np.delete(lines, picks), np.delete(urgency, picks)
            left -= len(picks)
