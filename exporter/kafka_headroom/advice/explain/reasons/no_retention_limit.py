import math

from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.model.cluster.kafka_settings import DEFAULTS


def find(evidence: Evidence) -> Reason | None:
    limits = evidence.subject.limits
    if math.isfinite(limits.retention_seconds) or math.isfinite(limits.retention_bytes):
        return None
    if limits.deletes:
        shown = "Neither retention.ms nor retention.bytes sets a limit, so nothing expires."
        fix = {"retention.ms": DEFAULTS["retention.ms"]}
    elif limits.compacts:
        return None  # keeping the last values for ever is what that policy is for
    else:
        shown, fix = "cleanup.policy is empty, so no limit applies and nothing expires.", {"cleanup.policy": "delete"}
    return Reason("no-retention-limit", True, shown, "Unless the topic is meant to keep everything, set a limit.", fix)
