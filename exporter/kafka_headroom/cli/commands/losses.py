import math
import sys
import time
from collections.abc import Iterator
from itertools import chain, islice

import typer

from kafka_headroom.cli import options
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.report.incidents import seconds
from kafka_headroom.report.losses_csv import losses_csv
from kafka_headroom.report.losses_json import Entry, losses_text
from kafka_headroom.report.losses_table import print_losses
from kafka_headroom.report.terminal import console
from kafka_headroom.text.units import format_duration


def command(
    context: typer.Context,
    url: options.Url = None,
    state_dir: options.StateDir = None,
    since: options.Since = None,
    groups: options.Groups = None,
    topics: options.Topics = None,
    owner: options.Owner = None,
    limit: options.Limit = None,
    client_config: options.CommandConfig = None,
    timeout: options.Timeout = None,
    format: options.TableJsonOrCsv = "table",
    cluster: options.Cluster = None,
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Show what was lost, and what can still be recovered.

    Reads the ledger that `serve` keeps, from its state directory or over HTTP, newest first.
    """
    settings = options.read_settings(context, of_every_cluster=True)
    now = time.time()
    if settings.url:
        entries, problems = _from_serve(settings, now), list[str]()
    else:
        from kafka_headroom.cli.stored_losses import stored_losses

        entries, problems = stored_losses(settings, now)
    if settings.format == "json":
        sys.stdout.writelines(losses_text(entries, indented=True))
    elif settings.format == "csv":
        sys.stdout.writelines(losses_csv(entries))
    elif first := next(entries, None):
        print_losses(console(), chain([first], entries), now)
    else:
        which = " of those groups and topics" if settings.groups or settings.topics or settings.owner else ""
        when = f" in the last {format_duration(settings.since)}" if settings.since else ""
        print(f"No loss{which} is recorded{when}{' in the ledgers that could be read' if problems else ''}.")
    if problems:
        raise UserError("the result is incomplete: " + "; ".join(problems))


def _from_serve(settings: Settings, now: float) -> Iterator[Entry]:
    from kafka_headroom.cli.remote import fetch

    parameters = {
        "since": None if settings.since is None else f"{math.ceil(settings.since)}s",
        "groups": settings.groups and settings.groups.pattern,
        "topics": settings.topics and settings.topics.pattern,
        "owner": settings.owner,
        "limit": settings.limit,
        "client_config": None if settings.clusters and not settings.cluster else settings.command_config(),
    }
    found = fetch(settings, "losses", "losses", parameters)["losses"]
    # An older `serve` ignores the parameters. Only it knows its owners.
    query = settings.model_copy(update={"owner": None}).loss_query(now)
    kept = (
        loss
        for loss in found
        if seconds(loss["last_seen"]) >= query.since and query.allows(loss["group"], loss["topic"])
    )
    return islice(kept, min(query.limit or len(found), len(found)))
