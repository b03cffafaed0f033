import sys
from collections.abc import Mapping
from typing import Any

import typer

from kafka_headroom.cli import options
from kafka_headroom.cli.source import one_poll
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError, describe_unexpected
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.status_table import in_cluster, print_status
from kafka_headroom.report.terminal import console, progress

_FAILING_RISKS = {"never": (), "critical": ("lost", "critical"), "warning": ("lost", "critical", "warning")}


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
    owner: options.Owner = None,
    at: options.At = None,
    url: options.Url = None,
    format: options.TableOrJson = "table",
    fail_on: options.FailOnRisk = "never",
    cluster: options.Cluster = None,
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Show how long until each group loses unread records.

    Polls once, lists the riskiest first and stores nothing. Exits 2 if the cluster withheld anything but sizes.
    """
    settings = options.read_settings(context, of_every_cluster=True)
    status = _ask_serve(settings) if settings.url else _poll(settings)
    if settings.owner is not None:
        status["consumers"] = [each for each in status["consumers"] if each["owner"] == settings.owner]
    if settings.format == "json":
        sys.stdout.write(to_json(status))
    else:
        print_status(console(), status, settings.owner)

    if error := status.get("error"):
        raise UserError(("the exporter's last poll failed: " if settings.url else "the result is incomplete: ") + error)
    withheld = [each for each in status["unknown"] if each.get("withheld", True) and each["kind"] != "size"]
    if reasons := [in_cluster(each, each["reason"]) for each in withheld if each["count"]]:
        raise UserError("the result is incomplete: " + "; ".join(dict.fromkeys(reasons)))
    if any(consumer["risk"] in _FAILING_RISKS[settings.fail_on] for consumer in status["consumers"]):
        raise typer.Exit(1)


def _poll(settings: Settings) -> dict[str, Any]:
    from kafka_headroom.report.status_json import status_json

    if settings.clusters and settings.cluster is None:
        return _poll_each(settings)
    settings.known_owner()
    with one_poll(settings) as polled:
        return status_json(polled.snapshot)


def _poll_each(settings: Settings) -> dict[str, Any]:
    from kafka_headroom.cli.parallel import for_each_cluster
    from kafka_headroom.report.clusters import joint_status, without_a_poll
    from kafka_headroom.report.status_json import status_json

    def poll(one: Settings) -> Mapping[str, Any]:
        try:
            with one_poll(one, quietly=True) as polled:
                return status_json(polled.snapshot)
        except Exception as error:
            return without_a_poll(describe_unexpected(error))

    settings.with_every_owner().known_owner()
    polls, statuses = for_each_cluster(poll, settings.each_cluster()), {}
    with progress("Connecting") as step:
        for name, result in polls.items():
            step(f"Waiting for {name}")
            statuses[name] = result.result()
    return joint_status(statuses)


def _ask_serve(settings: Settings) -> dict[str, Any]:
    from kafka_headroom.cli.remote import fetch

    status, wanted = fetch(settings, "status", "consumers"), settings.watch_options(one_shot=True)
    if settings.owner is not None and all(each["owner"] != settings.owner for each in status["consumers"]):
        # Only `serve` knows its owners, and this route refuses a name that it does not know.
        fetch(settings, "losses", "losses", {"owner": settings.owner, "limit": 1})
    status["consumers"] = [
        each
        for each in status["consumers"]
        if wanted.groups.allows(each["group"]) and wanted.topics.allows(each["topic"])
    ]
    return status
