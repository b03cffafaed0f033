from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import MIN_ISR, REPLICAS
from kafka_headroom.model.audit.finding import Level


def _on_settings(settings: Settings) -> Problems:
    needed = settings.number(MIN_ISR)
    if needed > 1 and needed == settings.number(REPLICAS):
        yield Problem(
            f"Writes need all {needed} replicas in sync, so one restart blocks them.",
            [MIN_ISR, REPLICAS] if MIN_ISR in settings.own else [REPLICAS, MIN_ISR],
            {MIN_ISR: str(needed - 1)} if needed > 2 else {},
        )


CHECK = Check(
    name="no-spare-replica",
    level=Level.WARNING,
    what="`min.insync.replicas` equals the replication factor, and both are above 1.",
    why="While any one of the topic's brokers restarts, writes with `acks=all` fail.",
    fix="Use 3 replicas and `min.insync.replicas=2`.",
    bad="replicas=2 min.insync.replicas=2",
    good="replicas=3 min.insync.replicas=2",
    on_settings=_on_settings,
)
