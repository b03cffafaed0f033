"""Narrowing the brackets of ages in rounds of lookups."""

from collections.abc import Callable
from itertools import count

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.runs import first_of_each_row
from kafka_headroom.collect.ages.brackets import ROUGH, Brackets, Targets, WholeLog
from kafka_headroom.collect.ages.lookups import Lookups
from kafka_headroom.collect.budget import REMOTE_LOOKUPS, REMOTE_SECONDS, Budget
from kafka_headroom.text.units import plural

POLISHED_AT_MOST = 200  # ages that are already proven harmless are made exact only while they are this few
MOST_STEPS = 100  # for one age, and in `serve` for all: the search ends far sooner unless the log changes under it


class AgeRounds:
    """Lives for one poll."""

    def __init__(
        self, lookups: Lookups, budget: Budget, clock: Callable[[], float], progress: Callable[[str], None]
    ) -> None:
        self._lookups, self._budget = lookups, budget
        self._clock, self._now, self._progress = clock, clock(), progress
        self._rounds = self._spent = 0

    def brackets(self, targets: Targets) -> Brackets:
        logs, rows = self._lookups.times, targets.row
        newest = np.where(targets.offset < logs.newest_end[rows], logs.newest[rows], np.nan)
        log = WholeLog(newest, logs.hole_from[rows], logs.hole_to[rows])
        return Brackets(targets, self._lookups.bounds.around(rows, targets.offset), log, self._now)

    def search(self, targets: Targets, new: Flags, spare_rounds: int) -> None:
        """It takes the rounds that right ages need. In the first `spare_rounds` it also asks what could wait."""
        blocks = targets.blocks()
        for block in blocks:
            brackets = self.brackets(targets.take(block))
            polish = len(blocks) == 1 and np.count_nonzero(brackets.screened & ~brackets.settled) <= POLISHED_AT_MOST
            self._narrow(brackets, new[block], spare_rounds, polish=bool(polish))

    def _narrow(self, brackets: Brackets, new: Flags, spare_rounds: int, *, polish: bool) -> None:
        steps, first_width = np.zeros(len(new), np.int64), brackets.width()
        for _ in count() if self._budget.unlimited else range(MOST_STEPS):
            rows = brackets.targets.row
            unsettled = ~brackets.settled & ~brackets.stuck & ~self._lookups.failed[rows] & (steps < MOST_STEPS)
            hopeless = np.isneginf(brackets.low) & self._lookups.times.had_hole[rows]
            # The last two log ends show a commit between them to be as young as it seems.
            can_wait = hopeless | (brackets.close_behind & np.isinf(brackets.targets.slack))
            needed = unsettled & ~brackets.good_enough & (new | ~can_wait)
            optional = unsettled & (polish | ~brackets.good_enough) & (self._rounds < spare_rounds)
            if not self._budget.unlimited and self._clock() - self._now > REMOTE_SECONDS:
                needed &= ~brackets.targets.tiered
                optional &= ~brackets.targets.tiered
            if not len(chosen := self._choose(brackets, needed, optional)):
                break
            self._progress(f"Finding the ages of {plural(int(np.count_nonzero(needed | optional)), 'commit')}")
            self._lookups.at_times(rows[chosen], brackets.next_times(steps, first_width)[chosen])
            self._rounds, self._spent = self._rounds + 1, self._spent + len(chosen)
            steps[chosen] += 1

            # Later rounds work only on the pairs that are still open, which are soon few.
            still_open = brackets.targets.whole_pairs(needed | optional)
            new, steps, first_width = new[still_open], steps[still_open], first_width[still_open]
            brackets = self.brackets(brackets.targets.take(still_open))
            first_width = np.where(steps == 0, brackets.width(), first_width)

    def _choose(self, brackets: Brackets, needed: Flags, optional: Flags) -> Ints:
        """A needed target of each bracket; and on rows without any, an optional one. In the order of the rows."""
        rows, budget = brackets.targets.row, self._budget
        if not (needed.any() or optional.any()) or self._spent >= budget.needed_lookups:
            return rows[:0]
        priority, chosen = _priority(brackets), np.flatnonzero(needed)
        if len(chosen):
            shared = np.where(self._lookups.doubted[rows], -1 - rows, brackets.shared())[chosen]
            chosen = chosen[first_of_each_row(shared, priority[chosen], budget.needed_lookups - self._spent)]
        others = np.flatnonzero(optional & ~np.isin(rows, rows[chosen], kind="table"))
        if (spare := budget.lookups - self._spent - len(chosen)) > 0:
            chosen = np.append(chosen, others[first_of_each_row(rows[others], priority[others], spare)])
        if np.count_nonzero(remote := brackets.targets.tiered[chosen]) > REMOTE_LOOKUPS:
            riskiest_first = chosen[remote][np.argsort(-priority[chosen[remote]], kind="stable")]
            chosen = np.append(chosen[~remote], riskiest_first[:REMOTE_LOOKUPS])
        return chosen[np.argsort(rows[chosen], kind="stable")]


def _priority(brackets: Brackets) -> Floats:
    """Ages that are no answer yet, riskiest first; then the roughest, so that none is starved; then the harmless."""
    rough = np.minimum(brackets.doubt, ROUGH) * np.where(brackets.at_risk, 2, 1)
    return np.where(brackets.loose, 3 * ROUGH + brackets.urgency(), rough - 3 * ROUGH * brackets.close_behind)
