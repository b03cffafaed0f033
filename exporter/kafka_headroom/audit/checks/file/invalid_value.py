import re

from kafka_headroom.audit.checks.file.intended_value import intended_value
from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.topics import Broker, Topic
from kafka_headroom.audit.engine.subjects.values import COUNTS, spelled
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.cluster.kafka_settings import SETTINGS, TOPIC_KEY_OF, as_topic_value, refusal

# Broker files are full of placeholders that something fills in at start-up, so only clear slips count there.
_CLEAR_SLIP = re.compile(r"[+-]?[0-9][0-9.eE+]*[a-zA-Z]{0,3}|(?i:compact|delete)[\w.,]*")


def _on_settings(settings: Settings) -> Problems:
    if settings.live:
        return
    for key, text in settings.own.items():
        if text is None or settings.accepted(key, text) is not None:
            continue
        if key in COUNTS:
            yield Problem(f'The {key} is "{text}"; it must be a whole number, 1 or more.', [key])
            continue
        message = f'{key} is "{text}"; it must be {refusal(key, text)}.'
        if meant := intended_value(key, text):
            message += f" Write {spelled(key, meant)}."
        yield Problem(message, [key], {key: meant} if meant else {})


def _on_topic(topic: Topic) -> Problems:
    return [Problem(sentence, subject=sentence, location=at) for sentence, at in topic.definition.conflicts]


def _on_broker(broker: Broker) -> Problems:
    for name, setting in broker.settings.items():
        key, text = TOPIC_KEY_OF.get(name), setting.value or ""
        if (
            key
            and setting.location
            and _CLEAR_SLIP.fullmatch(text)
            and (form := refusal(key, as_topic_value(name, text)))
        ):
            meant = intended_value(key, text) if name == SETTINGS[key].synonyms[0] else None
            message = f'{name} is "{text}"; it must be {form}.'
            yield Problem(
                message, fix={name: meant} if meant else {}, subject=f"{name}={text}", location=setting.location
            )


CHECK = Check(
    name="invalid-value",
    level=Level.ERROR,
    what="A value has the wrong type or is out of range, or the file's own tool would refuse it.",
    why="The broker refuses the whole request, so the topic is not created, or none of its settings change.",
    fix="Write the value in the form that Kafka reads: plain decimal numbers, in milliseconds or bytes.",
    bad="retention.ms=7d",
    good="retention.ms=604800000",
    on_settings=_on_settings,
    on_topic=_on_topic,
    on_broker=_on_broker,
)
