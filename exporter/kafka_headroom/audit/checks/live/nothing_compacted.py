import math

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import MIN_LAG, UnknownError
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.audit.live import LiveCluster, LiveTopic
from kafka_headroom.text.units import format_duration, plural

SAMPLED_OFFSETS = 10_000


def _on_live(settings: Settings, topic: LiveTopic, cluster: LiveCluster) -> Problems:
    if not settings.compacts or topic.start_offset is None or topic.end_offset is None:
        return
    cleaned_before = cluster.now - (2 * settings.number(settings.roll_key) + settings.number(MIN_LAG)) / 1000
    too_young = topic.oldest_timestamp is not None and topic.oldest_timestamp > cleaned_before
    if too_young or topic.end_offset - topic.start_offset < SAMPLED_OFFSETS:
        return
    sample = cluster.sample(topic.name)
    if sample is None:
        raise UnknownError("the topic's records were not read")
    offsets = sample.end_offset - sample.start_offset
    newest = (sample.last_timestamp_ms or math.inf) / 1000
    if sample.records >= 0.99 * max(offsets, SAMPLED_OFFSETS) and newest <= cleaned_before:
        yield Problem(
            f"{sample.records:,} of the oldest {offsets:,} offsets remain after"
            f" {format_duration(cluster.now - newest)}, with {plural(sample.distinct_keys, 'distinct key')}."
        )


CHECK = Check(
    name="nothing-compacted",
    level=Level.INFO,
    what=(
        "On a compacted topic, 99% of the oldest 10,000 offsets still hold a record after twice the segment time "
        "plus `min.compaction.lag.ms`. It reads those records, so it needs the Read right."
    ),
    why=(
        "Either the keys are unique, so that compaction removes nothing and the topic grows for ever, or the "
        "cleaner is not keeping up."
    ),
    fix="`kafka-headroom explain TOPIC` tells which. With unique keys, use `cleanup.policy=delete`.",
    bad="Keys are event ids.",
    good="Keys are customer ids, and each is written again and again.",
    on_live=_on_live,
)
