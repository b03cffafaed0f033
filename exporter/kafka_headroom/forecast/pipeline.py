"""The forecast's steps, in order. Each gets its own tables to write, and the others' results to read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags
from kafka_headroom.forecast import activity, deadlines, departures, logs, moves, offsets, pace, rates, rhythm, status
from kafka_headroom.forecast.causes import commit_expiry, size, time, tombstones
from kafka_headroom.forecast.history import History
from kafka_headroom.forecast.losses import overtaking, recovery, vanishing
from kafka_headroom.forecast.losses.recorder import Recorder
from kafka_headroom.forecast.partitions import partitions_of
from kafka_headroom.forecast.results import pairs_of
from kafka_headroom.forecast.risk import note_risks
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.partition import PartitionStatus
from kafka_headroom.model.forecast.snapshot import Pairs
from kafka_headroom.model.poll.observation import Observation, Unknown, UnknownKind
from kafka_headroom.model.watch_options import WatchOptions

_UNMEASURED = "the size limit cannot be measured yet (tiered storage, or no write rate)"


@dataclass(frozen=True)
class Forecast:
    pairs: Pairs
    partitions: Sequence[PartitionStatus]  # only with the option `each_partition`
    unknown: Sequence[Unknown]  # beyond what the observation lacks
    losses: Sequence[Loss]  # the rows that are new or have changed
    urgent: bool  # a page or a new row depends on the history as it is now, so it must be saved


def forecast(history: History, seen: Observation, options: WatchOptions) -> Forecast:
    """Updates `history` in place."""
    now, index, ages, members = seen.now, seen.commits.index, seen.ages, seen.members
    limits, outlook = seen.limits.take(seen.topic_of_pair), _follow(history, seen)
    recorder = _recorder(history, seen.time)
    last_logs, last_losses = history.logs.read_only(), history.commit_losses.read_only()
    last_activity, was_idle = history.pair_activity.read_only(), history.commit_activity.read_only().idle

    start_moved = logs.update(history.logs, seen.logs, seen.sizes.log_bytes, seen.survey.oldest, seen.limits, now)
    partitions = seen.logs.topology.partitions_of(seen.topic_of_pair)
    skipped = last_losses.skipped_from, last_losses.skipped_to
    progress = offsets.update(history.sightings, history.offsets, seen.commits, partitions, skipped, now)
    by_size = size.update(
        history.usual_windows,
        history.stretches,
        progress,
        limits,
        last_logs,
        seen.sizes,
        seen.logs.offsets_per_second,
        now,
    )
    window = np.fmin(limits.age_window, np.maximum(by_size.window, by_size.least_window))
    moved = moves.update(
        history.habits, history.moves, progress, was_idle, members.on_topic, last_activity.commit_gap, now
    )
    active = activity.update(
        history.pair_activity,
        history.commit_activity,
        progress,
        moved,
        members,
        last_losses.first_unread_time,
        window,
        now,
        seen.time,
    )
    overtakings = overtaking.record(
        recorder, seen, progress, moved, active, outlook, last_logs, limits, one_shot=options.one_shot
    )
    speed = pace.update(
        history.pair_samples,
        history.commit_samples,
        progress,
        moved,
        active,
        overtakings,
        ages,
        np.fmin(window, by_size.window),
        now,
    )
    runs = rhythm.update(history.rhythm, progress, active, speed.oldest_unread, ages.young, window, now)

    tombstones.update(history.tombstone_windows, history.earlier_tombstones, progress, limits, now)
    raises = history.tombstone_windows.read_only(), history.earlier_tombstones.read_only()
    causes = {
        Cause.TIME: time.deadlines(progress, limits, ages, last_losses.first_unread_time, speed, now),
        Cause.SIZE: size.deadlines(progress, limits, by_size, speed),
        Cause.TOMBSTONES: tombstones.deadlines(*raises, progress, limits, ages, active, speed, now),
        Cause.OFFSETS: commit_expiry.deadlines(progress, members, active, seen.commit_retention, now),
    }
    causes = {cause: rhythm.allow_for(runs, each, progress) for cause, each in causes.items()}
    countdown = deadlines.update(history.deadlines, causes, progress, active, limits, now)
    windows = size.shown_windows(countdown.deadlines.window, history.usual_windows)
    sooner = commit_expiry.may_be_sooner(causes[Cause.OFFSETS], seen, progress, active)
    status.update(history.status, seen, progress, active, speed, countdown, windows, sooner)
    jumped = overtakings.overtaken | ((moved.by_tool | moved.by_tool_again) & ~progress.rewound)
    rates.update(history.rates, seen, progress, jumped, active, history.status.read_only(), window)
    advanced = history.moves.advances_seen > 0
    each = partitions_of(seen, progress, active, advanced, causes) if options.each_partition else ()

    vanished, dropped = departures.gone_commits(history.absences, seen.commits)
    expiry, last = countdown.deadlines.headroom[:, Cause.OFFSETS], history.offsets.read_only()
    vanishing.record_vanished(recorder, vanished, seen, last, active, last_logs, expiry, progress.first_seen)
    deleted, observed_at = dropped & (seen.topic_of_pair < 0)[index.pair], history.sightings.read_only().observed_at
    vanishing.record_deleted_topics(recorder, deleted, last, active.pairs.left_behind, observed_at)
    recovery.follow_commits(history.open_losses, seen, progress, jumped | last_losses.proven)
    expired = recovery.follow_expired(history.open_losses, seen)
    if (changed := start_moved | (seen.logs.truncated_to >= 0)).any() or seen.all_configs_read:
        recovery.follow_logs(history.open_losses, seen.logs, last_logs.start, changed, options.topics)

    unmeasured = size.unmeasured(progress, last_logs, by_size)
    unknown = Unknown.of_commits(UnknownKind.SIZE, index, unmeasured, _UNMEASURED, withheld=False)
    # An outage of the whole cluster says nothing about one pair, however long it lasts.
    unreadable = departures.long_unreadable(history.sightings.read_only(), now) & (seen.error is None)
    history.follow(index.without_commits(dropped | unreadable[index.pair]))
    _forget_departed(history, index.by_pair.filled & ~progress.counted, expired, seen.time)
    losses, any_new = history.open_losses.take_changes()
    pairs = pairs_of(history)
    note_risks(history.risks, pairs.risk, seen.time)
    return Forecast(pairs, each, unknown, losses, urgent=any_new or bool(active.woke.any()))


def _follow(history: History, seen: Observation) -> overtaking.Outlook:
    """Gives the history this poll's lines, and records what went with the logs that are gone."""
    index, old = seen.commits.index, history.index
    if index.pairs is not old.pairs:
        lines, same_topic = old.pairs.lines_in(index.pairs)
        made_again, left_behind = ((lines >= 0) & ~same_topic)[old.pair], history.pair_activity.left_behind
        vanishing.record_deleted_topics(
            _recorder(history, seen.time),
            made_again,
            history.offsets.read_only(),
            left_behind,
            history.sightings.observed_at,
        )
    history.follow_topology(seen.logs.topology)
    history.follow(index)
    last, was_idle = history.offsets.read_only(), history.commit_activity.read_only().idle
    vanishing.record_truncations(
        _recorder(history, seen.time), seen.commits, last, was_idle, history.sightings.observed_at
    )
    history.clear_pairs(offsets.began_to_count(last, seen.commits))
    history.clear_commits(seen.commits.afresh)
    return deadlines.outlook(history.deadlines.read_only(), history.sightings.observed_at)


def _recorder(history: History, wall_time: float) -> Recorder:
    tables = history.loss_totals, history.commit_losses, history.open_losses, history.risks.read_only()
    return Recorder(*tables, history.cluster_id, history.index, wall_time)


def _forget_departed(history: History, only_held: Flags, expired: Flags, wall_time: float) -> None:
    index, totals = history.index, history.loss_totals
    was_active = ~np.isnan(history.pair_activity.last_active) & ~only_held
    shown = was_active | ~np.isnan(np.fmax(totals.last_proven, totals.last_suspected))
    just_left, forgotten = departures.departed_pairs(
        history.departures, index.by_pair.filled, shown, expired & was_active, wall_time
    )
    history.clear_pairs(just_left)
    history.open_losses.forget(index.pairs.names[pair][:2] for pair in np.flatnonzero(forgotten).tolist())
    history.follow(index.without_pairs(forgotten))
