import math

import numpy as np

from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.text.units import MINUTE, format_duration, format_time

CLOCK_SKEW = MINUTE
_LAST_PRINTABLE = 253_402_300_799  # the end of the year 9999


def find(evidence: Evidence) -> Reason | None:
    subject, newest = evidence.subject, np.nan_to_num(evidence.newest)
    partition = int(newest.argmax())
    ahead = float(newest[partition]) - subject.live.now
    if ahead <= CLOCK_SKEW:
        return None
    held = []
    if math.isfinite(subject.limits.retention_seconds):
        held.append("expires by time")
    # Far enough ahead, it opens a segment of its own, which honest timestamps never close.
    if subject.limits.compacts and (
        subject.seconds("min.compaction.lag.ms") or ahead > subject.seconds(subject.roll_key)
    ):
        held.append("is compacted on time")
    if not held:
        return None
    when = f" ({format_time(newest[partition])})" if newest[partition] <= _LAST_PRINTABLE else ""
    shown = (
        f"Offset {evidence.newest_offset[partition]} of partition {partition} is stamped {format_duration(ahead)} from"
        f" now{when}. Until then, nothing from its segment on {' or '.join(held)}."
    )
    remedy = (
        "Fix the producer's clock or unit, and have the broker refuse such records. This one stays; let readers catch"
        " up before you remove it, since the backlog behind it then goes at once."
    )
    key = "message.timestamp.after.max.ms"
    fix = {key: str(CLOCK_SKEW * 1000)} if key in subject.config.values and subject.seconds(key) > CLOCK_SKEW else {}
    return Reason("future-timestamp", True, shown, remedy, fix)
