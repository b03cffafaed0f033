import typer

from kafka_headroom.cli import options
from kafka_headroom.cli.lifetime import until_signalled


def command(
    context: typer.Context,
    bootstrap: options.Bootstrap = None,
    scenario: options.Scenario = None,
    client_config: options.ClientConfig = None,
    timeout: options.Timeout = None,
    topics: options.Topics = None,
    exclude_topics: options.ExcludeTopics = None,
    groups: options.Groups = None,
    exclude_groups: options.ExcludeGroups = None,
    expect_groups: options.ExpectGroups = None,
    listen: options.Listen = None,
    external_url: options.ExternalUrl = None,
    web_config: options.WebConfig = None,
    max_pairs: options.MaxPairs = None,
    compat: options.Compat = None,
    interval: options.Interval = None,
    state_dir: options.StateDir = None,
    declared: options.Declared = None,
    cluster: options.Cluster = None,
    config: options.Config = None,
    log_level: options.LogLevel = "info",
    log_format: options.LogFormat = None,
) -> None:
    """Poll clusters on a schedule, and serve metrics, JSON and pages.

    Keeps a ledger of losses in the state directory, and keeps trying while the cluster is unreachable.
    """
    settings = options.read_settings(context, of_every_cluster=True)
    with until_signalled():
        from kafka_headroom.cli.serving import serve

        serve(settings)
