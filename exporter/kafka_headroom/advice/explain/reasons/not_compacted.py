from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.reason import Reason


def find(evidence: Evidence) -> Reason | None:
    subject = evidence.subject
    if subject.limits.compacts:
        return None
    policy = subject.text("cleanup.policy").strip() or "empty"
    shown = f"cleanup.policy is {policy}, so a newer record never replaces an older one with the same key."
    if subject.text("remote.storage.enable").strip().lower() == "true":
        return Reason("not-compacted", True, shown, "None: a tiered topic cannot be compacted.")
    if any(sample.keyless for sample in evidence.samples):
        return Reason("not-compacted", True, shown, "None is needed: records without a key cannot be compacted.")
    remedy = "None is needed for a history of events. Compact it only if just the last value of each key matters."
    return Reason("not-compacted", True, shown, remedy, {"cleanup.policy": "compact"})
