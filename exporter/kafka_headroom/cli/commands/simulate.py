import sys
import time
from typing import Annotated

import typer

from kafka_headroom.cli import options
from kafka_headroom.config.model import Settings
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.simulation_json import scenarios_json, simulation_json
from kafka_headroom.report.simulation_text import print_scenarios, print_simulation
from kafka_headroom.report.terminal import console, progress


def command(
    context: typer.Context,
    name: Annotated[str | None, options.argument("SCENARIO")] = None,
    at: options.At = None,
    format: options.TableOrJson = "table",
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Run a scenario, and show its timeline and its logs.

    Needs no Kafka. SCENARIO is a file or a built-in one; without it, lists the built-in ones.
    """
    settings = options.read_settings(context)
    if name is None:
        _list_built_in(settings)
    else:
        _run(settings, name)


def _list_built_in(settings: Settings) -> None:
    from kafka_headroom.simulator.scenario.file import built_in_names, load_scenario

    descriptions = {name: load_scenario(name).description for name in built_in_names()}
    if settings.format == "json":
        sys.stdout.write(to_json(scenarios_json(descriptions)))
    else:
        print_scenarios(console(), descriptions)


def _run(settings: Settings, name: str) -> None:
    from kafka_headroom.simulator.sandbox import SimulatorSandbox
    from kafka_headroom.simulator.scenario.file import load_scenario
    from kafka_headroom.simulator.simulator import Simulator

    scenario = load_scenario(name, until=settings.at)
    with progress("Simulating"):
        simulator = Simulator(scenario, start=time.time())
        simulator.advance(scenario.duration if settings.at is None else settings.at)
        sandbox = SimulatorSandbox(simulator, recent=None)
        overview = sandbox.overview()
        logs = {topic.name: sandbox.logs(topic.name) for topic in overview.topics}
    if settings.format == "json":
        sys.stdout.write(to_json(simulation_json(overview, logs)))
    else:
        print_simulation(console(), overview, logs)
