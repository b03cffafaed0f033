"""Every flag that is also a setting, declared once, and the decorator that gives them to a command."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import typer

from kafka_headroom.cli.logs import configure_logging
from kafka_headroom.config.load import Choice, flag_name, load_settings


@dataclass(frozen=True)
class Flag:
    metavar: str | None  # None for a switch
    help: str
    short: str | None = None
    repeats: bool = False


FLAGS = {
    "bootstrap": Flag("HOST:PORT[,...]", "The brokers to ask. There is no default.", short="-b"),
    "scenario": Flag("NAME|FILE", "A simulated cluster instead; `simulate` lists the built-in ones."),
    "at": Flag("DURATION", "How far into the scenario. [default: the scenario's own]"),
    "client_config": Flag("FILE", "Client properties, for TLS and SASL."),
    "timeout": Flag("DURATION", "For each step; a broker that misses it is skipped for that poll. [default: 20s]"),
    "topics": Flag("REGEX", "Only topics whose whole name matches."),
    "exclude_topics": Flag("REGEX", "Leave out topics whose whole name matches."),
    "groups": Flag("REGEX", "Only groups whose whole name matches."),
    "exclude_groups": Flag("REGEX", "Leave out groups whose whole name matches."),
    "expect_groups": Flag("REGEX", "Groups that should be reading: they alert even if never seen active."),
    "listen": Flag("HOST:PORT", "Where to serve HTTP. [default: 127.0.0.1:9797]"),
    "web_config": Flag("FILE", "TLS and basic authentication, in the format of Prometheus's exporters."),
    "interval": Flag("DURATION", "Time between polls. [default: 30s]"),
    "state_dir": Flag("DIR", "Where the ledger is kept. [default: $XDG_STATE_HOME/kafka-headroom]"),
    "max_pairs": Flag("COUNT", "Export only this many group and topic pairs, riskiest first. [default: 20000]"),
    "declared": Flag("PATH", "Topic files to compare with the cluster. May be repeated.", repeats=True),
    "compat": Flag("kafka-exporter", "Also serve that exporter's metrics."),
    "speed": Flag("FACTOR", "Simulated seconds to each real one. [default: the scenario's own]"),
    "until": Flag("DURATION", "How far to run the scenario. [default: its duration]"),
    "down": Flag("FROM:TO", "A time in which the exporter is off, such as 1h:90m. May be repeated.", repeats=True),
    "url": Flag("URL", "Ask a running `serve`, such as http://127.0.0.1:9797."),
    "since": Flag("DURATION", "Only losses that grew within this time."),
    "base": Flag("REV", "A Git revision to compare the files with."),
    "baseline": Flag("FILE", "Leave out the findings that this file lists."),
    "write_baseline": Flag("FILE", "Write today's findings to this file, and exit 0."),
    "cluster": Flag("NAME", "Only the files of this cluster."),
    "show_info": Flag(None, "Also show findings of level info."),
    "allow_empty": Flag(None, "Succeed even if no topic is found."),
    "downtime": Flag("DURATION", "Recommend a retention that survives an outage this long."),
    "log_level": Flag("debug|info|warning|error", "The lowest level that is logged."),
    "log_format": Flag("logfmt|json", "How logs are written. [default: logfmt]"),
    "config": Flag("FILE", "Settings in YAML. KAFKA_HEADROOM_<FLAG> beats the file, and a flag beats both."),
}

CONNECTION = ("bootstrap", "scenario", "client_config", "timeout")
FILTERS = ("topics", "exclude_topics", "groups", "exclude_groups", "expect_groups")
SOURCE = (*CONNECTION, *FILTERS)
SERVING = ("listen", "web_config", "max_pairs", "compat")

TABLE_OR_JSON = Choice(("table", "json"), default="table")
AUDIT_FORMATS = Choice(("table", "json", "sarif", "github", "junit", "markdown"), default="table")
FAIL_ON_RISK = Choice(("never", "warning", "critical"), default="never")
FAIL_ON_LEVEL = Choice(("never", "warning", "error"), default="error")

Command = Callable[..., None]


def with_settings(
    *keys: str, formats: Choice | None = None, fail_on: Choice | None = None, log_level: str = "warning"
) -> Callable[[Command], Command]:
    """Add these flags to a command, whose first parameter then receives the Settings. Its others stay Typer's."""
    flags = {key: FLAGS[key] for key in keys}
    choices = {}
    for key, choice, purpose in (
        ("format", formats, "How to print the result."),
        ("fail_on", fail_on, "Exit 1 on anything this bad or worse."),
    ):
        if choice:
            choices[key] = choice
            flags[key] = Flag("|".join(choice.values), f"{purpose} [default: {choice.default}]")
    flags |= {key: FLAGS[key] for key in ("config", "log_level", "log_format")}
    flags["log_level"] = replace(flags["log_level"], help=f"{flags['log_level'].help} [default: {log_level}]")

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            settings = load_settings({key: arguments.pop(key) for key in flags}, choices)
            configure_logging(settings.log_level or log_level, settings.log_format)
            command(settings, **arguments)

        own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]
        _set_signature(run, [*own, *(_parameter(key, flag) for key, flag in flags.items())])
        return run

    return decorate


def argument(name: str) -> Any:
    """Describe it in the command's docstring: Typer's own list of arguments shows their Python types."""
    return typer.Argument(metavar=name, hidden=True)


def _parameter(key: str, flag: Flag) -> inspect.Parameter:
    """Typer takes it as text. Settings parses it, so that flag, variable and file are held to the same rules."""
    names = [flag_name(key), *filter(None, [flag.short])]
    option = typer.Option(*names, metavar=flag.metavar, help=flag.help, show_default=False)
    kind: Any = bool if flag.metavar is None else list[str] if flag.repeats else str
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _set_signature(function: Any, parameters: Sequence[inspect.Parameter]) -> None:
    function.__signature__ = inspect.Signature(parameters)
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
