from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import MINUTE_MS, UnknownError
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.audit.live import LiveCluster, LiveTopic
from kafka_headroom.model.cluster.kafka_settings import parse_integer
from kafka_headroom.text.units import format_duration, plural

_DEFAULT_LIMIT_MS = 15 * MINUTE_MS


def _on_live(settings: Settings, topic: LiveTopic, cluster: LiveCluster) -> Problems:
    if topic.stuck_transactions is None:
        raise UnknownError("the last stable offsets are not known")
    for stuck in topic.stuck_transactions:
        if stuck.seconds >= 2 * _limit_seconds(cluster):
            message = (
                f"On partition {stuck.partition} a transaction has been open at offset {stuck.stable_offset} for"
                f" {format_duration(stuck.seconds)} or more, and holds back"
                f" {plural(stuck.end_offset - stuck.stable_offset, 'offset')}."
            )
            yield Problem(message, subject=f"partition {stuck.partition}")
    if any(stuck.seconds == 0 for stuck in topic.stuck_transactions):
        raise UnknownError("one look does not tell how long a transaction has been open")


def _limit_seconds(cluster: LiveCluster) -> float:
    limits = (parse_integer(broker.get("transaction.max.timeout.ms", "")) for broker in cluster.broker_configs.values())
    return max(filter(None, limits), default=_DEFAULT_LIMIT_MS) / 1000


CHECK = Check(
    name="hanging-transaction",
    level=Level.WARNING,
    what="A partition's last stable offset has stayed below its end for twice `transaction.max.timeout.ms`.",
    why="Consumers with `read_committed` stop there, and so does compaction. Retention does not.",
    fix="Find the transaction with `kafka-transactions find-hanging`, and abort it.",
    bad="The last stable offset has been 300 for 2 hours, while the end rose to 90,000.",
    good="It follows the end within seconds.",
    on_live=_on_live,
)
