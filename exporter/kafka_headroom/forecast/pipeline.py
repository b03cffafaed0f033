"""The forecast's steps, in order. Each gets its own tables to write, and the others' results to read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kafka_headroom.forecast import activity, deadlines, departures, logs, offsets, pace, status
from kafka_headroom.forecast.causes import commit_expiry, size, time, tombstones
from kafka_headroom.forecast.history import History
from kafka_headroom.forecast.losses import recording
from kafka_headroom.forecast.results import pairs_of
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.snapshot import Pairs
from kafka_headroom.model.poll.observation import Observation, Unknown, UnknownKind
from kafka_headroom.model.watch_options import WatchOptions

_UNMEASURED = "the size limit cannot be measured yet (tiered storage, or no write rate)"


@dataclass(frozen=True)
class Forecast:
    pairs: Pairs
    unknown: Sequence[Unknown]  # beyond what the observation lacks
    losses: Sequence[Loss]  # the rows that are new or have changed
    urgent: bool  # a page or a new row depends on the history as it is now, so it must be saved


def forecast(history: History, seen: Observation, options: WatchOptions) -> Forecast:
    """Updates `history` in place."""
    now, index, ages = seen.now, seen.commits.index, seen.ages
    limits = seen.limits.take(seen.topic_of_pair)
    history.follow_topology(seen.logs.topology)
    history.follow(index)
    history.clear_commits(offsets.truncated(history.offsets, seen.commits))

    start_moved = logs.update(history.logs, seen.logs, seen.sizes.log_bytes, seen.survey.oldest, seen.limits, now)
    last_logs, last_losses = history.logs.read_only(), history.commit_losses.read_only()
    skipped = last_losses.skipped_from, last_losses.skipped_to
    progress = offsets.update(history.sightings, history.offsets, seen.commits, seen.config_shown, skipped, now)
    by_size = size.update(history.unread_sizes, progress, limits, last_logs, seen.sizes, seen.logs.offsets_per_second)
    window = np.fmin(limits.age_window, index.by_pair.least_known(by_size.window))
    active = activity.update(
        history.pair_activity,
        history.commit_activity,
        progress,
        seen.members,
        last_losses.first_unread_time,
        window,
        now,
        seen.time,
    )
    speed = pace.update(history.pair_samples, history.commit_samples, progress, active, ages, window, now)

    causes = {
        Cause.TIME: time.deadlines(progress, limits, ages, speed, now),
        Cause.SIZE: size.deadlines(progress, limits, by_size, speed),
        Cause.TOMBSTONES: tombstones.deadlines(progress, limits, ages, active, speed, now),
        Cause.OFFSETS: commit_expiry.deadlines(progress, seen.members, active, seen.commit_retention, now),
    }
    countdown = deadlines.update(history.deadlines, causes, progress, active, limits.bytes, now)
    status.update(history.status, progress, active, speed, countdown, ages, limits.known, now)

    recorder = recording.Recorder(history.loss_totals, history.commit_losses, history.open_losses, index, seen.time)
    recording.record_deletions(recorder, progress, active, ages, last_logs, limits, now, one_shot=options.one_shot)
    gone = departures.gone_commits(history.absences, seen.commits.absent)
    expiry = countdown.deadlines.headroom[:, Cause.OFFSETS]
    recording.record_vanished(recorder, gone, seen.commits.row, history.offsets.read_only(), active, last_logs, expiry)
    if start_moved.any() or seen.all_configs_read:
        recording.follow_log_starts(history.open_losses, history.topology, last_logs.start, start_moved, options.topics)

    unknown = Unknown.of_commits(
        UnknownKind.SIZE, index, size.unmeasured(progress, limits, last_logs, by_size), _UNMEASURED
    )
    # An outage of the whole cluster says nothing about one pair, however long it lasts.
    unreadable = departures.long_unreadable(history.sightings.read_only(), now) & (seen.error is None)
    history.follow(index.without_commits(gone | unreadable[index.pair]))
    _forget_departed(history, seen.time)
    losses, any_new = history.open_losses.take_changes()
    return Forecast(pairs_of(history), unknown, losses, urgent=any_new or bool(active.woke.any()))


def _forget_departed(history: History, wall_time: float) -> None:
    index, totals = history.index, history.loss_totals
    shown = ~np.isnan(np.fmax(history.pair_activity.last_active, np.fmax(totals.last_proven, totals.last_suspected)))
    just_left, forgotten = departures.departed_pairs(history.departures, index.by_pair.filled, shown, wall_time)
    history.clear_pairs(just_left)
    history.open_losses.forget(index.pairs.names[pair][:2] for pair in np.flatnonzero(forgotten).tolist())
    history.follow(index.without_pairs(forgotten))
