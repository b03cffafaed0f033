from functools import partial

from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.audit.engine.subjects.roles import COMPACTED, role_of


def find(evidence: Evidence) -> Reason | None:
    subject = evidence.subject
    if subject.limits.compacts:
        return None
    policy = subject.text("cleanup.policy").strip() or "empty"
    shown = f"cleanup.policy is {policy}, so a newer record never replaces an older one with the same key."
    by_design = role_of(subject.topic.name, {}).role not in COMPACTED
    reason = partial(Reason, "not-compacted", True, shown, by_design=by_design)
    if subject.text("remote.storage.enable").strip().lower() == "true":
        return reason("None: a tiered topic cannot be compacted.")
    if any(sample.keyless for sample in evidence.samples):
        return reason("None is needed: records without a key cannot be compacted.")
    remedy = "None is needed for a history of events. Compact it only if just the last value of each key matters."
    if not by_design:
        remedy = "Compact it: its name is that of a topic that holds a system's state."
    return reason(remedy, {"cleanup.policy": "compact"})
