"""Finding the timestamp of each commit's first unread record: by lookups, and failing that by reading it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints, pick
from kafka_headroom.arrays.runs import first_of_each_row
from kafka_headroom.forecast import periods
from kafka_headroom.forecast.age_search import Brackets, Targets
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.watch.age_rounds import AgeRounds
from kafka_headroom.watch.effort import COLD_POLLS, STEADY_ROUNDS, Effort
from kafka_headroom.watch.lookups import Lookups
from kafka_headroom.watch.partitions import Partitions
from kafka_headroom.watch.reading import Reading

STEADY_FETCHES = 20  # a fetch costs a whole batch
COLD_FETCHES = 500
CLOCK_SKEW = 5  # seconds


@dataclass(frozen=True)
class Ages:
    """Timestamps of the first unread records: the time of the poll where nothing is unread, NaN where unknown."""

    safe: Floats  # never later than the truth, and close to it wherever that matters
    likely: Floats  # within the tolerance, or estimated inside the screen
    proven: Flags  # `safe` is close to the truth
    unread: Flags  # there is such a record


class AgeFinder:
    """Lives for one poll."""

    def __init__(
        self,
        cluster: Cluster,
        partitions: Partitions,
        lookups: Lookups,
        effort: Effort,
        now: float,
        progress: Callable[[str], None],
    ) -> None:
        self._cluster, self._partitions, self._lookups = cluster, partitions, lookups
        self._effort, self._now, self._progress = effort, now, progress

    def find(self, reading: Reading, counting: Flags, write_rate: Floats, requests: int) -> Ages:
        state, pairs, logs = reading.roster.commits, reading.roster.pairs, self._partitions.logs
        just_now = np.where(reading.known, self._now, np.nan)
        ages = Ages(safe=just_now, likely=just_now.copy(), proven=reading.known.copy(), unread=counting)
        lines = np.flatnonzero(counting & (state.read_offset != reading.position))
        rows, topic, pair = reading.row[lines], reading.topic[lines], reading.pair[lines]
        compacted = reading.limits.compacts[topic]
        since_last_poll = (reading.position[lines] >= logs.end_before[rows]) & (logs.read_at > logs.read_before)[rows]
        targets = Targets(
            pair=pair,
            row=rows,
            offset=reading.position[lines],
            end=reading.end[lines],
            window=reading.limits.age_window[topic],
            pace_span=np.nan_to_num(self._now - np.fmin.reduce(pairs.sample_time, axis=1))[pair],
            arrival=self._partitions.arrival(rows, reading.position[lines], write_rate),
            slack=np.where(since_last_poll, np.inf, 1) * np.nan_to_num(logs.read_at - logs.read_before)[rows],
            prunable=~compacted,  # the oldest may turn out to lie in a gap, and be young
        )
        new = pairs.polls_observed[pair] < COLD_POLLS
        may_fetch = bool((compacted | logs.had_hole[rows]).any() or (state.read_offset == reading.position).any())
        rounds = AgeRounds(self._partitions, self._lookups, self._effort, self._now, self._progress)
        rounds.search(targets, new, min(requests - may_fetch, STEADY_ROUNDS))
        self._partitions.facts.keep_around(rows, targets.offset)

        unsettled, urgency = [], []
        for block in targets.blocks():
            found = rounds.brackets(targets.take(block))
            needs_fetch = self._take_in(found, ages, reading, lines[block])
            unsettled.append(lines[block][needs_fetch])
            urgency.append(found.urgency()[needs_fetch])
        fetched = counting & (state.read_offset == reading.position)
        outdated = np.flatnonzero(fetched & (state.read_at < pick(logs.cleaned_at, reading.row, np.nan)))
        if requests > 0 or self._effort.cold:
            urgency.append(-state.read_at[outdated])
            self._fetch(reading, np.concatenate([*unsettled, outdated]), np.concatenate(urgency))
        fetched = counting & (state.read_offset == reading.position)
        ages.safe[fetched] = ages.likely[fetched] = state.read_time[fetched]
        ages.proven[fetched] = True
        # Clocks differ a little. Beyond that, a timestamp in the future says nothing of the record's age.
        skew = np.maximum(periods.screen(reading.limits.age_window), CLOCK_SKEW)
        ages.likely[ages.likely > self._now + skew[reading.topic]] = np.nan
        return ages

    def _take_in(self, found: Brackets, ages: Ages, reading: Reading, lines: Ints) -> Flags:
        """Returns the targets that only their record can settle."""
        targets, has_bound = found.targets, np.isfinite(found.low)
        estimated = found.close_behind & ~found.settled & np.isfinite(targets.arrival)
        likely = np.where(estimated, np.clip(targets.arrival, found.low, found.high), found.low)
        ages.proven[lines] = has_bound & ~found.loose
        ages.likely[lines] = np.where(has_bound & ~found.loose, likely, np.nan)
        ages.safe[lines] = np.where(has_bound & (~found.loose | ~found.at_risk | found.stuck), found.low, np.nan)

        in_gap = (
            reading.limits.compacts[reading.topic[lines]] & ~found.exact & (self._effort.unlimited | ~found.screened)
        )
        in_hole = found.stuck | (~has_bound & self._partitions.logs.had_hole[targets.row])
        needs_fetch: Flags = in_hole | (in_gap & (found.at_risk | ~reading.moved[lines]))
        return needs_fetch

    def _fetch(self, reading: Reading, lines: Ints, urgency: Floats) -> None:
        """In a compaction gap or a hole, only the record itself settles it."""
        state, logs, effort = reading.roster.commits, self._partitions.logs, self._effort
        left = len(lines) if effort.unlimited else COLD_FETCHES if effort.cold else STEADY_FETCHES
        while left > 0:
            allowed = ~logs.read_denied[reading.row[lines]] & ~self._lookups.failed[reading.row[lines]]
            lines, urgency = lines[allowed], urgency[allowed]
            if not len(lines):
                break
            picks = first_of_each_row(reading.row[lines], urgency, left)
            chosen = lines[picks]
            reply = self._cluster.first_records(reading.row[chosen], reading.position[chosen])
            logs.read_denied[reading.row[chosen][reply.fault == Fault.DENIED]] = True
            self._lookups.failed[reading.row[chosen][reply.fault != Fault.NONE]] = True
            found = (reply.fault == Fault.NONE) & (reply.offset >= 0) & (reply.timestamp_ms >= 0)
            state.read_offset[chosen[found]] = reading.position[chosen[found]]
            state.read_time[chosen[found]] = reply.timestamp_ms[found] / 1000
            state.read_at[chosen] = self._now
            lines, urgency = np.delete(lines, picks), np.delete(urgency, picks)
            left = left - len(picks) if effort.cold else 0
