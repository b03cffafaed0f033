"""`retention.bytes`: a record can go once that many bytes follow it."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints, pick
from kafka_headroom.arrays.table import ReadOnly, column
from kafka_headroom.forecast import backlog
from kafka_headroom.forecast.backlog import Backlog, UnreadStretches
from kafka_headroom.forecast.causes.deadline import (
    SHORTEST_WINDOW,
    Allowance,
    CommitDeadlines,
    at_pace,
    lines_of,
    time_to_loss,
)
from kafka_headroom.forecast.logs import LogHistory
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.pace import Pace
from kafka_headroom.forecast.tables import PairTable
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.model.poll.observation import LimitColumns, RecordSizes
from kafka_headroom.text.units import DAY, MINUTE

FLOOD_WINDOW = 36 * MINUTE  # a quarter of it, less the page's wait and a poll, leaves over 5 minutes of notice
FLOOD_LASTS = DAY  # a shorter window that lasts longer is the usual one
FLOOD_PAUSE = 45  # seconds: after a longer one it was only a burst
USUAL_AFTER = 5 * MINUTE


@dataclass
class UsualWindows(PairTable):
    """The alerts' thresholds are shares of the window, so a flood must not take them down with it."""

    seconds: Floats = column(0)  # the longest of late, up to FLOOD_WINDOW
    seen_at: Floats = column(np.nan)
    written_at: Floats = column(np.nan)  # when writes last kept up the rate that the window rests on
    least: Floats = column(0)  # `seconds`, for as long as they do


@dataclass(frozen=True)
class SizeUse(ReadOnly):
    # For each pair:
    window: Floats  # its shortest, at the present write rate; NaN where size does not apply, or the limit is 0
    least_window: Floats
    # For each commit of the pairs that it applies to:
    lines: Ints
    allowance: Allowance
    backlog: Backlog
    room: Floats  # in bytes; NaN without sizes
    write_rate: Floats
    bytes_per_offset: Floats  # of what is being written


def update(
    usual: UsualWindows,
    stretches: UnreadStretches,
    progress: Progress,
    limits: LimitColumns,
    logs: LogHistory,
    sizes: RecordSizes,
    write_rate: Floats,
    now: float,
) -> SizeUse:
    """This comes before the pace, whose span depends on the window."""
    seen, lines = progress.seen, lines_of(np.isfinite(limits.bytes), progress)
    known = lines[seen.known[lines]]
    rows, limit = seen.row[known], limits.bytes[progress.pair[known]]
    unread = backlog.update(stretches, progress, sizes, known)
    room, rate, each = limit - unread.total_bytes, write_rate[rows], sizes.latest[rows]
    by_bytes = _at_speed(room, limit, rate * each)
    by_cuts = _by_cuts(logs, rows, np.maximum(progress.covered, seen.start)[known], limit, rate)
    measured = ~np.isnan(by_bytes.headroom)
    never_written = ~measured & np.isnan(by_cuts.headroom) & (seen.start == seen.end)[known] & (logs.size[rows] >= 0)
    # What is past the limit already can go without another write.
    cases = [limit == 0, (room <= 0) & np.isinf(by_bytes.window), measured, never_written]
    headroom, window = np.full((2, len(seen.row)), np.nan)
    headroom[known] = np.select(cases, [0, 0, by_bytes.headroom, np.inf], by_cuts.headroom)
    window[known] = np.select(cases, [SHORTEST_WINDOW, FLOOD_WINDOW, by_bytes.window, np.inf], by_cuts.window)

    shortest = np.where(limits.bytes > 0, progress.by_pair.least_known(window), np.nan)
    _note_usual(usual, shortest, progress, known, rate, now)
    allowance = Allowance(headroom[lines], window[lines])
    return SizeUse(shortest, usual.least, lines, allowance, unread, np.where(limit > 0, room, np.nan), rate, each)


def _note_usual(
    usual: UsualWindows, shortest: Floats, progress: Progress, known: Ints, rate: Floats, now: float
) -> None:
    """`rate` is the write rate of each of the `known` lines."""
    seen = progress.seen
    capped = np.where(now - progress.first_seen >= USUAL_AFTER, np.minimum(shortest, FLOOD_WINDOW), np.nan)
    renewed = (capped >= usual.seconds) | ((now - usual.seen_at > FLOOD_LASTS) & (capped > 0))
    usual.seconds[renewed], usual.seen_at[renewed] = capped[renewed], now
    pair = progress.pair[known]
    written = (seen.end - progress.end_before)[known] / np.maximum(now - progress.observed_before, 1)[pair]
    usual.written_at[pair[written >= rate / 2]] = now
    np.copyto(usual.least, np.where(now - usual.written_at <= FLOOD_PAUSE, usual.seconds, 0), where=progress.complete)


def deadlines(progress: Progress, limits: LimitColumns, use: SizeUse, pace: Pace) -> CommitDeadlines:
    lines, known = use.lines, progress.seen.known[use.lines]
    in_offsets, to_reread = pace.in_offsets[lines], np.zeros(len(lines))
    with np.errstate(divide="ignore", invalid="ignore"):
        to_reread[known] = (progress.unread - progress.never_read)[lines[known]] / use.write_rate
    seconds = at_pace(use.allowance.headroom, in_offsets, to_reread)
    in_bytes = backlog.time_to_fill(use.backlog, use.room, in_offsets[known], use.write_rate, use.bytes_per_offset)
    measured = ~np.isnan(use.room) & (use.write_rate > 0) & (to_reread[known] == 0)
    seconds[known] = np.where(measured, in_bytes, seconds[known])
    shown = Allowance(use.allowance.headroom, np.maximum(use.allowance.window, use.least_window[progress.pair[lines]]))
    left = time_to_loss(seconds, shown, progress, pace, lines)
    return CommitDeadlines(np.isfinite(limits.bytes), limits.known, lines, use.allowance, left)


def shown_windows(windows: Floats, usual: UsualWindows) -> Floats:
    """From each pair's window for each Cause, those that time to loss is compared with."""
    shown = windows.copy()
    shown[:, Cause.SIZE] = np.maximum(windows[:, Cause.SIZE], usual.least)
    return shown


def unmeasured(progress: Progress, logs: LogHistory, use: SizeUse) -> Flags:
    """The commits whose size limit gives no deadline although the brokers show sizes."""
    flags = np.zeros(len(progress.pair), np.bool_)
    flags[use.lines] = np.isnan(use.allowance.headroom)
    return flags & progress.seen.known & (pick(logs.size, progress.seen.row, -1) >= 0)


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
