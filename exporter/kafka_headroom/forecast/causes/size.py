"""`retention.bytes`: a record can go once that many bytes follow it."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints, pick
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast.causes.deadline import Allowance, CommitDeadlines, lines_of, time_to_loss
from kafka_headroom.forecast.logs import LogHistory
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.pace import Pace
from kafka_headroom.forecast.tables import CommitTable
from kafka_headroom.model.poll.observation import LimitColumns, RecordSizes


@dataclass
class UnreadSizes(CommitTable):
    bytes_per_offset: Floats = column(np.nan, np.float32)  # of what is unread, on topics with a size limit


def update(
    history: UnreadSizes,
    progress: Progress,
    limits: LimitColumns,
    logs: LogHistory,
    sizes: RecordSizes,
    write_rate: Floats,
) -> Allowance:
    """For every commit, NaN where size does not apply. The pace needs it, since its span depends on the window."""
    seen = progress.seen
    lines = np.flatnonzero(np.isfinite(limits.bytes)[progress.pair] & seen.known)
    rows, limit = seen.row[lines], limits.bytes[progress.pair[lines]]
    unread_bytes = _unread_bytes(history, progress, lines, sizes.average[rows], sizes.latest[rows])
    room = np.maximum(limit, 1)
    by_bytes = _at_speed(room - unread_bytes, room, write_rate[rows] * sizes.latest[rows])
    by_cuts = _by_cuts(logs, rows, progress.position[lines], limit, write_rate[rows])
    measured = ~np.isnan(by_bytes.headroom)
    never_written = ~measured & np.isnan(by_cuts.headroom) & (seen.start == seen.end)[lines] & (logs.size[rows] >= 0)
    headroom, window = np.full((2, len(seen.row)), np.nan)
    headroom[lines] = np.select([measured, never_written], [by_bytes.headroom, np.inf], by_cuts.headroom)
    window[lines] = np.select([measured, never_written], [by_bytes.window, np.inf], by_cuts.window)
    return Allowance(headroom, window)


def deadlines(progress: Progress, limits: LimitColumns, of_all: Allowance, pace: Pace) -> CommitDeadlines:
    applies = np.isfinite(limits.bytes)
    lines = lines_of(applies, progress)
    allowance = Allowance(of_all.headroom[lines], of_all.window[lines])
    left = time_to_loss(allowance, pace.in_offsets[lines], progress.unread[lines], pace.offsets_per_second[lines])
    return CommitDeadlines(applies, limits.known, lines, allowance, left)


def unmeasured(progress: Progress, limits: LimitColumns, logs: LogHistory, allowance: Allowance) -> Flags:
    """The commits whose size limit gives no deadline although the brokers show sizes."""
    limited = progress.seen.known & np.isfinite(limits.bytes)[progress.pair]
    return limited & np.isnan(allowance.headroom) & (pick(logs.size, progress.seen.row, -1) >= 0)


def _unread_bytes(history: UnreadSizes, progress: Progress, lines: Ints, average: Floats, latest: Floats) -> Floats:
    """No API tells it. What we saw arrive counts at the size that it had, since the log's average lags behind."""
    each, unread = history.bytes_per_offset, progress.unread[lines]
    written = progress.seen.end[lines] - progress.end_before[lines]
    arrived = np.where(progress.first_sight[lines], 0, np.minimum(written, unread))
    earlier = np.where(np.isnan(each[lines]) | progress.rewound[lines], average, each[lines])
    total = (unread - arrived) * earlier + arrived * latest
    each[lines] = total / np.where(unread > 0, unread, np.nan)
    return np.maximum(total, unread * average)


def _by_cuts(logs: LogHistory, rows: Ints, position: Ints, limit: Floats, write_rate: Floats) -> Allowance:
    """From how fast the limit has been moving the log start. For refused sizes, and for tiered logs."""
    end, largest = logs.end[rows], logs.cut_largest[rows]
    with np.errstate(divide="ignore", invalid="ignore"):
        # Cuts come in whole segments, so under 1 is more likely noise than records that have shrunk.
        removed_per_written = np.maximum(logs.cut_removed[rows] / logs.cut_written[rows], 1)
        owed = removed_per_written * (end - logs.cut_end[rows])
    # A cut that is long overdue shows that something else had moved the start.
    cutting = (logs.cut_limit[rows] == limit) & (owed <= 3 * largest)
    # Where the start would be by now if it moved smoothly instead of a segment at a time.
    edge: Floats = np.where(cutting, logs.start[rows] + np.minimum(owed, largest), np.nan)
    speed = np.where(cutting, removed_per_written * write_rate, np.nan)
    return _at_speed(position - edge, np.where(end > edge, end - edge, np.nan), speed)


def _at_speed(room: Floats, whole: Floats, speed: Floats) -> Allowance:
    """Without writes nothing is cut, however full the log is."""
    with np.errstate(divide="ignore", invalid="ignore"):
        window = whole / speed
        return Allowance(np.where(np.isfinite(window), room / speed, window), window)
