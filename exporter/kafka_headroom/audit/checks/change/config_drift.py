from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import HIDDEN
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.audit.engine.subjects.values import COUNTS, UnknownError, canonical, spelled
from kafka_headroom.model.audit.finding import Level


def _on_drift(change: Change) -> Problems:
    live, declared = change.old, change.new
    if not live.complete:
        raise UnknownError(HIDDEN)
    for key in {**declared.own, **live.own}:
        if key in change.reported or key.endswith(".replication.throttled.replicas") or not live.knows(key):
            continue
        on_cluster = spelled(key, live.text(key))
        if key in declared.own:
            if not declared.knows(key) or declared.text(key) == live.text(key):
                continue
            message = f"{key} is {on_cluster} on the cluster, and {spelled(key, declared.text(key))} in the file."
            fix = {} if key in COUNTS else {key: declared.text(key)}
            yield Problem(message, [key], fix, subject=change.subject(key))
        elif key not in COUNTS and declared.complete and not _written_by_operator(change, key):
            message = f"The live topic sets {key} to {on_cluster}, and the file does not."
            yield Problem(message, fix={key: None}, subject=f"{key}: {live.text(key)} -> unset")


def _written_by_operator(change: Change, key: str) -> bool:
    default = change.after.definition.format_defaults.get(key) if change.after else None
    return default is not None and canonical(key, default) == change.old.text(key)


CHECK = Check(
    name="config-drift",
    level=Level.WARNING,
    what=(
        "A value that a file states differs from the cluster's, or the live topic has an override that the file "
        "lacks. Replication throttles, and what another change check has reported, pass."
    ),
    why=(
        "Someone changed the topic by hand, or the file was never applied. The next apply undoes the difference "
        "without notice."
    ),
    fix="Copy the live value into the file, or change the cluster to match the file.",
    bad="The file says `retention.ms=604800000`, and the cluster has 86400000.",
    good="Both say 604800000.",
    on_drift=_on_drift,
)
