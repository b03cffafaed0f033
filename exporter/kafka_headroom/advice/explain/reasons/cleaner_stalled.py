from kafka_headroom.advice.explain.due_pass import pass_is_due
from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.advice.subject import Subject
from kafka_headroom.text.units import format_bytes, plural

NAME = "cleaner-stalled"
_SWITCHES = {"log.cleaner.enable": "false", "log.cleaner.threads": "0"}
_DEFAULT_BACKOFF_MS = 15_000
_NOTABLE_BYTES = 64 << 20
_REMEDY = (
    "Look in log-cleaner.log on broker {broker} for errors, and check log.cleaner.threads and"
    " log.cleaner.io.max.bytes.per.second. A dead cleaner, or a partition that it gave up on, needs a restart."
)


def find(evidence: Evidence) -> Reason | None:
    subject = evidence.subject
    if not subject.limits.compacts:
        return None
    return switched_off(subject) or _uneven_replicas(subject) or _pass_not_made(evidence)


def switched_off(subject: Subject) -> Reason | None:
    leaders = set(subject.logs.topology.leader[subject.rows].tolist())
    on_every_broker = subject.topic.replication_factor >= subject.live.broker_count
    for broker, settings in subject.live.broker_configs.items():
        for key, off in _SWITCHES.items():
            if settings.get(key, "").strip().lower() == off and (on_every_broker or broker in leaders):
                also = ", and on this policy nothing expires either" if subject.limits.deletes else ""
                shown = f"Broker {broker} holds this topic and has {key}={off}, so nothing is compacted there{also}."
                return Reason(NAME, True, shown, "Turn the cleaner on there, with at least one thread.")
    return None


def _uneven_replicas(subject: Subject) -> Reason | None:
    spread = subject.topic.replica_spread
    if not spread or spread.largest_bytes < max(_NOTABLE_BYTES, 10 * spread.smallest_bytes):
        return None
    shown = (
        f"Partition {spread.partition} takes {format_bytes(spread.largest_bytes)} on broker {spread.largest_broker} but"
        f" {format_bytes(spread.smallest_bytes)} on another replica that is in sync, so the first is behind."
    )
    return Reason(NAME, False, shown, _REMEDY.format(broker=spread.largest_broker))


def _pass_not_made(evidence: Evidence) -> Reason | None:
    subject = evidence.subject
    grace = 2 * max(subject.broker_numbers("log.cleaner.backoff.ms"), default=_DEFAULT_BACKOFF_MS) / 1000
    for partition in evidence.examined:
        if partition.head and pass_is_due(subject, partition, end := partition.cleanable_end(grace)):
            waiting = plural(partition.superseded_by(partition.start, end), "replaced value")
            shown = (
                f"Closed segments of partition {partition.number} hold at least {waiting}, and the topic's settings"
                " call for a pass. If this is still so in a few minutes, the cleaner is dead, busy or too slow."
            )
            leader = subject.logs.topology.leader[subject.rows[partition.number]]
            return Reason(NAME, False, shown, _REMEDY.format(broker=leader))
    return None
