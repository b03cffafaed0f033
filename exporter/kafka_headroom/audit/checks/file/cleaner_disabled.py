from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Broker
from kafka_headroom.audit.engine.subjects.values import POLICY, canonical
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.text.units import plural

_SWITCHES = (("log.cleaner.enable", "false", "true"), ("log.cleaner.threads", "0", "1"))


def _on_broker(broker: Broker) -> Problems:
    for key, off, on in _SWITCHES:
        setting = broker.settings.get(key)
        if not setting or canonical(key, setting.value or "") != off:
            continue
        if compacted := [topic for topic in broker.topics if topic.settings.knows(POLICY) and topic.settings.compacts]:
            example = f", such as {compacted[0].name}" if compacted[0].name else ""
            topics = plural(len(compacted), "compacted topic")
            message = f"{broker.label} has {key}={off}, so it never cleans the cluster's {topics}{example}."
            yield Problem(message, fix={key: on}, subject=f"{broker.label}: {key}", location=setting.location)


CHECK = Check(
    name="cleaner-disabled",
    level=Level.ERROR,
    what=("A broker has `log.cleaner.enable=false` or `log.cleaner.threads=0`, and its cluster has a compacted topic."),
    why=(
        "Nothing is compacted, and on `compact,delete` topics retention stops too. `__consumer_offsets` grows "
        "until the disk is full or a coordinator takes hours to load."
    ),
    fix="Turn the cleaner on, with at least one thread.",
    bad="broker:log.cleaner.enable=false cleanup.policy=compact",
    good="broker:log.cleaner.enable=true cleanup.policy=compact",
    on_broker=_on_broker,
)
