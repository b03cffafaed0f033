"""How each commit has moved since it was last seen, and what is still unread behind it."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats, Ints
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.arrays.table import ReadOnly, column
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.model.poll.observation import CommitOffsets


@dataclass
class PairSightings(PairTable):
    first_seen: Floats = column(np.nan)
    observed_at: Floats = column(np.nan)  # when all of its commits were last read
    polls_observed: Ints = column(0, np.int64)
    config_shown: Flags = column(False, np.bool_)


@dataclass
class LastOffsets(CommitTable):
    offset: Ints = column(-1, np.int64)  # these five as they were last read together
    start: Ints = column(-1, np.int64)
    end: Ints = column(-1, np.int64)
    past_markers: Ints = column(-1, np.int64)
    batch: Codes = column(Batch.UNKNOWN, np.int8)
    covered: Ints = column(-1, np.int64)  # the highest that `past_markers` has been


@dataclass(frozen=True)
class Progress(ReadOnly):
    """This poll's commits beside the last ones."""

    seen: CommitOffsets
    # For each pair:
    complete: Flags  # all of its commits are known
    appeared: Flags
    first_seen: Floats
    observed_before: Floats
    # For each commit:
    offset_before: Ints
    start_before: Ints
    end_before: Ints
    batch_before: Codes
    covered_before: Ints
    covered: Ints
    first_sight: Flags
    moved: Flags
    rewound: Flags
    recovering: Flags  # it was rewound into what it had skipped
    position: Ints  # the first unread offset that is still in the log
    unread: Floats

    @property
    def pair(self) -> Ints:
        return self.seen.index.pair

    @property
    def by_pair(self) -> Runs:
        return self.seen.index.by_pair


def truncated(last: LastOffsets, seen: CommitOffsets) -> Flags:
    """The log ends before what the group had read, so its offsets will be used again for other records."""
    return seen.known & (seen.end < last.covered)


def update(
    pairs: PairSightings,
    last: LastOffsets,
    seen: CommitOffsets,
    config_shown: Flags,
    skipped: tuple[Ints, Ints],
    now: float,
) -> Progress:
    """`skipped` is the range that each commit last jumped over, which a rewind into it makes unread again."""
    known, by_pair, (skipped_from, skipped_to) = seen.known, seen.index.by_pair, skipped
    moved = known & (last.offset >= 0) & (seen.offset != last.offset)
    rewound = moved & (seen.offset < last.offset)
    recovering = rewound & (seen.offset < skipped_to)
    covered_before = np.where(recovering, np.maximum(seen.offset, skipped_from), last.covered)
    np.maximum(covered_before, seen.past_markers, out=last.covered)
    position = np.maximum(seen.past_markers, seen.start)
    appeared = by_pair.filled & np.isnan(pairs.first_seen)
    pairs.first_seen[appeared] = now
    progress = Progress(
        seen=seen,
        complete=by_pair.filled & ~by_pair.any(~known),
        appeared=appeared,
        first_seen=pairs.first_seen,
        observed_before=pairs.observed_at.copy(),
        offset_before=last.offset.copy(),
        start_before=last.start.copy(),
        end_before=last.end.copy(),
        batch_before=last.batch.copy(),
        covered_before=covered_before,
        covered=last.covered,
        first_sight=known & (last.offset < 0),
        moved=moved,
        rewound=rewound,
        recovering=recovering,
        position=position,
        unread=np.where(known, seen.end - position, np.nan),
    )
    np.copyto(last.offset, seen.offset, where=known)
    np.copyto(last.start, seen.start, where=known)
    np.copyto(last.end, seen.end, where=known)
    np.copyto(last.past_markers, seen.past_markers, where=known)
    np.copyto(last.batch, seen.batch, where=known)
    pairs.observed_at[progress.complete] = now
    pairs.polls_observed[by_pair.any(known)] += 1
    pairs.config_shown[:] = config_shown
    return progress
