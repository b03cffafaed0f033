"""From what a poll read to each pair's state, deadlines and losses. Nothing here asks the cluster."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, pick
from kafka_headroom.model.cluster.group import GroupKind
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.watch import activity, causes, figures, pace_samples
from kafka_headroom.watch.ages import Ages
from kafka_headroom.watch.knowledge import Knowledge
from kafka_headroom.watch.reading import Reading


@dataclass(frozen=True)
class Assessment:
    someone_woke: bool
    unsized: Flags  # commits whose size limit cannot be measured although sizes are shown


def assess(known: Knowledge, reading: Reading, ages: Ages, write_rate: Floats, now: float, stamp: float) -> Assessment:
    roster, logs = known.roster, known.partitions.logs
    pairs, commits, runs = roster.pairs, roster.commits, roster.runs
    ages.safe[reading.known & ~ages.unread] = ages.likely[reading.known & ~ages.unread] = now
    appeared = runs.filled & np.isnan(pairs.first_seen)
    pairs.first_seen[appeared] = now
    # A short-lived reader may make its first commit as it leaves, and so never be seen assigned or moving.
    visited = appeared & known.groups.just_left(roster) if appeared.any() else appeared
    from_the_start = pairs.group_has_members | visited | ~runs.any(reading.offset > reading.start)
    pairs.began_at[appeared & from_the_start] = now if known.saw_every_group else np.nan

    by_size = causes.size_allowance(reading, known.partitions, write_rate)
    window = np.fmin(reading.limits.age_window[roster.topic_of_pair], runs.least_known(by_size.window))
    acts = activity.track(reading, visited, window, now, stamp)
    pace = pace_samples.measure(reading, acts, ages, window, now)
    known.losses.find(reading, acts, logs, now, stamp)
    # While a gap waits to be judged, the time of its first record is kept: it names the cause.
    awaiting = (commits.covered < reading.start) & ~commits.proven_loss
    np.copyto(commits.front, ages.safe, where=~np.isnan(ages.safe) & ~awaiting)

    from_leaving = known.groups.is_kind(roster, GroupKind.CLASSIC) & ~pairs.group_has_members
    retention = np.where(known.groups.is_kind(roster, GroupKind.SHARE), np.inf, known.configs.commit_retention())
    deadlines = {
        Cause.TIME: causes.time(reading, ages, pace, now),
        Cause.SIZE: causes.size(reading, by_size, pace),
        Cause.TOMBSTONES: causes.tombstones(reading, ages, pace, now),
        Cause.OFFSETS: causes.offsets(reading, acts, from_leaving, retention, now),
    }
    figures.count_down(pairs, now)
    figures.update(reading, acts, ages, pace, deadlines, now)
    pairs.observed_at[reading.complete] = now
    pairs.polls_observed[runs.any(reading.known)] += 1

    limited = reading.known & np.isfinite(reading.limits.bytes)[reading.topic]
    unsized = limited & np.isnan(by_size.headroom) & (pick(logs.size, reading.row, -1) >= 0)
    return Assessment(bool(acts.woke.any()), unsized)
