from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.audit.engine.subjects.values import spelled
from kafka_headroom.text.units import DAY, format_duration, plural


def find(evidence: Evidence) -> Reason | None:
    subject = evidence.subject
    if not subject.limits.compacts or not (count := sum(sample.tombstones for sample in evidence.samples)):
        return None
    stamps = [sample.oldest_tombstone_ms for sample in evidence.samples if sample.oldest_tombstone_ms is not None]
    age = max(0, subject.live.now - min(stamps) / 1000) if stamps else 0
    key = "delete.retention.ms"
    shown = (
        f"The records read include {plural(count, 'tombstone')}"
        + (f", the oldest written {format_duration(age)} ago" if stamps else "")
        + f". Each stays for {key}, {spelled(key, subject.text(key))}, counted from the first pass that reaches it."
    )
    if age <= subject.limits.tombstone_seconds:
        remedy = "Wait: that time lets slow readers see the deletion. A shorter one applies only to later tombstones."
        fix = {key: str(DAY * 1000)} if subject.seconds(key) > DAY else {}
    else:
        shown += " It then takes a further pass, and expired tombstones do not start one."
        remedy = "Only new writes in a closed segment start a pass, so keep some coming, and bound the wait."
        least = subject.seconds("min.compaction.lag.ms")
        deadline = max(DAY, least)
        fix = (
            {"max.compaction.lag.ms": f"{deadline * 1000:.0f}"}
            if subject.seconds("max.compaction.lag.ms") > deadline
            else {}
        )
    return Reason("tombstones-retained", True, shown, remedy, fix)
