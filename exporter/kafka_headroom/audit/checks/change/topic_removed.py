from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.model.audit.finding import Level


def _on_removal(change: Change) -> Problems:
    if change.destroyed:
        subject, at = "replaced" if change.after else "removed", (change.after or change.before).definition.location
        yield Problem(f"{change.destroyed}, which deletes its data.", subject=subject, location=at)
    elif change.after is None and not change.before.definition.kept_on_removal:
        where = f" on {change.before.scope.cluster}" if change.before.scope.cluster else ""
        message = f"The topic is no longer declared{where}, so it will be deleted with its data."
        yield Problem(message, subject="removed")


CHECK = Check(
    name="topic-removed",
    level=Level.ERROR,
    what=(
        "A topic at the base is gone or renamed, has a new Terraform address without a `moved` block or a Kubernetes"
        " resource of another name or namespace, or is deleted or replaced by a plan or a new command. It is an error"
        " until approved. A topic that moved to another file, or whose operator keeps the data, passes."
    ),
    why="The operator or Terraform deletes the topic with all its records, and with every group's commits on it.",
    fix="Stop the producers and let the readers finish first.",
    bad="name=orders -> name=orders-v2",
    good="name=orders -> name=orders | name=orders-v2",
    on_removal=_on_removal,
)
