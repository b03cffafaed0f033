import sys
from typing import Annotated

from kafka_headroom.cli.options import FILTERS, TABLE_OR_JSON, argument, with_settings
from kafka_headroom.config.model import Settings
from kafka_headroom.report.terminal import console, progress
from kafka_headroom.text.units import format_duration


@with_settings("interval", "until", "down", *FILTERS, "max_pairs", "compat", formats=TABLE_OR_JSON, log_level="error")
def command(settings: Settings, scenario: Annotated[str, argument("SCENARIO")]) -> None:
    """Run the exporter against a scenario, and compare what it said with what happened.

    Needs no Kafka, and runs on a virtual clock as fast as it can. SCENARIO is a file or a built-in one; `simulate`
    lists them. With --format json it prints a line with the metrics of each poll, then one with the losses.
    """
    from kafka_headroom.cli.replaying import ZERO, Replay
    from kafka_headroom.report.replay import Timeline, last_line, poll_line
    from kafka_headroom.simulator.scenario.file import load_scenario

    replay = Replay(load_scenario(scenario, until=settings.until, flag="--until"), settings)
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
