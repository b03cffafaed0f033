"""What the reasons are judged on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kafka_headroom.advice.explain.partition import Partition
from kafka_headroom.advice.subject import Subject
from kafka_headroom.arrays import Floats, Ints
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import LATEST, MAX_TIMESTAMP
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.text.units import plural

EXAMINED_PARTITIONS = 3


@dataclass(frozen=True)
class Evidence:
    """Arrays have one entry for each partition."""

    subject: Subject
    stable: Ints  # the last stable offset; the end where no transaction is open
    newest: Floats  # the largest timestamp; NaN where unknown
    newest_offset: Ints
    examined: Sequence[Partition]  # the largest ones

    @classmethod
    def gather(cls, subject: Subject) -> "Evidence":
        rows, logs = subject.rows, subject.logs
        start, end = logs.start[rows], logs.end[rows]
        stable = stable_offsets(subject)
        reply = subject.cluster.offsets(rows, MAX_TIMESTAMP)
        in_log = (reply.fault == Fault.NONE) & (reply.timestamp_ms >= 0) & (reply.offset >= start)
        newest = np.where(in_log, reply.timestamp_ms / 1000, np.nan)
        largest_first = np.lexsort((start - end, -logs.size_bytes[rows]))
        filled = largest_first[((start >= 0) & (end > start))[largest_first]][:EXAMINED_PARTITIONS]
        examined = [Partition(subject, int(rows[at]), int(stable[at]), float(newest[at])) for at in filled]
        return cls(subject, stable, newest, reply.offset, examined)

    @property
    def samples(self) -> list[RecordSample]:
        return [sample for partition in self.examined for sample in partition.samples]

    @property
    def records_read(self) -> int:
        return sum(sample.records for sample in self.samples)

    def unseen(self) -> Iterator[str]:
        """What could not be looked at, and which reasons that may hide."""
        subject, compacts = self.subject, self.subject.limits.compacts
        start, end = subject.logs.start[subject.rows], subject.logs.end[subject.rows]
        if silent := int(((start < 0) | (end < 0)).sum()):
            yield f"{plural(silent, 'partition')} did not answer."
        if faults := {partition.fault for partition in self.examined} - {Fault.NONE}:
            cause = "This user lacks Read on the topic" if Fault.DENIED in faults else "Reading records failed"
            hidden = (
                "keyless records, unique keys, tombstones and uncleaned segments" if compacts else "keyless records"
            )
            yield f"{cause}, so {hidden} could not be looked for."
        if (subject.logs.size_bytes[subject.rows] < 0).any():
            hidden = ", nor replicas compared for a stalled cleaner" if compacts else ""
            yield f"Sizes are not shown (they need Describe on the cluster), so size limits were not judged{hidden}."
        if compacts and not subject.live.broker_configs:
            yield "The cleaner may be off: seeing the brokers' settings needs DescribeConfigs on the cluster."
        if undated := int((np.isnan(self.newest) & (end > start)).sum()):
            yield f"The newest timestamp of {plural(undated, 'partition')} is not known, and may lie in the future."


def stable_offsets(subject: Subject) -> Ints:
    reply, end = subject.cluster.offsets(subject.rows, LATEST, stable=True), subject.logs.end[subject.rows]
    return np.where((reply.fault == Fault.NONE) & (reply.offset >= 0), np.minimum(reply.offset, end), end)
