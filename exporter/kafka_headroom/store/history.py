"""The names under which the forecast's history is stored. They are part of the format, so they never change."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kafka_headroom.forecast.history import History
from kafka_headroom.model.poll.index import CommitIndex, PairIndex
from kafka_headroom.model.store import Memory, Store
from kafka_headroom.model.watch_options import WatchOptions


def _columns(history: History) -> dict[str, NDArray[Any]]:
    """A column that is not listed starts blank after a restart, as does one that an older database lacks."""
    return {
        "pair.first_seen": history.sightings.first_seen,
        "pair.observed_at": history.sightings.observed_at,
        "pair.first_partitions": history.sightings.first_partitions,
        "pair.partitions": history.sightings.partitions,
        "pair.short_commits": history.habits.short_commits,
        "pair.reached_end": history.habits.reached_end,
        "pair.gives_epochs": history.habits.gives_epochs,
        "pair.departed_at": history.departures.departed_at,
        "pair.last_active": history.pair_activity.last_active,
        "pair.assigned": history.pair_activity.assigned,
        "pair.assigned_at": history.pair_activity.assigned_at,
        "pair.left_behind": history.pair_activity.left_behind,
        "pair.external": history.pair_activity.external,
        "pair.woke_at": history.pair_activity.woke_at,
        "pair.began_at": history.pair_activity.began_at,
        "pair.committed_at": history.pair_activity.committed_at,
        "pair.committed_after": history.pair_activity.committed_after,
        "pair.commit_gaps": history.pair_activity.commit_gaps,
        "pair.commits_seen": history.pair_activity.commits_seen,
        "pair.long_gaps": history.pair_activity.long_gaps,
        "pair.sample_time": history.pair_samples.time,
        "pair.sample_front": history.pair_samples.oldest_unread,
        "pair.idle": history.pair_samples.idle,
        "pair.resumed_at": history.pair_samples.resumed_at,
        "pair.resumed_front": history.pair_samples.resumed_oldest_unread,
        "pair.moving_since": history.pair_samples.moving_since,
        "pair.failed_run": history.pair_samples.failed_run,
        "pair.last_pace": history.pair_samples.last_pace,
        "pair.lost_at": history.pair_samples.lost_at,
        "pair.rewound_at": history.pair_samples.rewound_at,
        "pair.rhythm_pauses": history.rhythm.pauses,
        "pair.rhythm_kept_until": history.rhythm.kept_until,
        "pair.rhythm_paused_at": history.rhythm.paused_at,
        "pair.rhythm_lag": history.rhythm.lag,
        "pair.rhythm_pausing": history.rhythm.pausing,
        "pair.rhythm_paused_before": history.rhythm.paused_before,
        "pair.rhythm_lag_before": history.rhythm.lag_before,
        "pair.rhythm_back_at": history.rhythm.back_at,
        "pair.rhythm_back_on_time": history.rhythm.back_on_time,
        "pair.rhythm_run_before": history.rhythm.run_before,
        "pair.rhythm_pace_before": history.rhythm.pace_before,
        "pair.usual_size_window": history.usual_windows.seconds,
        "pair.usual_size_window_at": history.usual_windows.seen_at,
        "pair.least_size_window": history.usual_windows.least,
        "pair.tombstone_window": history.tombstone_windows.seconds,
        "pair.tombstone_window_before": history.tombstone_windows.before_raise,
        "pair.tombstone_window_raised_at": history.tombstone_windows.raised_at,
        "pair.state": history.status.state,
        "pair.lag_offsets": history.status.lag_offsets,
        "pair.lag_seconds": history.status.lag_seconds,
        "pair.lost_offsets": history.status.lost_offsets,
        "pair.was_ok": history.risks.was_ok,
        "pair.at_risk_since": history.risks.at_risk_since,
        "pair.expired": history.departures.expired,
        "pair.figures_at": history.deadlines.as_of,
        "pair.cut_at": history.deadlines.cut_at,
        "pair.size_limit": history.deadlines.size_limit,
        "pair.applies": history.deadlines.applies,
        "pair.partition": history.deadlines.partition,
        "pair.headroom": history.deadlines.headroom,
        "pair.window": history.deadlines.window,
        "pair.time_to_loss": history.deadlines.time_to_loss,
        "commit.polls_missing": history.absences.polls,
        "commit.offset": history.offsets.offset,
        "commit.basis": history.offsets.basis,
        "commit.cut_off": history.offsets.cut_off,
        "commit.epoch": history.offsets.epoch,
        "commit.end_epoch": history.offsets.end_epoch,
        "commit.start": history.offsets.start,
        "commit.end": history.offsets.end,
        "commit.past_markers": history.offsets.past_markers,
        "commit.batch": history.offsets.batch,
        "commit.covered": history.offsets.covered,
        "commit.waiting_since": history.commit_activity.waiting_since,
        "commit.idle": history.commit_activity.idle,
        "commit.advances": history.moves.advances,
        "commit.inverse_advances": history.moves.inverse_advances,
        "commit.crossed_start": history.moves.crossed_start,
        "commit.committed_after": history.commit_activity.committed_after,
        "commit.advances_seen": history.moves.advances_seen,
        "commit.sample_offset": history.commit_samples.offset,
        "commit.sample_unread": history.commit_samples.unread,
        "commit.resumed_offset": history.commit_samples.resumed_offset,
        "commit.resumed_unread": history.commit_samples.resumed_unread,
        "commit.stretch_offsets": history.stretches.offsets,
        "commit.stretch_bytes_per_offset": history.stretches.bytes_per_offset,
        "commit.earlier_tombstones_end": history.earlier_tombstones.end,
        "commit.began_below_start": history.commit_losses.began_below_start,
        "commit.generation": history.commit_losses.generation,
        "commit.proven_loss": history.commit_losses.proven,
        "commit.skipped_from": history.commit_losses.skipped_from,
        "commit.skipped_to": history.commit_losses.skipped_to,
        "commit.front": history.commit_losses.first_unread_time,
    }


def memory_of(history: History) -> Memory:
    index, names = history.index, history.index.pairs.names
    texts = {
        "group": [name[0] for name in names],
        "topic": [name[1] for name in names],
        "topic_id": index.pairs.topic_ids,
    }
    return Memory(texts, _columns(history) | {"commit.pair": index.pair, "commit.partition": index.partition})


def recall(store: Store | None, cluster_id: str, options: WatchOptions) -> History:
    """Without the pairs that the options now leave out."""
    memory = store.recall(cluster_id) if store else None  # first, since it may take over losses too
    ledger = [loss for loss in store.losses() if loss.cluster_id == cluster_id] if store else []
    if memory is None or not memory.names:
        return History(cluster_id, CommitIndex.empty(), ledger)
    keys = list(zip(memory.names["group"], memory.names["topic"], strict=True))
    pairs = PairIndex().with_pairs(dict(zip(keys, memory.names["topic_id"], strict=True)), options)
    index = CommitIndex(pairs, memory.arrays["commit.pair"], memory.arrays["commit.partition"])
    history = History(cluster_id, index, ledger)
    for name, column in _columns(history).items():
        if (saved := memory.arrays.get(name)) is not None and (saved.ndim, len(saved)) == (column.ndim, len(column)):
            # A column may have been narrower, as before a cause was added.
            shared = tuple(slice(min(sizes)) for sizes in zip(saved.shape, column.shape, strict=True))
            column[shared] = saved[shared]
    if (each := memory.arrays.get("commit.unread_bytes_per_offset")) is not None and each.shape == index.pair.shape:
        # Earlier releases kept one record size for all that was unread.
        last, stretches = history.offsets, history.stretches
        stretches.offsets[:, 0] = np.where(np.isnan(each), 0, last.end - np.maximum(last.covered, last.start))
        stretches.bytes_per_offset[:, 0] = np.nan_to_num(each)
    unwatched = [not (options.groups.allows(group) and options.topics.allows(topic)) for group, topic in keys]
    history.follow(index.without_pairs(np.array(unwatched, np.bool_)))
    return history
