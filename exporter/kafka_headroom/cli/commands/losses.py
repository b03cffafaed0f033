import sys
import time
from typing import Any

import typer

from kafka_headroom.cli import options
from kafka_headroom.config.model import Settings
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.losses_json import losses_json
from kafka_headroom.report.losses_table import last_seen, print_losses
from kafka_headroom.report.terminal import console
from kafka_headroom.text.units import format_duration


def command(
    context: typer.Context,
    url: options.Url = None,
    state_dir: options.StateDir = None,
    since: options.Since = None,
    timeout: options.Timeout = None,
    format: options.TableOrJson = "table",
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Show what was lost, and what can still be recovered.

    Reads the ledger that `serve` keeps, from its state directory or over HTTP, newest first.
    """
    settings = options.read_settings(context)
    ledger, now = _ledger(settings), time.time()
    if settings.since is not None:
        # Times in the ledger's JSON are whole seconds.
        ledger["losses"] = [loss for loss in ledger["losses"] if last_seen(loss) >= int(now - settings.since)]
    if settings.format == "json":
        sys.stdout.write(to_json(ledger))
    elif ledger["losses"]:
        print_losses(console(), ledger["losses"], now)
    else:
        print("No loss is recorded" + (f" in the last {format_duration(settings.since)}." if settings.since else "."))


def _ledger(settings: Settings) -> dict[str, Any]:
    if settings.url:
        from kafka_headroom.cli.remote import fetch

        return fetch(settings.url, "losses", "losses", settings.timeout)
    from kafka_headroom.store.store import read_ledger

    return losses_json(*read_ledger(settings.state_dir))
