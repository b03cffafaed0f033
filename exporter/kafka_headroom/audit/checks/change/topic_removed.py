from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.model.audit.finding import Level


def _on_removal(change: Change) -> Problems:
    if change.destroyed and change.after:
        yield Problem("The plan replaces the topic, which deletes its data.", subject="replaced")
    elif change.destroyed:
        yield Problem("The plan deletes the topic and its data.", subject="removed")
    elif change.after is None and not change.before.definition.kept_on_removal:
        where = f" on {change.before.scope.cluster}" if change.before.scope.cluster else ""
        message = f"The topic is no longer declared{where}, so it will be deleted with its data."
        yield Problem(message, subject="removed")


CHECK = Check(
    name="topic-removed",
    level=Level.ERROR,
    what=(
        "A topic at the base is gone or renamed, or a Terraform plan deletes or replaces it. It is an error until"
        " approved. A topic that moved to another file, whose operator keeps the data, or whose file cannot be "
        "read passes."
    ),
    why="The operator or Terraform deletes the topic with all its records, and with every group's commits on it.",
    fix="Stop the producers and let the readers finish first.",
    bad="name=orders -> name=orders-v2",
    good="name=orders -> name=orders | name=orders-v2",
    on_removal=_on_removal,
)
