import re

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.model.audit.finding import Level

_LONGEST = 249
_ILLEGAL = re.compile(r"[^A-Za-z0-9._-]")


def _on_topic(topic: Topic) -> Problems:
    name = topic.name
    if name is None:
        return
    if illegal := _ILLEGAL.search(name):
        yield Problem(f"The name holds {illegal[0]!r}; Kafka allows only letters, digits, '.', '_' and '-'.")
    elif len(name) > _LONGEST:
        yield Problem(f"The name has {len(name):,} characters; Kafka allows {_LONGEST}.")
    elif name in ("", ".", ".."):
        yield Problem(f'A topic cannot be named "{name}".')


CHECK = Check(
    name="invalid-name",
    level=Level.ERROR,
    what="The name is not 1 to 249 of the characters `A-Za-z0-9._-`, or it is `.` or `..`.",
    why="The broker refuses to create the topic.",
    fix="Rename the topic.",
    bad="name=orders/eu",
    good="name=orders.eu",
    on_topic=_on_topic,
)
