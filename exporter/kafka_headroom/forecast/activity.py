"""Who is reading, who has stopped and who is stuck."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats, Ints
from kafka_headroom.arrays.samples import note_largest
from kafka_headroom.arrays.table import ReadOnly, column
from kafka_headroom.forecast import periods
from kafka_headroom.forecast.moves import Moves
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.poll.observation import UNDESCRIBED, Members

NEAR_THE_START = 0.1  # of the way to where it had been
LATE_COMMIT = 1.25  # times the longest recent gap between commits, for a reader whose gaps exceed the stall time


@dataclass
class PairActivity(PairTable):
    last_active: Floats = column(np.nan, kept=True)  # on the wall clock
    assigned: Codes = column(UNDESCRIBED, np.int8)
    assigned_at: Floats = column(np.nan)  # when a member last was
    left_behind: Flags = column(False, np.bool_)  # its group runs, but no longer reads the topic
    external: Flags = column(False, np.bool_)  # it is or was one of the `readers`, so it has no commit in Kafka
    woke_at: Floats = column(np.nan)  # when it was first seen reading
    began_at: Floats = column(np.nan)  # it needs no tombstone from before this
    committed_at: Floats = column(np.nan)  # the poll that saw a consumer's last commit
    committed_after: Floats = column(np.nan)  # the poll before that
    commit_gaps: Floats = column(0, width=2)
    commits_seen: Ints = column(0, np.int64)
    long_gaps: Ints = column(0, np.int64)  # how many in a row were longer than the stall time

    @property
    def commit_gap(self) -> Floats:
        """The longest of late."""
        return np.maximum(self.commit_gaps[:, 0], self.commit_gaps[:, 1])


@dataclass
class CommitActivity(CommitTable):
    waiting_since: Floats = column(np.nan)  # when this commit was first seen with something after it
    idle: Flags = column(False, np.bool_)  # stopped or stalled
    committed_after: Floats = column(np.nan)  # the poll before the one that saw it made, by a consumer or a tool


@dataclass(frozen=True)
class Activity(ReadOnly):
    pairs: PairActivity
    commits: CommitActivity
    # For each pair:
    has_members: Flags  # one of which may be assigned this topic
    stopped: Flags
    woke: Flags  # seen reading for the first time
    nudged: Flags  # it has no members, and what moved a commit was more likely a tool than a reader
    committed: Flags  # by a consumer, since the last poll
    idle: Flags  # stopped, or a commit is stalled
    stall_time: Floats
    # For each commit:
    overdue: Flags  # something follows it, and it has not moved for the stall time
    stalled: Flags
    was_idle: Flags
    will_commit: Flags  # it may have read on, and its next commit would show that


def update(
    pairs: PairActivity,
    commits: CommitActivity,
    progress: Progress,
    moves: Moves,
    members: Members,
    first_unread_time: Floats,
    window: Floats,
    now: float,
    wall_time: float,
) -> Activity:
    """`first_unread_time` is each commit's on the last poll, and `window` each pair's shortest."""
    seen, pair, by_pair = progress.seen, progress.pair, progress.by_pair
    # A short-lived reader may make its first commit as it leaves, and so never be seen assigned or moving.
    visited = progress.appeared & members.just_left
    from_the_start = members.in_group | visited | ~by_pair.any(seen.offset > seen.start)
    pairs.began_at[progress.appeared & from_the_start] = now if members.all_listed_before else np.nan

    moved, answered = by_pair.any(progress.moved), by_pair.any(seen.offset >= 0)
    quiet_for = now - pairs.committed_at
    committed = _note_commits(pairs, commits, progress, progress.moved & ~moves.by_tool, now)
    if members.all_listed_before:  # so a commit that appears has just been made
        commits.committed_after[progress.first_sight & (seen.truncated_to < 0)] = now
    if progress.rewound.any():
        _note_rewinds(pairs, progress, first_unread_time, now)

    pairs.assigned[:] = members.assigned
    np.copyto(pairs.external, members.external, where=answered)
    assigned = visited | (answered & (members.assigned == 1))
    woke = (assigned | moved) & np.isnan(pairs.woke_at)
    pairs.woke_at[woke] = now
    pairs.assigned_at[assigned] = now
    stall_time = periods.stall_time(pairs.commit_gap, pairs.commits_seen, window)
    committing, lately_assigned = now - pairs.committed_at <= stall_time, now - pairs.assigned_at <= stall_time
    # Only a group that answered can show that it has left a topic, since leaving resolves the pair's alerts.
    unassigned = (
        ~by_pair.any((seen.offset < 0) & ~seen.absent) & (members.assigned == 0) & ~committing & ~lately_assigned
    )
    expected = seen.index.pairs.is_expected
    pairs.left_behind[:] = (pairs.left_behind | unassigned) & ~assigned & ~moved & ~expected
    pairs.last_active[assigned | moved | (expected & np.isnan(pairs.last_active))] = wall_time
    pairs.last_active[pairs.left_behind] = pairs.woke_at[pairs.left_behind] = np.nan

    # Its members made the last commit, and are gone for longer than a quick restart takes.
    left = (pairs.assigned_at >= pairs.committed_after) & (now - pairs.assigned_at > periods.restart_time(window))
    stopped = ~members.on_topic & (~committing | (left & ~members.in_group))
    waited = now - np.maximum(commits.waiting_since, np.nan_to_num(pairs.woke_at)[pair])
    overdue = seen.known & (waited > stall_time[pair])
    stalled = overdue & ~stopped[pair] & ~seen.probably_read
    was_idle = commits.idle.copy()
    np.copyto(commits.idle, stalled | stopped[pair], where=seen.known)
    # A member commits as it leaves. Only one that never joins may be alive without being seen.
    alive = members.on_topic | (committing & ~lately_assigned & ~stopped)
    long_gap = (quiet_for > stall_time) & (now - progress.observed_before <= stall_time)
    np.copyto(pairs.long_gaps, np.where(long_gap, pairs.long_gaps + 1, 0), where=committed)
    between_commits = (pairs.long_gaps >= periods.ENOUGH_COMMITS) & (
        now - pairs.committed_at <= LATE_COMMIT * pairs.commit_gap
    )
    return Activity(
        pairs=pairs.read_only(),
        commits=commits.read_only(),
        has_members=members.on_topic,
        stopped=stopped,
        woke=woke,
        nudged=_nudged(progress, moves, members, woke),
        will_commit=(alive[pair] & ~overdue)
        | (between_commits & (members.on_topic | np.isnan(pairs.assigned_at)))[pair],
        committed=committed,
        idle=stopped | by_pair.any(stalled),
        stall_time=stall_time,
        overdue=overdue,
        stalled=stalled,
        was_idle=was_idle,
    )


def _nudged(progress: Progress, moves: Moves, members: Members, woke: Flags) -> Flags:
    """Only for the pairs that woke. Kafka's tools commit no leader epoch, and often move one partition alone."""
    if not (alone := woke & ~members.on_topic).any():
        return alone
    by_pair, seen = progress.by_pair, progress.seen
    in_part = by_pair.any(moves.by_tool | ((progress.unread > 0) & ~progress.moved))
    return alone & (in_part | (members.classic & by_pair.any(progress.moved & (seen.epoch < 0))))


def _note_commits(pairs: PairActivity, commits: CommitActivity, progress: Progress, read: Flags, now: float) -> Flags:
    """Returns the pairs with a commit that a consumer moved, which are those in `read`."""
    seen, committed, before = progress.seen, progress.by_pair.any(read), np.fmin(progress.observed_before, now)
    waited = now - np.fmin(commits.waiting_since, progress.observed_before[progress.pair])
    gap = progress.by_pair.greatest_known(np.where(read, waited, np.nan))
    timed = np.flatnonzero(gap > 0)
    note_largest(pairs.commit_gaps, pairs.commits_seen, timed, gap[timed])
    pairs.committed_at[committed], pairs.committed_after[committed] = now, before[committed]
    np.copyto(commits.committed_after, before[progress.pair], where=progress.written)

    waiting = seen.past_markers < seen.end
    commits.waiting_since[seen.known & (progress.moved | ~waiting)] = np.nan
    commits.waiting_since[seen.known & waiting & np.isnan(commits.waiting_since)] = now
    return committed


def _note_rewinds(pairs: PairActivity, progress: Progress, first_unread_time: Floats, now: float) -> None:
    """Back at the start, a reader builds its state anew. Anywhere else it has only seen what it had seen before."""
    seen, by_pair = progress.seen, progress.by_pair
    rewound = by_pair.any(progress.rewound)
    anew = rewound & ~by_pair.any(seen.offset - seen.start > NEAR_THE_START * (progress.offset_before - seen.start))
    reached = np.fmax(pairs.began_at, by_pair.least(first_unread_time))
    np.copyto(pairs.began_at, np.where(anew, now, reached), where=rewound)
