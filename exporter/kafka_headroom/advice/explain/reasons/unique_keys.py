from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.partition import superseded
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.text.units import plural

FEWEST_KEYS = 20  # fewer say nothing about the producer
CONVINCING_KEYS = 1000
UNIQUE_SHARE = 0.99


def find(evidence: Evidence) -> Reason | None:
    """Keys are unique after a pass too, but that leaves gaps in the offsets."""
    if not evidence.subject.limits.compacts:
        return None
    samples = evidence.samples
    keys = sum(sample.distinct_keys for sample in samples)
    keyed_offsets = sum(sample.end_offset - sample.start_offset - sample.keyless for sample in samples)
    if keys < FEWEST_KEYS or keys < UNIQUE_SHARE * keyed_offsets:
        return None
    # A large set of keys, written in turn, repeats only over a longer stretch than was read.
    proven = keys >= CONVINCING_KEYS and all(partition.read_whole for partition in evidence.examined)
    shown = (
        f"The {plural(keys + sum(map(superseded, samples)), 'keyed record')} read have {keys:,} different keys, and"
        " their offsets show next to no gaps. Compaction removes a record only when its key is written again."
    )
    remedy = "Key each record by what it describes, not by an event id or a time. If these are events, let them expire."
    return Reason("unique-keys", proven, shown, remedy, {"cleanup.policy": "delete"})
