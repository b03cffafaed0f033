"""Finding the timestamp of each commit's first unread record, in rounds of lookups, riskiest first."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from kafka_headroom.forecast import periods
from kafka_headroom.forecast.age_search import ROUGH, Brackets, LogBounds, Targets
from kafka_headroom.forecast.runs import first_of_each_row
from kafka_headroom.model.arrays import Flags, Floats, Ints, pick
from kafka_headroom.model.cluster import Cluster
from kafka_headroom.model.fault import Fault
from kafka_headroom.model.units import plural
from kafka_headroom.watch.effort import COLD_POLLS, EXTRA_ROUNDS, STEADY_ROUNDS, Effort
from kafka_headroom.watch.lookups import Lookups
from kafka_headroom.watch.partitions import Partitions
from kafka_headroom.watch.reading import Reading

POLISHED_AT_MOST = 200  # ages that are already proven harmless are made exact only while they are this few
STEADY_FETCHES = 20  # a fetch costs a whole batch
COLD_FETCHES = 500
CLOCK_SKEW = 5  # seconds
MOST_STEPS = 100  # the search ends far sooner unless the log changes under it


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
        found = self._search(targets, new, min(requests - may_fetch, STEADY_ROUNDS))
        self._partitions.facts.keep_around(rows, targets.offset)

        rough_guess = found.close_behind & ~found.settled & np.isfinite(targets.arrival)
        usable = np.isfinite(found.low) & (~found.loose | ~found.at_risk | found.stuck)
        ages.proven[lines] = ~found.loose & np.isfinite(found.low)
        ages.safe[lines] = np.where(usable, found.low, np.nan)
        likely = np.where(rough_guess, np.clip(targets.arrival, found.low, found.high), found.low)
        ages.likely[lines] = np.where(ages.proven[lines], likely, np.nan)

        in_gap = compacted & ~found.exact & (self._effort.unlimited | ~found.screened)
        matters = found.at_risk | ~reading.moved[lines]
        in_hole = found.stuck | (np.isneginf(found.low) & logs.had_hole[rows])
        wanted = in_hole | (in_gap & matters)
        fetched = counting & (state.read_offset == reading.position)
        outdated = np.flatnonzero(fetched & (state.read_at < pick(logs.cleaned_at, reading.row, np.nan)))
        if requests > 0 or self._effort.cold:
            urgency = np.concatenate([found.urgency()[wanted], -state.read_at[outdated]])
            self._fetch(reading, np.concatenate([lines[wanted], outdated]), urgency)
        fetched = counting & (state.read_offset == reading.position)
        ages.safe[fetched] = ages.likely[fetched] = state.read_time[fetched]
        ages.proven[fetched] = True
        # Clocks differ a little. Beyond that, a timestamp in the future says nothing of the record's age.
        skew = np.maximum(periods.screen(reading.limits.age_window), CLOCK_SKEW)
        ages.likely[ages.likely > self._now + skew[reading.topic]] = np.nan
        return ages

    def _search(self, targets: Targets, new: Flags, steady_rounds: int) -> Brackets:
        everything = brackets = self._brackets(targets)
        steps, first_width = np.zeros(len(new), np.int64), brackets.width()
        polish = np.count_nonzero(brackets.screened & ~brackets.settled) <= POLISHED_AT_MOST
        spent = 0
        for number in count() if self._effort.unlimited else range(EXTRA_ROUNDS):
            rows = brackets.targets.row
            unsettled = ~brackets.settled & ~brackets.stuck & ~self._lookups.failed[rows] & (steps < MOST_STEPS)
            hopeless = np.isneginf(brackets.low) & self._partitions.logs.had_hole[rows]
            pressing = brackets.loose & (brackets.at_risk | np.isneginf(brackets.low)) & ~hopeless
            wanted = unsettled & (pressing | (new & ~brackets.good_enough))
            allowance = self._effort.extra_lookups - spent
            if number < steady_rounds and spent < self._effort.lookups:
                allowance = min(allowance, max(self._effort.lookups - spent, int(np.count_nonzero(wanted))))
                wanted |= unsettled & (polish | ~brackets.good_enough)
            if allowance <= 0 or not wanted.any():
                break
            self._progress(f"Finding the ages of {plural(int(np.count_nonzero(wanted)), 'commit')}")
            candidates = np.flatnonzero(wanted)
            chosen = candidates[first_of_each_row(rows[candidates], _priority(brackets)[candidates], allowance)]
            self._lookups.at_times(rows[chosen], brackets.next_times(steps, first_width)[chosen])
            spent += len(chosen)
            steps[chosen] += 1

            # Later rounds work only on the pairs that are still open, which are soon few.
            still_open = np.isin(brackets.targets.pair, brackets.targets.pair[wanted], kind="table")
            new, steps, first_width = new[still_open], steps[still_open], first_width[still_open]
            brackets = self._brackets(brackets.targets.take(still_open))
            first_width = np.where(steps == 0, brackets.width(), first_width)
        return self._brackets(targets) if spent else everything

    def _brackets(self, targets: Targets) -> Brackets:
        logs, rows = self._partitions.logs, targets.row
        newest = np.where(targets.offset < logs.newest_end[rows], logs.newest[rows], np.nan)
        bounds = LogBounds(newest, logs.hole_from[rows], logs.hole_to[rows])
        return Brackets(targets, self._partitions.facts.around(rows, targets.offset), bounds, self._now)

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


def _priority(brackets: Brackets) -> Floats:
    """Ages that are no answer yet, riskiest first; then the roughest, so that none is starved; then the harmless."""
    rough = np.minimum(brackets.doubt, ROUGH) * np.where(brackets.at_risk, 2, 1)
    return np.where(brackets.loose, 3 * ROUGH + brackets.urgency(), rough - 3 * ROUGH * brackets.close_behind)
