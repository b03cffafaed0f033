"""What is remembered of each pair and each commit. Times are on the cluster's clock unless they say otherwise."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats, Ints
from kafka_headroom.arrays.table import Columns, column
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.model.forecast.consumer import Cause, State

PACE_SAMPLES = 5
UNDESCRIBED = -1
NAN = np.nan


@dataclass
class PairState(Columns):
    last_active: Floats = column(NAN)  # wall clock
    first_seen: Floats = column(NAN)
    observed_at: Floats = column(NAN)  # when all of it was last read
    polls_observed: Ints = column(0, np.int64, stored=False)
    departed_at: Floats = column(NAN)  # wall clock

    config_shown: Flags = column(False, np.bool_)  # by the cluster, when it last had the topic
    group_has_members: Flags = column(False, np.bool_, stored=False)
    assigned: Codes = column(UNDESCRIBED, np.int8)  # else 1 or 0
    assigned_at: Floats = column(NAN)  # when a member last was
    left_behind: Flags = column(False, np.bool_)
    woke_at: Floats = column(NAN)  # when it was first seen reading
    began_at: Floats = column(NAN)  # it needs no tombstone from before this
    committed_at: Floats = column(NAN)  # the poll that saw its last commit
    committed_after: Floats = column(NAN)  # the poll before that
    commit_gaps: Floats = column(0, width=2)
    commits_seen: Ints = column(0, np.int64)

    sample_time: Floats = column(NAN, width=PACE_SAMPLES)  # newest first
    sample_front: Floats = column(NAN, width=PACE_SAMPLES)  # the timestamp of its oldest unread record
    idle: Flags = column(False, np.bool_)
    resumed_at: Floats = column(NAN)
    resumed_front: Floats = column(NAN)

    # The last figures, which count down from `figures_at` while the pair cannot be read.
    figures_at: Floats = column(NAN)
    stale: Flags = column(False, np.bool_, stored=False)
    in_doubt: Flags = column(False, np.bool_, stored=False)  # an age or config is unknown, or a gap unjudged
    state: Codes = column(State.ACTIVE, np.int8)
    lag_offsets: Floats = column(NAN)
    lag_seconds: Floats = column(NAN)
    lost_offsets: Floats = column(NAN)
    size_limit: Floats = column(NAN)  # the `retention.bytes` that they were for
    applies: Flags = column(False, np.bool_, len(Cause))
    partition: Ints = column(-1, np.int64, len(Cause))
    headroom: Floats = column(NAN, width=len(Cause))
    window: Floats = column(NAN, width=len(Cause))
    time_to_loss: Floats = column(NAN, width=len(Cause))

    lost_offsets_total: Floats = column(0, stored=False)
    last_proven_loss: Floats = column(NAN, stored=False)  # wall clock; the ledger has these two
    last_suspected_loss: Floats = column(NAN, stored=False)


LOSS_TOTALS = ("lost_offsets_total", "last_proven_loss", "last_suspected_loss")


@dataclass
class CommitState(Columns):
    """One line for each partition on which a pair has a commit, sorted by pair and partition."""

    pair: Ints = column(-1, np.int64)
    partition: Ints = column(-1, np.int64)
    polls_missing: Codes = column(0, np.int8)

    offset: Ints = column(-1, np.int64)  # these three as they were last read together
    start: Ints = column(-1, np.int64)
    end: Ints = column(-1, np.int64)
    past_markers: Ints = column(-1, np.int64)  # the commit, moved over the markers that were seen to follow it
    batch: Codes = column(Batch.UNKNOWN, np.int8)  # at `past_markers`
    covered: Ints = column(-1, np.int64)  # the highest that `past_markers` has been
    skipped_from: Ints = column(-1, np.int64)  # its last jump, which a rewind into it makes unread again
    skipped_to: Ints = column(-1, np.int64)

    waiting_since: Floats = column(NAN)  # when this commit was first seen with something after it
    idle: Flags = column(False, np.bool_)  # stopped or stalled
    advances: Floats = column(0, np.float32, 2)
    advances_seen: Ints = column(0, np.int32)
    front: Floats = column(NAN)  # the timestamp of what was first unread; with nothing, the time of the poll
    read_offset: Ints = column(-1, np.int64, stored=False)  # where a record was fetched, and its timestamp
    read_time: Floats = column(NAN, stored=False)
    read_at: Floats = column(NAN, stored=False)

    unread_bytes_per_offset: Floats = column(NAN, np.float32)  # on topics with a size limit

    proven_loss: Flags = column(False, np.bool_)
    recorded_to: Ints = column(-1, np.int64, stored=False)

    sample_offset: Ints = column(-1, np.int64, PACE_SAMPLES)  # taken at the pair's sample times
    sample_unread: Floats = column(0, np.float32, PACE_SAMPLES)
    resumed_offset: Ints = column(-1, np.int64)
    resumed_unread: Floats = column(0, np.float32)
