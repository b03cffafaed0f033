from kafka_headroom.audit.engine.check import Check, Problem, Problems, UnusedIgnore
from kafka_headroom.model.audit.finding import Level


def _on_unused_ignore(ignore: UnusedIgnore) -> Problems:
    if ignore.fault:
        yield Problem(f"This ignore has no effect: {ignore.fault}.")
    elif ignore.expired_on:
        yield Problem(f"{ignore.label} expired on {ignore.expired_on}.")
    elif ignore.check_ran:
        yield Problem(f"{ignore.label} covers no finding.", level=Level.INFO if ignore.may_apply_elsewhere else None)


CHECK = Check(
    name="unused-ignore",
    level=Level.WARNING,
    what=(
        "An ignore or an approval has expired, cannot be understood, or covers no finding although its check ran "
        "in full. It is info for an approval, and for an ignore that names no topic of this run."
    ),
    why="It would hide the next real finding, or its author believes that it hides something.",
    fix="Remove it, or correct it.",
    bad="`ignore single-replica` on a topic that now has 3 replicas.",
    good="The same topic without the comment.",
    on_unused_ignore=_on_unused_ignore,
)
