from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.reason import Reason


def find(evidence: Evidence) -> Reason | None:
    if not (keyless := sum(sample.keyless for sample in evidence.samples)):
        return None
    shown = f"Records without a key make up {keyless:,} of the {evidence.records_read:,} that were read."
    if not evidence.subject.limits.compacts:
        shown += " Compaction would drop them in silence, and refuse new ones."
        remedy = "Give every record a key before you compact this topic."
        return Reason("keyless-records", True, shown, remedy, by_design=True)
    shown += " They date from before the topic was compacted. The cleaner will drop them all, and new ones are refused."
    remedy = "If they matter, change the policy back before their segment is cleaned."
    return Reason("keyless-records", True, shown, remedy, {"cleanup.policy": "delete"})
