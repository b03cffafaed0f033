import sys
from typing import Annotated

import typer

from kafka_headroom.cli import options
from kafka_headroom.cli.one_topic import one_topic
from kafka_headroom.cli.source import asks_serve
from kafka_headroom.errors import UserError
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.terminal import console


def command(
    context: typer.Context,
    topic: Annotated[str, options.argument("TOPIC")],
    bootstrap: options.Bootstrap = None,
    scenario: options.Scenario = None,
    client_config: options.ClientConfig = None,
    timeout: options.Timeout = None,
    topics: options.Topics = None,
    exclude_topics: options.ExcludeTopics = None,
    groups: options.Groups = None,
    exclude_groups: options.ExcludeGroups = None,
    expect_groups: options.ExpectGroups = None,
    at: options.At = None,
    url: options.Url = None,
    format: options.TableOrJson = "table",
    cluster: options.Cluster = None,
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Say why a topic is or is not compacting or expiring.

    Shows the settings in force, how long a record lives, and each reason with its evidence and fix. With the Read
    right it counts keys in a sample of records; it never shows a key or a value.
    """
    from kafka_headroom.advice.explain.explanation import Explanation, explain
    from kafka_headroom.cli.remote import ask
    from kafka_headroom.report.explain import explain_json, print_explanation
    from kafka_headroom.report.transfer import TopicQuestion, packed

    settings = options.read_settings(context)
    if asks_serve(settings):
        explanation = ask(settings, "explain", packed(TopicQuestion, TopicQuestion(topic)), Explanation)
    else:
        with one_topic(settings, topic, with_groups=False) as subject:
            explanation = explain(subject)
    if settings.format == "json":
        sys.stdout.write(to_json(explain_json(explanation)))
    else:
        print_explanation(console(), explanation)
    if explanation.topic.start_offset is None or explanation.topic.end_offset is None:
        raise UserError("the result is incomplete: not every partition answered")
