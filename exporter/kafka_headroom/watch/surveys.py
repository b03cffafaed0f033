"""Looks at every partition that are taken only now and then, for the topic metrics and the live checks."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import LATEST, Cluster
from kafka_headroom.watch.configs import LimitColumns
from kafka_headroom.watch.lookups import Lookups
from kafka_headroom.watch.partitions import Partitions

MOST_LOOKUPS = 50_000
MOST_REMOTE_LOOKUPS = 20  # the oldest record of a tiered topic takes a read from remote storage


def survey_oldest(
    lookups: Lookups, partitions: Partitions, known: Flags, limits: LimitColumns, topic: Ints, now: float
) -> None:
    logs = partitions.logs
    logs.oldest[known & (logs.end == logs.start)] = np.nan
    outdated = (logs.oldest_start != logs.start) | np.isnan(logs.oldest) | limits.compacts[topic]
    wanted, tiered = known & (logs.end > logs.start) & outdated, limits.tiered[topic]
    local = _longest_waiting(wanted & ~tiered, logs.oldest_asked_at, MOST_LOOKUPS, now)
    remote = _longest_waiting(wanted & tiered, logs.oldest_asked_at, MOST_REMOTE_LOOKUPS, now)
    rows = np.union1d(local, remote)
    partitions.forget_holes(known)
    # Without sizes nothing shows that the cleaner has run.
    partitions.note_cleaning(known & (logs.size < 0), limits, topic, now)
    lookups.at_times(rows, np.zeros(len(rows)))


def survey_newest(
    lookups: Lookups, partitions: Partitions, known: Flags, limits: LimitColumns, topic: Ints, now: float
) -> None:
    logs = partitions.logs
    logs.newest[known & (logs.end == logs.start)] = np.nan
    outdated = (logs.newest_end != logs.end) | (logs.newest > now)  # a record from the future may have been removed
    lookups.newest(
        _longest_waiting(known & (logs.end > logs.start) & outdated, logs.newest_asked_at, MOST_LOOKUPS, now)
    )

    again = known & (logs.surveyed_end >= 0)
    logs.advancing[again] = (logs.end > logs.surveyed_end)[again]
    # Back-dated records may be gone before any poll can ask for their timestamps.
    only_time_deletes = (np.isfinite(limits.seconds) & np.isinf(limits.bytes) & ~limits.repartition)[topic]
    came_and_went = (logs.start > logs.surveyed_end) & (logs.start == logs.end)
    logs.expired_early[:] = again & only_time_deletes & came_and_went & (now - logs.surveyed_at < limits.seconds[topic])
    logs.surveyed_end[known], logs.surveyed_at[known] = logs.end[known], now


def survey_stable(cluster: Cluster, partitions: Partitions, known: Flags, now: float) -> None:
    logs, rows = partitions.logs, np.flatnonzero(known)
    reply = cluster.offsets(rows, LATEST, stable=True)
    answered = reply.fault == Fault.NONE
    rows, stable = rows[answered], reply.offset[answered]
    # Retention drags the stable offset along with the start, without ending the transaction.
    same_transaction = (stable == logs.stable[rows]) | (stable == logs.start[rows])
    since = np.where(same_transaction, np.fmin(logs.stable_since[rows], now), now)
    logs.stable_since[rows] = np.where(stable < logs.end[rows], since, np.nan)
    logs.stable[rows] = stable


def _longest_waiting(wanted: Flags, asked_at: Floats, limit: int, now: float) -> Ints:
    rows = np.flatnonzero(wanted)
    rows = np.sort(rows[np.argsort(asked_at[rows], kind="stable")[:limit]])
    asked_at[rows] = now
    return rows
