"""Logs that have lost their tail, as after an unclean election or a disk failure."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kafka_headroom.arrays import Flags, Ints, pick
from kafka_headroom.arrays.runs import repeat_number
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Cluster, Offsets


class EarlierEnds(NamedTuple):
    """Log ends from earlier polls, with their leader epochs. A row may come more than once, and -1 is none."""

    row: Ints
    end: Ints
    epoch: Ints


def find_truncations(cluster: Cluster, ends: Offsets, *earlier: EarlierEnds) -> tuple[Offsets, list[Ints]]:
    """For each earlier end, the offset at which its log has since been cut, or -1.

    Also returns `ends`, with a fault wherever that cannot be told yet, so that the next poll asks again.
    """
    places = [np.flatnonzero(_has_changed(each, ends)) for each in earlier]
    points = [np.full(len(each.row), -1, np.int64) for each in earlier]
    if not any(map(len, places)):
        return ends, points
    row, old_end, old_epoch = np.hstack(
        [[values[at] for values in each] for each, at in zip(earlier, places, strict=True)]
    )
    end, epoch = ends.offset[row], ends.epoch[row]
    epoch_end, unanswered = np.full(len(row), -1, np.int64), np.zeros(len(row), np.bool_)
    asked = (old_epoch >= 0) & (epoch > old_epoch)
    epoch_end[asked], unanswered[asked] = _epoch_ends(cluster, row[asked], old_epoch[asked])
    point = np.where(epoch_end >= 0, epoch_end, end)
    # A new leader's high watermark may still trail what it holds, and a deposed leader knows only the past.
    unsure = unanswered | ((end < old_end) & (point >= old_end)) | ((epoch >= 0) & (epoch < old_epoch))
    point[np.isin(row, row[unsure]) | (point >= old_end)] = -1
    for result, at, found in zip(points, places, np.split(point, np.cumsum(list(map(len, places)))), strict=False):
        result[at] = found
    fault = ends.fault.copy()
    fault[row[unsure]] = Fault.UNAVAILABLE
    return replace(ends, fault=fault), points


def _has_changed(earlier: EarlierEnds, ends: Offsets) -> Flags:
    end = pick(ends.answered, earlier.row, -1)
    changed: Flags = (end < earlier.end) | (pick(ends.epoch, earlier.row, -1) != earlier.epoch)
    return changed & (end >= 0) & (earlier.end > 0)


def _epoch_ends(cluster: Cluster, rows: Ints, epochs: Ints) -> tuple[Ints, Flags]:
    """-1 where the broker does not know or will not say. The flags are for those worth asking again."""
    (rows, epochs), places = np.unique(np.stack([rows, epochs]), axis=1, return_inverse=True)
    result, repeat = Offsets.unavailable(len(rows)), repeat_number(rows)
    for number in range(repeat.max(initial=-1) + 1):
        reply = cluster.epoch_ends(rows[distinct := repeat == number], epochs[distinct])
        result.offset[distinct], result.fault[distinct] = reply.offset, reply.fault
    return result.answered[places.ravel()], result.fault[places.ravel()] == Fault.UNAVAILABLE
