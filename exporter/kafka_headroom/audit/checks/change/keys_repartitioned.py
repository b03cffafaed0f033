from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.audit.engine.subjects.values import PARTITIONS
from kafka_headroom.model.audit.finding import Level


def _on_change(change: Change) -> Problems:
    if change.empty or change.destroyed:
        return
    if (counts := change.partition_counts()) and counts[1] > counts[0] and change.new.compacts:
        message = f"The partition count rises from {counts[0]} to {counts[1]}: keys move, and old values stay."
        yield Problem(message, [PARTITIONS], subject=change.subject(PARTITIONS))


CHECK = Check(
    name="keys-repartitioned",
    level=Level.ERROR,
    what="The partition count of a compacted topic rises. A topic that is known to be empty passes.",
    why=(
        "Keys hash to other partitions, while their old values stay where they are. No later value or tombstone "
        "ever removes those."
    ),
    fix="Copy the data to a new topic with the larger count, and switch over.",
    bad="cleanup.policy=compact partitions=3 -> cleanup.policy=compact partitions=6",
    good="partitions=3 -> partitions=6",
    on_change=_on_change,
)
