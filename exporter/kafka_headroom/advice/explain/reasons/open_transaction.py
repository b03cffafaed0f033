import math

import numpy as np

from kafka_headroom.advice.explain.evidence import Evidence, stable_offsets
from kafka_headroom.advice.explain.partition import Partition
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.text.units import format_duration, plural


def find(evidence: Evidence) -> Reason | None:
    """A transactional producer nearly always has one open, so it must be the same one at a second look."""
    subject = evidence.subject
    end = subject.logs.end[subject.rows]
    if not subject.limits.compacts or (evidence.stable >= end).all():
        return None
    held = np.where(stable_offsets(subject) == evidence.stable, end - evidence.stable, 0)
    number = int(held.argmax())
    if held[number] <= 0 or subject.logs.start[subject.rows[number]] >= end[number]:
        return None
    stable = int(evidence.stable[number])
    partition = next((each for each in evidence.examined if each.number == number), None) or Partition(
        subject, int(subject.rows[number]), stable, float(evidence.newest[number])
    )
    age = subject.live.now - partition.timestamp_at(stable)
    holds_closed_segment = stable < partition.active_start
    shown = (
        f"A transaction is open at offset {stable} of partition {number}"
        + ("" if math.isnan(age) or age < 0 else f", stamped {format_duration(age)} ago")
        + f". The cleaner stops before its segment, {plural(int(held[number]), 'offset')} or more from the end"
        + ("." if holds_closed_segment else "; that matters once the segment has closed.")
    )
    remedy = "Let its producer commit or abort. If that is gone, use `kafka-transactions find-hanging`, then `abort`."
    return Reason("open-transaction", holds_closed_segment, shown, remedy)
