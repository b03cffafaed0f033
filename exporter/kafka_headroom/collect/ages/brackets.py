"""How old each first unread record is known to be, and which time to ask a broker about next."""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.collect.ages import precision
from kafka_headroom.collect.ages.bounds import Neighbours

MILLISECOND = 0.001
ROUGH = 10  # tolerances: a bracket that no lookup can narrow is still an answer up to this width
PAST_THE_GUESS = 0.45  # tolerances: two such lookups on either side of a good guess end the search
FAR = 10  # times as distant as the lower bound
FREE_STEPS = 3  # the search takes at most this many more than bisection
BLOCK = 100_000
AGE_SHIFT = 100  # seconds: bisecting in ln(age + this) spends few steps on young records and on ancient ones alike


@dataclass(frozen=True)
class Targets:
    """The first unread offsets whose ages are wanted, sorted by pair."""

    pair: Ints
    row: Ints
    offset: Ints
    end: Ints
    window: Floats  # the shortest that is counted in record time; infinite without one
    pace_span: Floats
    arrival: Floats  # a guess from earlier log ends, which proves nothing; NaN without one
    slack: Floats  # how wide a bracket inside the screen may stay; infinite if `arrival` is as close
    compacted: Flags
    tiered: Flags

    def take(self, index: Ints | Flags | slice) -> "Targets":
        return Targets(*(getattr(self, column.name)[index] for column in fields(self)))

    def whole_pairs(self, flags: Flags) -> Flags:
        """Every target of the pairs that have a flagged one."""
        wanted = np.zeros(self.pair.max(initial=0) + 1, np.bool_)
        wanted[self.pair[flags]] = True
        return wanted[self.pair]

    def blocks(self) -> list[slice]:
        """Brackets take some 300 bytes a target while they are worked out. No pair is split."""
        cuts = np.unique(np.searchsorted(self.pair, self.pair[BLOCK::BLOCK])).tolist()
        return [slice(first, last) for first, last in pairwise([0, *cuts, len(self.pair)])]


@dataclass(frozen=True)
class WholeLog:
    """What is known of each target's partition as a whole."""

    newest: Floats  # no timestamp up to the target exceeds it; NaN if unknown
    hole_from: Floats  # times in this range got -1 although later records may match; NaN without a hole
    hole_to: Floats


class Brackets:
    """low <= P(offset) <= high for each target. `low` is the safe side; minus infinity until it is proven."""

    def __init__(self, targets: Targets, near: Neighbours, log: WholeLog, now: float) -> None:
        self.targets, self._near, self._log, self._now = targets, near, log, now
        is_first_record = near.above_asked == 0
        exact = is_first_record | (near.below_offset == targets.offset)
        self.low: Floats = np.fmax(np.where(is_first_record, near.above_time, near.below_time), -np.inf)
        ceiling = np.fmin(np.fmin(near.above_asked - MILLISECOND, log.newest), now)
        self.high: Floats = np.where(exact, self.low, np.maximum(ceiling, self.low))
        self.exact: Flags = exact

        self.at_risk: Flags = now - self.low > precision.CLOSE_WATCH * targets.window
        self._pairs = Runs.of_distinct(targets.pair)
        # Near the end of the window the oldest partition need not be the first to lose records, so each one counts.
        oldest_high = self._pairs.least(self.high)[self._pairs.owner]
        # Otherwise it is enough to show that another is as old, unless that may lie in a compaction gap and be young.
        self._pruned = ~targets.compacted & ~self.at_risk
        goal = np.where(self._pruned, oldest_high, self.high)
        self._tolerance = precision.tolerance(now - goal, targets.window, targets.pace_span, self.at_risk)
        self.doubt: Floats = (goal - self.low) / self._tolerance
        self.settled: Flags = self.doubt <= 1
        screen = precision.screen(targets.window)
        self.screened: Flags = now - self.low <= screen
        # Proofs run out in waves. A commit that is still close to the end can wait a few polls for its next one.
        self.close_behind: Flags = self.screened | ((now - self.low <= 2 * screen) & (now - targets.arrival <= screen))
        self.good_enough: Flags = self.screened & (goal - self.low <= targets.slack)

        in_hole = (log.hole_from <= self.high) & (log.hole_to > self.low)
        above_hole = in_hole & (self.high - log.hole_to > self._tolerance)
        below_hole = in_hole & ~above_hole & (log.hole_from - np.maximum(self.low, 0) > self._tolerance)
        self.stuck: Flags = in_hole & ~above_hole & ~below_hole & ~self.settled
        self.loose: Flags = (self.doubt > np.where(self.stuck, ROUGH, 1)) & ~self.close_behind
        self._floor = np.where(above_hole, log.hole_to, np.maximum(self.low, 0))
        self._ceiling = np.where(below_hole, log.hole_from - MILLISECOND, self.high)

    def width(self) -> Floats:
        """Of what is left to search, on the scale that is bisected."""
        return self._scale(self._floor) - self._scale(self._ceiling)

    def shared(self) -> Ints:
        """A number for each target, which those between the same two bounds share. One lookup helps them all."""
        return self._near.place * (int(self.targets.row.max(initial=0)) + 1) + self.targets.row

    def urgency(self) -> Floats:
        """The share of the window that is probably used. Without a window, the oldest come first, after all others."""
        age = self._now - np.fmax(self._guess, self._floor)
        return np.where(np.isfinite(self.targets.window), age / self.targets.window, -1 / (np.abs(age) + 1))

    def next_times(self, steps: Ints, first_width: Floats) -> Floats:
        """`steps` is how many lookups each target has had since its bracket was `first_width` wide."""
        targets, guess = self.targets, self._guess
        oldest_guess = self._pairs.least_known(guess)[self._pairs.owner]
        follows = self._pruned & (guess > oldest_guess)
        upwards = ~follows & (self._ceiling - guess > guess - self._floor)
        aim = np.where(follows, (guess + oldest_guess) / 2, guess)
        # A commit that has just passed its upper bound needs a new one at the first try more than a tight one.
        overshoot = np.where(self._ceiling - guess > FAR * (guess - self._floor), (guess - self._floor) / 2, 0)
        aim = aim + np.where(upwards, PAST_THE_GUESS * self._tolerance + overshoot, -PAST_THE_GUESS * self._tolerance)
        # Much silence before the upper bound means bursts or equal timestamps, so the answer is near the lower one.
        sparse = self._near.above_time - self._near.above_asked > (self._ceiling - self._floor) / 2
        near_floor = self._floor + np.sqrt(PAST_THE_GUESS * self._tolerance * (guess - self._floor))
        aim = np.where(sparse & (steps % 3 != 0), near_floor, aim)
        times = np.clip(self._guarded(aim, steps, first_width), self._floor + MILLISECOND, self._ceiling)
        times[np.isneginf(self.low) & ~(self._log.hole_from <= 0)] = 0

        # Most groups are close to the end: one lookup a little before the likely arrival proves it for several polls.
        screen = precision.screen(targets.window)
        early = np.where(np.isnan(targets.arrival), self._now - 0.9 * screen, targets.arrival - 0.1 * screen)
        untried = (steps == 0) & ~self.screened & (np.isfinite(targets.arrival) | np.isneginf(self.low))
        worth_trying = untried & (self._now - early < screen) & (early > self._floor) & (early < self._ceiling)
        return np.where(worth_trying, early, times)

    @cached_property
    def _guess(self) -> Floats:
        """By offset, between the bounds on either side or the log's end. NaN without a bound below."""
        near, targets = self._near, self.targets
        far_offset = np.where(np.isnan(near.above_offset), targets.end, near.above_offset)
        far_time = np.where(np.isnan(near.above_time), self.high, np.minimum(near.above_time, self._now))
        share = (targets.offset - near.below_offset) / (far_offset - near.below_offset)
        guess: Floats = np.clip(near.below_time + share * (far_time - near.below_time), self._floor, self._ceiling)
        return guess

    def _guarded(self, times: Floats, steps: Ints, first_width: Floats) -> Floats:
        """The ITP method: a guess may stray from the midpoint only so far that bisection's worst case still holds."""
        middle = (self._scale(self._floor) + self._scale(self._ceiling)) / 2
        radius = np.maximum(0, first_width * 2.0 ** (FREE_STEPS - steps) - self.width() / 2)
        wanted = np.where(np.isnan(times), middle, self._scale(times))
        guarded: Floats = self._now + AGE_SHIFT - np.exp(np.clip(wanted, middle - radius, middle + radius))
        return guarded

    def _scale(self, times: Floats) -> Floats:
        scaled: Floats = np.log(np.maximum(self._now - times, 0) + AGE_SHIFT)
        return scaled
