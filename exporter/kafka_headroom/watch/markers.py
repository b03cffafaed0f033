"""Telling transaction markers from records, so that an idle transactional topic shows neither lag nor loss."""

import numpy as np

from kafka_headroom.arrays import Flags, Ints
from kafka_headroom.arrays.runs import first_of_each_row
from kafka_headroom.model.cluster.protocol import Batch, Cluster
from kafka_headroom.watch.effort import Effort
from kafka_headroom.watch.partitions import LogState
from kafka_headroom.watch.reading import Reading

LONGEST_TAIL = 16  # offsets: a longer lag is taken to hold records


def step_over_markers(cluster: Cluster, reading: Reading, logs: LogState, effort: Effort) -> None:
    """Only where a commit and its log stand still; or at an idle commit, to be able to prove a loss of one offset."""
    state = reading.roster.commits
    quiet_tail = (reading.unread <= LONGEST_TAIL) & (reading.first_sight | (reading.end == reading.end_before))
    worth_a_look = (reading.unread > 0) & ~reading.moved & (quiet_tail | state.idle)
    waiting = np.flatnonzero(worth_a_look & (state.batch == Batch.UNKNOWN) & (state.past_markers >= reading.start))
    for _ in range(LONGEST_TAIL if effort.cold else 1):
        waiting = waiting[~logs.read_denied[reading.row[waiting]]]
        if not len(waiting):
            break
        waiting = _look(cluster, reading, logs, waiting, effort.lookups)
    reading.locate_unread()


def _look(cluster: Cluster, reading: Reading, logs: LogState, waiting: Ints, limit: int) -> Ints:
    """One request to each broker. Returns the commits that are still worth a look."""
    state, rows = reading.roster.commits, reading.row[waiting]
    offsets = state.past_markers[waiting]
    chosen = first_of_each_row(rows, -reading.unread[waiting], limit)
    batches = cluster.batches(rows[chosen], offsets[chosen])
    logs.read_denied[rows[chosen][batches <= Batch.DENIED]] = True

    # Groups at the same offset share the answer.
    at = np.minimum(np.searchsorted(rows[chosen], rows), len(chosen) - 1)
    asked = (rows[chosen][at] == rows) & (offsets[chosen][at] == offsets)
    marker = asked & (batches[at] == Batch.MARKER)
    state.batch[waiting[asked & (batches[at] == Batch.RECORDS)]] = Batch.RECORDS
    state.past_markers[waiting[marker]] += 1
    again: Flags = ~asked | (marker & (offsets + 1 < reading.end[waiting]))
    return waiting[again]
