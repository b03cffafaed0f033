from typing import Annotated

import typer

from kafka_headroom.cli import options
from kafka_headroom.cli.lifetime import until_signalled


def command(
    context: typer.Context,
    name: Annotated[str, options.argument("SCENARIO")] = "shop",
    speed: options.Speed = None,
    listen: options.Listen = None,
    web_config: options.WebConfig = None,
    max_pairs: options.MaxPairs = None,
    compat: options.Compat = None,
    cluster: options.Cluster = None,
    topics: options.Topics = None,
    exclude_topics: options.ExcludeTopics = None,
    groups: options.Groups = None,
    exclude_groups: options.ExcludeGroups = None,
    expect_groups: options.ExpectGroups = None,
    config: options.Config = None,
    log_level: options.LogLevel = "error",
    log_format: options.LogFormat = None,
) -> None:
    """Serve a simulated cluster, with controls to break it.

    Needs no Kafka, runs faster than life and stores nothing. SCENARIO is a file or a built-in one, by default shop;
    `simulate` lists them.
    """
    settings = options.read_settings(context)
    with until_signalled():
        from kafka_headroom.cli.demonstrating import demonstrate

        demonstrate(settings, name)
