"""From delete to compact: what the keys say, and the way that cannot lose anything."""

from collections.abc import Iterator

from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.partition import superseded
from kafka_headroom.advice.explain.reasons.unique_keys import FEWEST_KEYS
from kafka_headroom.advice.subject import Subject
from kafka_headroom.text.units import plural


def key_check(evidence: Evidence) -> Iterator[str]:
    if not evidence.examined:
        return
    if not (read := evidence.records_read):
        yield "The keys could not be checked, which needs Read on the topic. Records without one would be dropped."
        return
    keyless, replaced = (
        sum(counts) for counts in zip(*((s.keyless, superseded(s)) for s in evidence.samples), strict=True)
    )
    yield (
        f"Of {plural(read, 'record')} read, {keyless:,} have no key and {replaced:,} are followed by a newer value."
        " Compaction drops both kinds, read or not, and the count of deleted offsets leaves them out."
    )
    if keyless:
        yield "Producers that write without a key would start to fail."
    elif not replaced and read >= FEWEST_KEYS:
        yield "No key came twice, so compaction may remove nothing while the topic grows for ever."


def safe_steps(subject: Subject, policy: str) -> list[str]:
    topic = subject.topic
    return [
        f"Create a new topic with cleanup.policy={policy}, {plural(topic.partitions, 'partition')} and"
        f" {plural(topic.replication_factor, 'replica')}.",
        f"Backfill it from the start of {topic.name}, giving every record a key.",
        "Write to both topics, so that no backfilled value lands after a newer one for its key.",
        f"Switch the readers to the new topic, check them, and only then stop writing to {topic.name}.",
    ]
