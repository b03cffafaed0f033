"""What is known about the cluster that a topic lives on, and what its team asks of it."""

from collections.abc import Mapping
from dataclasses import dataclass

from kafka_headroom.audit.engine.options import PathRule
from kafka_headroom.audit.engine.subjects.values import PARTITIONS, REPLICAS, Origin, Value
from kafka_headroom.model.audit.definition import Setting
from kafka_headroom.model.cluster.kafka_settings import DEFAULTS, SETTINGS, Version, as_topic_value, broker_synonym

_BROKER_COUNTS = {PARTITIONS: "num.partitions", REPLICAS: "default.replication.factor"}
ASSUMED = {
    key: Value(text, Origin.ASSUMED, "is assumed, as Kafka's default")
    for key, text in {**DEFAULTS, PARTITIONS: "1", REPLICAS: "1"}.items()
}


@dataclass(frozen=True, eq=False)
class Scope:
    """A topic's cluster, path rule and broker defaults. Topics for which these are the same share one Scope."""

    cluster: str | None
    rule: PathRule  # all those that apply, merged
    defaults: Mapping[str, Value]  # what declared brokers give, else what is assumed
    single_broker: bool
    kafka_version: Version | None  # as declared
    kafka_at_least: Version = (0, 0)


def inherited_from(broker: Mapping[str, Setting], whose: str) -> dict[str, Value]:
    """The topic settings that a broker's settings give. `whose` names those that are in no file."""
    synonyms = {key: broker_synonym(key, broker) for key in SETTINGS} | _BROKER_COUNTS
    values = {}
    for key, synonym in synonyms.items():
        if synonym in broker and synonym is not None:
            text, at = broker[synonym].value, broker[synonym].location
            if text is not None and key in SETTINGS:
                text = as_topic_value(synonym, text)
            where = f"at {at.path}:{at.line}" if at else whose
            values[key] = Value(text, Origin.INHERITED, f"comes from {synonym} {where}")
    return values


def least_version(broker: Mapping[str, str]) -> Version:
    """The lowest Kafka version that a broker can be, judged by the settings that it lists: 4.1, 4.0 or any."""
    if "log.message.timestamp.after.max.ms" not in broker or "log.message.format.version" in broker:
        return (0, 0)
    return (4, 1) if any(key.startswith("group.streams.") for key in broker) else (4, 0)
