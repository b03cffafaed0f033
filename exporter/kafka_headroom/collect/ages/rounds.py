"""Narrowing the brackets of ages in rounds of lookups, within what one poll may ask."""

from collections.abc import Callable
from itertools import count

import numpy as np

from kafka_headroom.arrays import Flags, Floats
from kafka_headroom.arrays.runs import first_of_each_row
from kafka_headroom.collect.ages.brackets import ROUGH, Brackets, Targets, WholeLog
from kafka_headroom.collect.ages.lookups import Lookups
from kafka_headroom.collect.budget import EXTRA_ROUNDS, Budget
from kafka_headroom.text.units import plural

POLISHED_AT_MOST = 200  # ages that are already proven harmless are made exact only while they are this few
MOST_STEPS = 100  # the search ends far sooner unless the log changes under it


class AgeRounds:
    """Lives for one poll."""

    def __init__(self, lookups: Lookups, budget: Budget, now: float, progress: Callable[[str], None]) -> None:
        self._lookups, self._budget = lookups, budget
        self._now, self._progress = now, progress
        self._rounds = self._spent = 0

    def brackets(self, targets: Targets) -> Brackets:
        logs, rows = self._lookups.times, targets.row
        newest = np.where(targets.offset < logs.newest_end[rows], logs.newest[rows], np.nan)
        log = WholeLog(newest, logs.hole_from[rows], logs.hole_to[rows])
        return Brackets(targets, self._lookups.bounds.around(rows, targets.offset), log, self._now)

    def search(self, targets: Targets, new: Flags, steady_rounds: int) -> None:
        """Past `steady_rounds` it goes on only for `new` targets, and for those on which an alert depends."""
        blocks = targets.blocks()
        for block in blocks:
            brackets = self.brackets(targets.take(block))
            polish = len(blocks) == 1 and np.count_nonzero(brackets.screened & ~brackets.settled) <= POLISHED_AT_MOST
            self._narrow(brackets, new[block], steady_rounds, polish=bool(polish))

    def _narrow(self, brackets: Brackets, new: Flags, steady_rounds: int, *, polish: bool) -> None:
        budget = self._budget
        steps, first_width = np.zeros(len(new), np.int64), brackets.width()
        for _ in count() if budget.unlimited else range(EXTRA_ROUNDS):
            rows = brackets.targets.row
            unsettled = ~brackets.settled & ~brackets.stuck & ~self._lookups.failed[rows] & (steps < MOST_STEPS)
            hopeless = np.isneginf(brackets.low) & self._lookups.times.had_hole[rows]
            pressing = brackets.loose & (brackets.at_risk | np.isneginf(brackets.low)) & ~hopeless
            wanted = unsettled & (pressing | (new & ~brackets.good_enough))
            allowance = budget.extra_lookups - self._spent
            if self._rounds < steady_rounds and self._spent < budget.lookups:
                allowance = min(allowance, max(budget.lookups - self._spent, int(np.count_nonzero(wanted))))
                wanted |= unsettled & (polish | ~brackets.good_enough)
            if allowance <= 0 or not wanted.any():
                break
            self._progress(f"Finding the ages of {plural(int(np.count_nonzero(wanted)), 'commit')}")
            candidates = np.flatnonzero(wanted)
            chosen = candidates[first_of_each_row(rows[candidates], _priority(brackets)[candidates], allowance)]
            self._lookups.at_times(rows[chosen], brackets.next_times(steps, first_width)[chosen])
            self._rounds, self._spent = self._rounds + 1, self._spent + len(chosen)
            steps[chosen] += 1

            # Later rounds work only on the pairs that are still open, which are soon few.
            still_open = brackets.targets.whole_pairs(wanted)
            new, steps, first_width = new[still_open], steps[still_open], first_width[still_open]
            brackets = self.brackets(brackets.targets.take(still_open))
            first_width = np.where(steps == 0, brackets.width(), first_width)


def _priority(brackets: Brackets) -> Floats:
    """Ages that are no answer yet, riskiest first; then the roughest, so that none is starved; then the harmless."""
    rough = np.minimum(brackets.doubt, ROUGH) * np.where(brackets.at_risk, 2, 1)
    return np.where(brackets.loose, 3 * ROUGH + brackets.urgency(), rough - 3 * ROUGH * brackets.close_behind)
