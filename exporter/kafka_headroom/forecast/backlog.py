"""The bytes that each commit has not read. No API tells them, so records count at the size that they arrived with."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Floats, Ints
from kafka_headroom.arrays.samples import push
from kafka_headroom.arrays.table import ReadOnly, column
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.tables import CommitTable
from kafka_headroom.model.poll.observation import RecordSizes

STRETCHES = 4
SAME_SIZE = 0.15  # a change in the size of records by more than this share begins a stretch


@dataclass
class UnreadStretches(CommitTable):
    """Unread offsets that were seen to arrive, as stretches of one record size, newest first."""

    offsets: Floats = column(0, np.float32, STRETCHES)
    bytes_per_offset: Floats = column(0, np.float32, STRETCHES)


@dataclass(frozen=True)
class Backlog(ReadOnly):
    """One line for each commit asked about, with its stretches in the order in which they will be read."""

    offsets: Floats
    bytes_per_offset: Floats  # NaN without sizes
    total_bytes: Floats


def update(history: UnreadStretches, progress: Progress, sizes: RecordSizes, lines: Ints) -> Backlog:
    seen, unread = progress.seen, progress.never_read[lines]
    average, latest = sizes.average[seen.row[lines]], sizes.latest[seen.row[lines]]
    offsets, each = history.offsets[lines].astype(np.float64), history.bytes_per_offset[lines].astype(np.float64)
    watched = ~progress.first_sight[lines] & ~np.isnan(latest)
    arrived = np.where(watched, np.clip(seen.end[lines] - progress.end_before[lines], 0, unread), 0)
    _add(offsets, each, arrived, np.nan_to_num(latest))
    offsets = np.diff(np.minimum(np.cumsum(offsets, axis=1), unread[:, None]), axis=1, prepend=0)
    history.offsets[lines], history.bytes_per_offset[lines] = offsets, each

    # What came before that counts at the average of the rest of the log.
    in_log, seen_offsets, seen_bytes = (seen.end - seen.start)[lines], offsets.sum(axis=1), (offsets * each).sum(axis=1)
    earlier = np.maximum(in_log * average - seen_bytes, 0) / np.maximum(in_log - seen_offsets, 1)
    return Backlog(
        offsets=np.column_stack([unread - seen_offsets, offsets[:, ::-1]]),
        bytes_per_offset=np.column_stack([earlier, each[:, ::-1]]),
        total_bytes=np.minimum(seen_bytes + (unread - seen_offsets) * earlier, in_log * average),
    )


def time_to_fill(backlog: Backlog, room: Floats, pace: Floats, write_rate: Floats, latest: Floats) -> Floats:
    """Until the backlog has grown by `room` bytes, if `pace` offsets are read for each one written.

    A reader that holds its ground in offsets still loses it in bytes, for as long as it reads smaller records.
    """
    offsets = np.column_stack([backlog.offsets, np.full(len(room), np.inf)])
    with np.errstate(divide="ignore", invalid="ignore"):
        read_rate = (np.maximum(pace, 0) * write_rate)[:, None]
        growth = (write_rate * latest)[:, None] - read_rate * np.column_stack([backlog.bytes_per_offset, latest])
        takes = np.where(offsets > 0, offsets / read_rate, 0)
        begins, grown = (np.cumsum(np.insert(each[:, :-1], 0, 0, axis=1), axis=1) for each in (takes, growth * takes))
        full_after = np.maximum(room[:, None] - grown, 0) / growth
    fills = (offsets > 0) & (growth > 0) & (full_after <= takes)
    return np.where(np.isnan(pace), np.nan, np.where(fills, begins + full_after, np.inf).min(axis=1))


def _add(offsets: Floats, each: Floats, arrived: Floats, size: Floats) -> None:
    begins = np.flatnonzero((arrived > 0) & (offsets[:, 0] > 0) & (np.abs(size - each[:, 0]) > SAME_SIZE * each[:, 0]))
    _make_room(offsets, each, begins[offsets[begins, -1] > 0])
    push(offsets, begins, 0)
    push(each, begins, 0)
    each[:, 0] += (size - each[:, 0]) * arrived / np.maximum(offsets[:, 0] + arrived, 1)
    offsets[:, 0] += arrived


def _make_room(offsets: Floats, each: Floats, full: Ints) -> None:
    """Joins the two neighbours between which that misplaces the fewest bytes, which leaves the last place free."""
    counts, sizes, lines = offsets[full], each[full], np.arange(len(full))
    newer = np.argmin(np.minimum(counts[:, :-1], counts[:, 1:]) * np.abs(np.diff(sizes, axis=1)), axis=1)
    older = lines, newer + 1
    joined = counts[lines, newer] + counts[older]
    sizes[lines, newer] += (sizes[older] - sizes[lines, newer]) * counts[older] / joined
    counts[lines, newer] = joined
    places = np.arange(STRETCHES)
    source = np.minimum(places + (places > newer[:, None]), STRETCHES - 1)
    offsets[full], each[full] = np.take_along_axis(counts, source, 1), np.take_along_axis(sizes, source, 1)
