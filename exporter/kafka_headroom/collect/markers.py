"""Telling transaction markers from records, so that an idle transactional topic shows neither lag nor loss."""

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Ints
from kafka_headroom.arrays.runs import first_of_each_row
from kafka_headroom.collect.budget import Budget
from kafka_headroom.collect.commits import Positions
from kafka_headroom.model.cluster.protocol import Batch, Cluster
from kafka_headroom.model.poll.focus import CommitFocus

LONGEST_TAIL = 16  # offsets: a longer lag is taken to hold records


def step_over_markers(
    cluster: Cluster, commits: Positions, last: CommitFocus, refused: Flags, budget: Budget
) -> tuple[Ints, Codes]:
    """Each commit moved over the markers that follow it, and what lies there. Rows that refuse are added to `refused`.

    It looks only where a commit and its log stand still; or at an idle commit, so as to prove a loss of one offset.
    """
    changed = commits.moved | commits.first_sight
    past_markers = np.where(changed, commits.offset, last.past_markers)
    batch = np.where(changed, np.int8(Batch.UNKNOWN), last.batch)
    unread = np.where(commits.known & (past_markers >= commits.start), commits.end - past_markers, 0)
    quiet_tail = (unread <= LONGEST_TAIL) & (commits.first_sight | (commits.end == last.end))
    idle = last.idle & ~commits.truncated
    waiting = np.flatnonzero((unread > 0) & ~commits.moved & (quiet_tail | idle) & (batch == Batch.UNKNOWN))
    for _ in range(LONGEST_TAIL if budget.cold else 1):
        waiting = waiting[~refused[commits.row[waiting]]]
        if not len(waiting):
            break
        rows, offsets = commits.row[waiting], past_markers[waiting]
        chosen = first_of_each_row(rows, -unread[waiting].astype(np.float64), budget.lookups)
        batches = cluster.batches(rows[chosen], offsets[chosen])
        refused[rows[chosen][batches <= Batch.DENIED]] = True

        # Groups at the same offset share the answer.
        at = np.minimum(np.searchsorted(rows[chosen], rows), len(chosen) - 1)
        asked = (rows[chosen][at] == rows) & (offsets[chosen][at] == offsets)
        marker = asked & (batches[at] == Batch.MARKER)
        batch[waiting[asked & (batches[at] == Batch.RECORDS)]] = Batch.RECORDS
        past_markers[waiting[marker]] += 1
        waiting = waiting[~asked | (marker & (offsets + 1 < commits.end[waiting]))]
    return past_markers, batch
