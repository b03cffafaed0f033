import sys
from typing import Annotated

from kafka_headroom.cli.one_topic import one_topic
from kafka_headroom.cli.options import SOURCE, TABLE_OR_JSON, argument, with_settings
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.terminal import console


@with_settings(*SOURCE, "at", formats=TABLE_OR_JSON)
def command(settings: Settings, topic: Annotated[str, argument("TOPIC")]) -> None:
    """Say why a topic is or is not compacting or expiring.

    Shows the settings in force, how long a record lives, and each reason with its evidence and fix. With the Read
    right it counts keys in a sample of records; it never shows a key or a value.
    """
    from kafka_headroom.advice.explain.explanation import explain
    from kafka_headroom.report.explain import explain_json, print_explanation

    with one_topic(settings, topic, with_groups=False) as subject:
        explanation = explain(subject)
    if settings.format == "json":
        sys.stdout.write(to_json(explain_json(explanation)))
    else:
        print_explanation(console(), explanation)
    if subject.topic.start_offset is None or subject.topic.end_offset is None:
        raise UserError("the result is incomplete: not every partition answered")
