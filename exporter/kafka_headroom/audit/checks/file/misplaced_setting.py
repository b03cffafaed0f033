from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Broker, Topic
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.cluster.kafka_settings import SETTINGS, TOPIC_KEY_OF


def _on_topic(topic: Topic) -> Problems:
    for key, setting in topic.definition.misplaced.items():
        message = f"{key} has no effect here, since it is not among the topic's configs."
        yield Problem(message, subject=key, location=setting.location)
    for key, setting in topic.definition.shadowed.items():
        message = f"{key} is set again further down, so this value has no effect."
        yield Problem(message, subject=f"{key} twice", location=setting.location)


def _on_broker(broker: Broker) -> Problems:
    for key, setting in broker.settings.items():
        if setting.location and key in SETTINGS and key not in TOPIC_KEY_OF:
            right = next(iter(SETTINGS[key].synonyms), None)
            message = f"{key} is a topic's setting, which a broker ignores" + (f"; write {right}." if right else ".")
            fix = {key: None, right: setting.value} if right and setting.value else {}
            yield Problem(message, fix=fix, subject=key, location=setting.location)


CHECK = Check(
    name="misplaced-setting",
    level=Level.WARNING,
    what=(
        "A setting stands where it has no effect: a topic's key among a broker's settings, configs outside "
        "`spec`, or a key that is written again further down."
    ),
    why="Nothing complains, and the default stays in force.",
    fix="Rename the key, or move it to where it is read.",
    bad="broker:segment.ms=3600000",
    good="broker:log.roll.ms=3600000",
    on_topic=_on_topic,
    on_broker=_on_broker,
)
