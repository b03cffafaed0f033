from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.audit.engine.subjects.values import PARTITIONS
from kafka_headroom.model.audit.finding import Level


def _on_change(change: Change) -> Problems:
    if (counts := change.partition_counts()) and counts[1] < counts[0]:
        recreated = change.destroyed or (change.after and change.after.definition.recreated_on_partition_cut)
        outcome = (
            "Terraform destroys the topic with its data and creates it again" if recreated else "Kafka refuses that"
        )
        message = f"The partition count falls from {counts[0]} to {counts[1]}: {outcome}."
        yield Problem(message, [PARTITIONS], subject=change.subject(PARTITIONS))


CHECK = Check(
    name="partitions-reduced",
    level=Level.ERROR,
    what="The partition count falls.",
    why=(
        "Kafka cannot remove partitions. An operator fails on the topic from then on; Terraform destroys it and "
        "creates an empty one."
    ),
    fix="Restore the count. To have fewer partitions, move to a new topic.",
    bad="partitions=12 -> partitions=6",
    good="partitions=6 -> partitions=12",
    on_change=_on_change,
)
