import sys
from typing import Annotated

import typer

from kafka_headroom.cli import options
from kafka_headroom.report.terminal import console, progress
from kafka_headroom.text.units import format_duration


def command(
    context: typer.Context,
    name: Annotated[str, options.argument("SCENARIO")],
    interval: options.Interval = None,
    until: options.Until = None,
    down: options.Down = None,
    topics: options.Topics = None,
    exclude_topics: options.ExcludeTopics = None,
    groups: options.Groups = None,
    exclude_groups: options.ExcludeGroups = None,
    expect_groups: options.ExpectGroups = None,
    max_pairs: options.MaxPairs = None,
    compat: options.Compat = None,
    cluster: options.Cluster = None,
    format: options.TableOrJson = "table",
    config: options.Config = None,
    log_level: options.LogLevel = "error",
    log_format: options.LogFormat = None,
) -> None:
    """Compare what the exporter says of a scenario with what happens.

    Needs no Kafka, and runs on a virtual clock as fast as it can. SCENARIO is a file or a built-in one; `simulate`
    lists them. With --format json it prints a line with the metrics of each poll, then one with the losses.
    """
    from kafka_headroom.cli.replaying import ZERO, Replay
    from kafka_headroom.report.replay import Timeline, last_line, poll_line
    from kafka_headroom.simulator.scenario.file import load_scenario

    settings = options.read_settings(context)
    replay = Replay(load_scenario(name, until=settings.until, flag="--until"), settings)
    if settings.format == "json":
        sys.stdout.writelines(poll_line(poll.at, poll.metrics) for poll in replay.polls())
        sys.stdout.write(last_line(replay.store.losses(), replay.true_losses()))
        return
    timeline = Timeline()
    with progress("Replaying") as step:
        for poll in replay.polls():
            step(f"Replaying {format_duration(poll.at)} of {format_duration(replay.until)}")
            timeline.add_poll(poll.at, poll.snapshot)
    timeline.print(console(), ZERO, replay.store.losses(), replay.true_losses(), replay.missed_tombstones())
