"""How each commit has moved since it was last seen, and what is still unread behind it."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats, Ints
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.arrays.table import ReadOnly, column
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.model.poll.observation import Basis, CommitOffsets


@dataclass
class PairSightings(PairTable):
    first_seen: Floats = column(np.nan)
    observed_at: Floats = column(np.nan)  # when all of its commits were last read
    polls_observed: Ints = column(0, np.int64)
    first_partitions: Ints = column(-1, np.int64)  # how many its topic had at first, and when it was last listed
    partitions: Ints = column(-1, np.int64)


@dataclass
class LastOffsets(CommitTable):
    """Each commit as in the last CommitOffsets in which it was known."""

    offset: Ints = column(-1, np.int64)
    basis: Codes = column(Basis.COMMIT, np.int8)
    cut_off: Ints = column(-1, np.int64)
    epoch: Ints = column(-1, np.int32)
    start: Ints = column(-1, np.int64)
    end: Ints = column(-1, np.int64)
    end_epoch: Ints = column(-1, np.int32)
    past_markers: Ints = column(-1, np.int64)
    batch: Codes = column(Batch.UNKNOWN, np.int8)
    covered: Ints = column(-1, np.int64)  # the highest that `past_markers` has been


@dataclass(frozen=True)
class Progress(ReadOnly):
    """This poll's commits beside the last ones."""

    seen: CommitOffsets
    # For each pair:
    complete: Flags  # all of its commits are known
    counted: Flags  # it has a commit, had one or is expected to; else members only hold its topic
    appeared: Flags
    first_seen: Floats
    observed_before: Floats
    # For each commit:
    offset_before: Ints
    basis_before: Codes
    epoch_before: Ints
    start_before: Ints
    end_before: Ints
    batch_before: Codes
    covered_before: Ints
    covered: Ints
    first_sight: Flags
    moved: Flags
    written: Flags  # the commit was certainly made since the last poll
    rewound: Flags
    recovering: Flags  # it was rewound into what it had skipped
    unread: Floats  # offsets in the log from the commit on
    never_read: Floats  # the same from `covered` on, which is less while a group reads records again

    @property
    def pair(self) -> Ints:
        return self.seen.index.pair

    @property
    def rereading(self) -> Flags:
        return self.never_read < self.unread

    @property
    def by_pair(self) -> Runs:
        return self.seen.index.by_pair


def began_to_count(last: LastOffsets, seen: CommitOffsets) -> Flags:
    """The pairs whose members held the topic without a commit until now."""
    return seen.index.by_pair.any(seen.known & (last.basis == Basis.HELD) & (seen.basis != Basis.HELD))


def update(
    pairs: PairSightings,
    last: LastOffsets,
    seen: CommitOffsets,
    partitions: Ints,
    skipped: tuple[Ints, Ints],
    now: float,
) -> Progress:
    """`partitions` is the count of each pair's topic, or -1.

    `skipped` spans what each commit has jumped over, which a rewind into it makes unread again.
    """
    known, by_pair, (skipped_from, skipped_to) = seen.known, seen.index.by_pair, skipped
    committed = known & (seen.basis == Basis.COMMIT)
    moved = committed & (last.offset >= 0) & (seen.offset != last.offset)
    rewound = moved & (seen.offset < last.offset)
    recovering = rewound & (seen.offset < skipped_to)
    covered_before = np.where(recovering, np.maximum(seen.offset, skipped_from), last.covered)
    np.maximum(covered_before, seen.past_markers, out=last.covered)
    appeared = by_pair.filled & np.isnan(pairs.first_seen)
    pairs.first_seen[appeared] = now
    progress = Progress(
        seen=seen,
        complete=by_pair.all(known),
        counted=by_pair.any(seen.basis != Basis.HELD),
        appeared=appeared,
        first_seen=pairs.first_seen,
        observed_before=pairs.observed_at.copy(),
        offset_before=last.offset.copy(),
        basis_before=last.basis.copy(),
        epoch_before=last.epoch.copy(),
        start_before=last.start.copy(),
        end_before=last.end.copy(),
        batch_before=last.batch.copy(),
        covered_before=covered_before,
        covered=last.covered,
        first_sight=known & (last.offset < 0),
        moved=moved,
        written=moved | (committed & (last.basis != Basis.COMMIT)),
        rewound=rewound,
        recovering=recovering,
        unread=np.where(known, seen.end - np.maximum(seen.past_markers, seen.start), np.nan),
        never_read=np.where(known, np.maximum(seen.end - np.maximum(last.covered, seen.start), 0), np.nan),
    )
    for name in ("offset", "basis", "cut_off", "epoch", "start", "end", "end_epoch", "past_markers", "batch"):
        np.copyto(getattr(last, name), getattr(seen, name), where=known, casting="same_kind")
    pairs.observed_at[progress.complete] = now
    pairs.polls_observed[by_pair.any(known)] += 1
    np.copyto(pairs.first_partitions, partitions, where=pairs.first_partitions < 0)
    np.copyto(pairs.partitions, partitions, where=partitions >= 0)
    return progress
