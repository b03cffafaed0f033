"""Every flag that is also a setting, declared once. A command lists those it takes, named as in Settings.

Typer takes each as text and Settings parses it, so that a flag, a variable and the file follow the same rules.
"""

from typing import Annotated, Any

from typer import Argument, Context, Option

from kafka_headroom.config.clusters import the_one_cluster, without_clusters
from kafka_headroom.config.load import load_settings
from kafka_headroom.config.model import Settings

Text = str | None


def _option(metavar: str | None, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text)


Bootstrap = Annotated[Text, _option("HOST:PORT[,...]", "The brokers to ask. There is no default.", "--bootstrap", "-b")]
Scenario = Annotated[Text, _option("NAME|FILE", "A simulated cluster instead; `simulate` lists the built-in ones.")]
At = Annotated[Text, _option("DURATION", "How far into the scenario. [default: the scenario's own]")]
ClientConfig = Annotated[Text, _option("FILE", "Client properties, for TLS and SASL.")]
CommandConfig = Annotated[Text, _option("FILE", "Client properties for the printed commands to name.")]
Timeout = Annotated[
    Text, _option("DURATION", "For each step; a broker that misses it is skipped for that poll. [default: 20s]")
]
Topics = Annotated[Text, _option("REGEX", "Only topics whose whole name matches.")]
ExcludeTopics = Annotated[Text, _option("REGEX", "Leave out topics whose whole name matches.")]
Groups = Annotated[Text, _option("REGEX", "Only groups whose whole name matches.")]
ExcludeGroups = Annotated[Text, _option("REGEX", "Leave out groups whose whole name matches.")]
ExpectGroups = Annotated[Text, _option("REGEX", "Groups that should be reading: they alert even if never seen active.")]
Listen = Annotated[Text, _option("HOST:PORT", "Where to serve HTTP. [default: 127.0.0.1:9797]")]
ExternalUrl = Annotated[
    Text, _option("URL", "Where people reach the pages, for links in alerts. [default: where Prometheus scrapes]")
]
WebConfig = Annotated[Text, _option("FILE", "TLS and basic authentication, in the format of Prometheus's exporters.")]
Interval = Annotated[Text, _option("DURATION", "Time between polls. [default: 30s]")]
StateDir = Annotated[Text, _option("DIR", "Where the ledger is kept. [default: $XDG_STATE_HOME/kafka-headroom]")]
MaxPairs = Annotated[
    Text, _option("COUNT", "Export only this many group and topic pairs, riskiest first. [default: 20000]")
]
Declared = Annotated[list[str] | None, _option("PATH", "Topic files to compare with the cluster. May be repeated.")]
Compat = Annotated[
    list[str] | None,
    _option("kafka-exporter|kafka-lag-exporter", "Also serve that exporter's metrics. May be repeated."),
]
Speed = Annotated[Text, _option("FACTOR", "Simulated seconds to each real one. [default: the scenario's own]")]
Until = Annotated[Text, _option("DURATION", "How far to run the scenario. [default: its duration]")]
Down = Annotated[
    list[str] | None, _option("FROM:TO", "A time in which the exporter is off, such as 1h:90m. May be repeated.")
]
Url = Annotated[Text, _option("URL", "Ask a running `serve`, such as http://127.0.0.1:9797.")]
Since = Annotated[Text, _option("DURATION", "Only losses that grew within this time.")]
Owner = Annotated[Text, _option("NAME", "Only what belongs to this one of the settings file's owners.")]
Limit = Annotated[Text, _option("COUNT", "Only this many losses, the newest.")]
Base = Annotated[Text, _option("REV", "Compare the files with the merge base of this Git revision and HEAD.")]
Before = Annotated[Text, _option("PATH", "Compare the files with this earlier file or folder.")]
Values = Annotated[list[str] | None, _option("FILE", "Values for the Helm charts. May be repeated.")]
VarFile = Annotated[list[str] | None, _option("FILE", "Variables for Terraform. May be repeated.")]
NewOnly = Annotated[bool | None, _option(None, "Leave out the findings that the base has too.", "--new-only")]
Baseline = Annotated[Text, _option("FILE", "Leave out the findings that this file lists.")]
WriteBaseline = Annotated[Text, _option("FILE", "Write today's findings to this file, and exit 0.")]
Cluster = Annotated[
    Text, _option("NAME", "The cluster's name. It picks one of `clusters`, and that cluster's topic files.")
]
ShowInfo = Annotated[bool | None, _option(None, "Also show findings of level info.", "--show-info")]
AllowEmpty = Annotated[bool | None, _option(None, "Succeed even if no topic is found.", "--allow-empty")]
Downtime = Annotated[Text, _option("DURATION", "Recommend a retention that survives an outage this long.")]
ReviewedDowntime = Annotated[Text, _option("DURATION", "The outage that every topic should survive. [default: 3d]")]
LogLevel = Annotated[str, _option("debug|info|warning|error", "The lowest level that is logged.")]
LogFormat = Annotated[Text, _option("logfmt|json", "How logs are written. [default: logfmt]")]
Config = Annotated[
    Text, _option("FILE", "Settings in YAML. KAFKA_HEADROOM_<FLAG> beats the file, and a flag beats both.")
]

# A command takes only the values in its option's metavar.
_FORMAT, _FAIL_ON = "How to print the result.", "Exit 1 on anything this bad or worse."
TableOrJson = Annotated[str, _option("table|json", _FORMAT)]
TableJsonOrCsv = Annotated[str, _option("table|json|csv", _FORMAT)]
AuditFormat = Annotated[str, _option("table|json|sarif|github|junit|gitlab|markdown", _FORMAT)]
FailOnRisk = Annotated[str, _option("never|warning|critical", _FAIL_ON)]
FailOnLevel = Annotated[str, _option("never|warning|error", _FAIL_ON)]


def argument(name: str) -> Any:
    """Describe it in the command's docstring: Typer's own list of arguments shows their Python types."""
    return Argument(metavar=name, hidden=True)


def read_settings(context: Context, *, of_every_cluster: bool = False) -> Settings:
    """Also starts the log. A command that runs a scenario of its own watches none of `clusters`."""
    from kafka_headroom.cli.logs import configure_logging

    settings = settings_of(context)
    configure_logging(settings.log_level, settings.log_format)
    if of_every_cluster or not settings.clusters:
        return settings
    return the_one_cluster(settings) if "bootstrap" in context.params else without_clusters(settings)


def settings_of(context: Context, **replaced: str) -> Settings:
    """The running command's settings, from its flags, the environment and the file."""
    flags, choices, defaults = {}, {}, {}
    for option in context.command.params:
        if option.param_type_name != "option" or (key := option.name) not in Settings.model_fields:
            continue
        value, source = context.params[key], context.get_parameter_source(key)
        typed = source is not None and source.name == "COMMANDLINE"
        flags[key] = (list(value) if isinstance(value, tuple) else value) if typed else None
        if option.default is not None:
            defaults[key] = option.default
        if key in ("format", "fail_on"):
            choices[key] = str(option.metavar).split("|")
    return load_settings(flags | replaced, choices, defaults)
