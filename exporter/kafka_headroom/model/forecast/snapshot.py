"""The result of one poll, in columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from kafka_headroom.arrays import Codes, Flags, Floats, Ints, whole
from kafka_headroom.model.forecast.consumer import Cause, Consumer, Deadline, Doubt, Risk, State
from kafka_headroom.model.forecast.partition import PartitionStatus
from kafka_headroom.model.poll.observation import Logs, Observation, Survey, Unknown


@dataclass(frozen=True)
class Deadlines:
    """Each array has one line for each Cause and one column for each pair. NaN where the cause does not apply."""

    applies: Flags
    partition: Ints  # -1 where unknown
    headroom: Floats
    window: Floats
    time_to_loss: Floats
    used_ratio: Floats


@dataclass(frozen=True)
class Pairs:
    """`names` is the same object from poll to poll for as long as the pairs are, so it can key a cache of labels."""

    names: Sequence[tuple[str, str, str | None]]  # group, topic, owner
    riskiest_first: Ints  # the pairs that have commits, or whose commits have expired
    departed: Ints  # pairs without commits any more, of which only the losses and last_active are still shown
    state: Codes
    risk: Codes
    cause: Codes  # the worst; -1 if none applies
    stale: Flags  # its columns hold the last figures, so that no series is dropped; `consumer` gives no sums for it
    why_unknown: Codes  # a Doubt, which is NONE unless the risk is unknown
    uncommitted_partitions: Floats
    left_behind: Flags
    external: Flags  # one of the `readers`, which has no commit to expire
    last_active: Floats
    lag_offsets: Floats
    lag_seconds: Floats
    read_rate: Floats  # offsets a second
    write_rate: Floats
    catch_up_seconds: Floats
    lost_offsets: Floats
    lost_offsets_total: Floats  # proven, in this process
    last_proven_loss: Floats
    last_suspected_loss: Floats
    deadlines: Deadlines

    def consumer(self, index: int) -> Consumer:
        group, topic, owner = self.names[index]
        last_active, stale = float(self.last_active[index]), bool(self.stale[index])
        return Consumer(
            group=group,
            topic=topic,
            owner=owner,
            state=State(int(self.state[index])),
            risk=Risk(int(self.risk[index])),
            stale=stale,
            why_unknown=Doubt(int(self.why_unknown[index])),
            uncommitted_partitions=None if stale else whole(self.uncommitted_partitions[index]),
            left_behind=bool(self.left_behind[index]),
            last_active=None if math.isnan(last_active) else last_active,
            lag_offsets=None if stale else whole(self.lag_offsets[index]),
            lag_seconds=math.nan if stale else float(self.lag_seconds[index]),
            lost_offsets=None if stale else whole(self.lost_offsets[index]),
            cause=None if self.cause[index] < 0 else Cause(int(self.cause[index])),
            causes={cause: self._deadline(cause, index) for cause in Cause if self.deadlines.applies[cause, index]},
            read_rate=math.nan if stale else float(self.read_rate[index]),
            write_rate=math.nan if stale else float(self.write_rate[index]),
            catch_up_seconds=math.nan if stale else float(self.catch_up_seconds[index]),
        )

    def _deadline(self, cause: Cause, index: int) -> Deadline:
        deadlines, at = self.deadlines, (cause, index)
        partition = int(deadlines.partition[at])
        return Deadline(
            partition=None if partition < 0 else partition,
            headroom_seconds=float(deadlines.headroom[at]),
            window_seconds=float(deadlines.window[at]),
            time_to_loss_seconds=float(deadlines.time_to_loss[at]),
            used_ratio=float(deadlines.used_ratio[at]),
        )


@dataclass(frozen=True)
class Snapshot:
    up: bool  # False: the poll reached no broker, `error` says why, and every pair is stale
    time: float  # on the wall clock, like last_active and the times of losses
    now: float  # on the cluster's clock, like record timestamps
    cluster_id: str | None
    pairs: Pairs
    logs: Logs | None  # None unless up
    unknown: Sequence[Unknown] = ()
    error: str | None = None
    survey: Survey | None = None  # None unless up
    partitions: Sequence[PartitionStatus] = ()  # only with the option `each_partition`; nearest deadline first
    cluster: str | None = None  # its name, if it is one of several

    @classmethod
    def of(
        cls,
        cluster_id: str,
        seen: Observation,
        pairs: Pairs,
        unknown: Sequence[Unknown],
        partitions: Sequence[PartitionStatus],
    ) -> "Snapshot":
        """It outlives its poll, so it leaves out the observation's arrays of commits."""
        up, unknown = seen.error is None, [*seen.unknown, *unknown]
        logs, survey = (seen.logs, seen.survey) if up else (None, None)
        return cls(up, seen.time, seen.now, cluster_id or None, pairs, logs, unknown, seen.error, survey, partitions)
