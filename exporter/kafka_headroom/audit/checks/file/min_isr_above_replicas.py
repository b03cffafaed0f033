from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import MIN_ISR, REPLICAS
from kafka_headroom.model.audit.finding import Level


def _on_settings(settings: Settings) -> Problems:
    needed = settings.number(MIN_ISR)
    if needed > 1 and needed > (replicas := settings.number(REPLICAS)) and not settings.diskless:
        blames_replicas = settings.assumes(REPLICAS) or MIN_ISR not in settings.own
        yield Problem(
            f"Writes need {needed} replicas in sync, and the topic has {replicas}.",
            [REPLICAS, MIN_ISR] if blames_replicas else [MIN_ISR, REPLICAS],
            {MIN_ISR: str(max(1, replicas - 1))},
        )


CHECK = Check(
    name="min-isr-above-replicas",
    level=Level.ERROR,
    what="`min.insync.replicas` is greater than the replication factor.",
    why=(
        "Older brokers refuse every write with `acks=all`. Kafka 4.3 lowers the setting to the replica count "
        "instead, so it promises more than it gives."
    ),
    fix="Lower `min.insync.replicas`, or add replicas.",
    bad="replicas=2 min.insync.replicas=3",
    good="replicas=3 min.insync.replicas=2",
    on_settings=_on_settings,
)
