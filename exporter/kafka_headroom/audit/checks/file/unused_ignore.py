from kafka_headroom.audit.engine.check import Check, Needs
from kafka_headroom.model.audit.finding import Level

# It has no function: the audit reports it, once it knows what every ignore has covered.


CHECK = Check(
    name="unused-ignore",
    needs=Needs.FILE,
    level=Level.WARNING,
    what=(
        "An ignore or an approval has expired, cannot be understood, or covers no finding although its check ran "
        "in full. It is info for an approval, and for an ignore that names no topic of this run."
    ),
    why="It would hide the next real finding, or its author believes that it hides something.",
    fix="Remove it, or correct it.",
    bad="`ignore single-replica` on a topic that now has 3 replicas.",
    good="The same topic without the comment.",
)
