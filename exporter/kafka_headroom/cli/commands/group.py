import sys
import time
from typing import Annotated, Any

import typer

from kafka_headroom.cli import options
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.terminal import console


def command(
    context: typer.Context,
    name: Annotated[str, options.argument("NAME")],
    bootstrap: options.Bootstrap = None,
    scenario: options.Scenario = None,
    client_config: options.ClientConfig = None,
    timeout: options.Timeout = None,
    topics: options.Topics = None,
    exclude_topics: options.ExcludeTopics = None,
    expect_groups: options.ExpectGroups = None,
    at: options.At = None,
    url: options.Url = None,
    format: options.TableOrJson = "table",
    cluster: options.Cluster = None,
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Show one group's partitions and members, and what to do.

    With --url it also has the group's pace and its ledger. Without, it watches a group that is behind for 11 seconds.
    Exits 2 if the cluster withheld anything but sizes.
    """
    from kafka_headroom.report.group_table import print_group

    settings = options.read_settings(context)
    if settings.url:
        group = _ask_serve(settings, name)
    else:
        from kafka_headroom.cli.one_group import watch_group

        group = watch_group(settings, name)
    if settings.format == "json":
        sys.stdout.write(to_json(group))
    else:
        print_group(console(), group, time.time(), with_ledger=bool(settings.url))
    if group["error"]:
        raise UserError(f"the result is incomplete: {group['error']}")


def _ask_serve(settings: Settings, name: str) -> dict[str, Any]:
    from kafka_headroom.cli.remote import fetch

    parameters = {"name": name, "client_config": settings.command_config()}
    group, topics = (
        fetch(settings, "group", "consumers", parameters),
        settings.watch_options(one_shot=True).topics,
    )
    had_topics = bool(group["consumers"])
    for key in ("consumers", "losses", "partitions", "advice"):
        group[key] = group[key] and [each for each in group[key] if topics.allows(each["topic"])]
    if had_topics and not group["consumers"]:
        raise UserError(f"the group {name!r} reads none of the topics that --topics and --exclude-topics choose")
    return group
