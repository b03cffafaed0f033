from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.reason import Reason


def find(evidence: Evidence) -> Reason | None:
    subject = evidence.subject
    if subject.limits.compacts:
        return None
    policy = subject.text("cleanup.policy").strip() or "empty"
    shown = f"cleanup.policy is {policy}, so a newer record never replaces an older one with the same key."
    if subject.limits.tiered:
        return Reason("not-compacted", True, shown, "A tiered topic cannot be compacted.")
    if any(sample.keyless for sample in evidence.samples):
        return Reason("not-compacted", True, shown, "That is right for records without a key.")
    remedy = "That is right for a history of events. Compact it only if the last value of each key is all that matters."
    return Reason("not-compacted", True, shown, remedy, {"cleanup.policy": "compact"})
