from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.partition import Partition
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.audit.engine.subjects.values import spelled
from kafka_headroom.text.units import plural

KEY = "min.compaction.lag.ms"


def find(evidence: Evidence) -> Reason | None:
    subject = evidence.subject
    for partition in evidence.examined if subject.limits.compacts and subject.seconds(KEY) > 0 else ():
        young = partition.first_young()
        if young == partition.end:
            continue
        waiting = _waiting(partition, young)
        if waiting or partition.head is None:
            shown = (
                f"{KEY} is {spelled(KEY, subject.text(KEY))}, and offset {young} of partition {partition.number} is"
                " younger than that. The cleaner stops at its segment"
            )
            shown += f", which keeps at least {plural(waiting, 'replaced value')} in the log." if waiting else "."
            remedy = "Wait, or lower it if no reader needs every update for that long."
            return Reason("min-compaction-lag", bool(waiting), shown, remedy, {KEY: "0"})
    return None


def _waiting(partition: Partition, young: int) -> int:
    """In the active segment, the older records wait for it to close whatever the lag."""
    held_from = partition.segment_start(young) if young < partition.active_start else young
    return partition.superseded_by(held_from, partition.end)
