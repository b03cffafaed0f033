import math
import sys
import time
from collections.abc import Iterator
from itertools import chain, islice

import typer

from kafka_headroom.cli import options
from kafka_headroom.config.model import Settings
from kafka_headroom.report.incidents import seconds
from kafka_headroom.report.losses_csv import losses_csv
from kafka_headroom.report.losses_json import Entry, Ledger, losses_text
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
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Show what was lost, and what can still be recovered.

    Reads the ledger that `serve` keeps, from its state directory or over HTTP, newest first.
    """
    settings = options.read_settings(context)
    now = time.time()
    entries = _from_serve(settings, now) if settings.url else _from_disk(settings, now)
    if settings.format == "json":
        sys.stdout.writelines(losses_text(entries, indented=True))
    elif settings.format == "csv":
        sys.stdout.writelines(losses_csv(entries))
    elif first := next(entries, None):
        print_losses(console(), chain([first], entries), now)
    else:
        which = " of those groups and topics" if settings.groups or settings.topics or settings.owner else ""
        when = f" in the last {format_duration(settings.since)}" if settings.since else ""
        print(f"No loss{which} is recorded{when}.")


def _from_disk(settings: Settings, now: float) -> Iterator[Entry]:
    from kafka_headroom.store.store import read_ledger

    def recorded_owners() -> Iterator[str | None]:
        yield from (loss.owner for loss in read_ledger(settings.state_dir)[0])

    losses, addresses = read_ledger(settings.state_dir, settings.loss_query(now))
    if not losses:
        settings.known_owner(recorded_owners())
    return Ledger(addresses, settings.owner_map(), settings.command_config()).entries(losses)


def _from_serve(settings: Settings, now: float) -> Iterator[Entry]:
    from kafka_headroom.cli.remote import fetch

    assert settings.url
    parameters = {
        "since": None if settings.since is None else f"{math.ceil(settings.since)}s",
        "groups": settings.groups and settings.groups.pattern,
        "topics": settings.topics and settings.topics.pattern,
        "owner": settings.owner,
        "limit": settings.limit,
        "client_config": settings.command_config(),
    }
    found = fetch(settings.url, "losses", "losses", settings.timeout, parameters)["losses"]
    # An older `serve` ignores the parameters. Only it knows its owners.
    query = settings.model_copy(update={"owner": None}).loss_query(now)
    kept = (
        loss
        for loss in found
        if seconds(loss["last_seen"]) >= query.since and query.allows(loss["group"], loss["topic"])
    )
    return islice(kept, min(query.limit or len(found), len(found)))
