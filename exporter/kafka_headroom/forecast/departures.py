"""When to let go of commits that the cluster no longer has, and in the end of their pairs."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast.offsets import PairSightings
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.poll.observation import Basis, CommitOffsets
from kafka_headroom.text.units import DAY, HOUR

POLLS_WITHOUT_COMMIT = 5
DEPARTED_SHOWN = HOUR  # as long as the alert on a loss lasts
EXPIRED_SHOWN = 7 * DAY
UNREADABLE_KEPT = 30 * DAY


@dataclass
class PairDepartures(PairTable):
    departed_at: Floats = column(np.nan, kept=True)  # on the wall clock
    expired: Flags = column(False, np.bool_, kept=True)  # it is still listed, since its group may come back


@dataclass
class CommitAbsences(CommitTable):
    polls: Codes = column(0, np.int8)


def gone_commits(absences: CommitAbsences, seen: CommitOffsets) -> tuple[Flags, Flags]:
    """The commits that have just been missing for long enough, and the lines to drop.

    Commits that the cluster did not answer for are not missing: going blind drops no series. A line stays for as long
    as its pair has another commit, since its partition is still expected.
    """
    former, was_gone = seen.basis == Basis.FORMER_COMMIT, absences.polls >= POLLS_WITHOUT_COMMIT
    missing = seen.absent | (former & (seen.known | was_gone))
    absences.polls[:] = np.where(missing, np.minimum(absences.polls + 1, POLLS_WITHOUT_COMMIT), 0)
    gone, held = absences.polls >= POLLS_WITHOUT_COMMIT, seen.basis == Basis.HELD
    over = seen.absent & (gone | held)
    return gone & ~was_gone & ~held, over & (seen.index.by_pair.all(over)[seen.index.pair] | (seen.row < 0))


def long_unreadable(sightings: PairSightings, now: float) -> Flags:
    return now - np.fmax(sightings.observed_at, sightings.first_seen) > UNREADABLE_KEPT


def departed_pairs(
    pairs: PairDepartures, has_commits: Flags, shown: Flags, expired: Flags, wall_time: float
) -> tuple[Flags, Flags]:
    """Those whose last commit has just gone, and those to forget.

    `shown`: it has a series even without commits. `expired`: it was reading, and its commits went with records unread.
    """
    just_left = ~has_commits & np.isnan(pairs.departed_at)
    pairs.departed_at[:] = np.where(has_commits, np.nan, np.fmin(pairs.departed_at, wall_time))
    gone_for = wall_time - pairs.departed_at
    pairs.expired[:] = expired & (gone_for <= EXPIRED_SHOWN)
    return just_left, ~has_commits & ~pairs.expired & (~shown | (gone_for > DEPARTED_SHOWN))
