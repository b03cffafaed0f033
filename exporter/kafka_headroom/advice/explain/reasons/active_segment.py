import math

from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.partition import Partition
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.advice.subject import Subject
from kafka_headroom.text.units import HOUR, format_bytes, format_duration, plural


def find(evidence: Evidence) -> Reason | None:
    subject = evidence.subject
    for partition in evidence.examined if subject.limits.compacts else ():
        if shown := _held_back(partition):
            roll = subject.seconds(subject.roll_key)
            remedy = "Wait for that write, or close segments sooner; even then it takes one more write."
            return Reason(
                "active-segment",
                bool(partition.segments),
                f"{shown} The cleaner never touches that segment. {_closing(subject, partition)}",
                remedy if roll > HOUR else "This is normal. On a quiet topic, write a record to close the segment.",
                {"segment.ms": str(HOUR * 1000)} if roll > HOUR else {},
            )
    return None


def _held_back(partition: Partition) -> str | None:
    start, active, end = partition.start, partition.active_start, partition.end
    whole = (
        f"All of partition {partition.number} {'lies' if partition.segments else 'seems to lie'} in its active segment"
    )
    if partition.head is None:
        return f"{whole}." if active == start and not math.isnan(partition.newest) else None
    waiting = partition.superseded_by(active, end)
    if not waiting or waiting < partition.superseded_by(start, active):  # else closed segments are the larger problem
        return None
    replaced = f"at least {plural(waiting, 'older value')}"
    if active == start:
        return f"{whole}, with {replaced} that newer ones replace."
    where = f"from offset {active}" if partition.segments else f"from offset {active} at the earliest"
    return f"The active segment of partition {partition.number}, {where}, holds the records that replace {replaced}."


def _closing(subject: Subject, partition: Partition) -> str:
    roll = subject.seconds(subject.roll_key)
    by_size = f"fills it to {format_bytes(subject.segment_bytes)}"
    if math.isinf(roll):
        return f"It closes only on a write that {by_size}."
    rule = f"It closes on a write stamped {format_duration(roll)} after its first ({subject.roll_key})"
    rule += f", or one that {by_size}."
    left = partition.timestamp_at(partition.active_start) + roll - subject.live.now if partition.segments else math.nan
    if math.isnan(left):
        return rule
    return f"{rule} That time {f'comes in {format_duration(left)}' if left > 0 else 'has come, but no write has'}."
