import sys
from typing import Any

import typer

from kafka_headroom.cli import options
from kafka_headroom.cli.source import one_poll
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.terminal import console


def command(
    context: typer.Context,
    downtime: options.ReviewedDowntime = None,
    owner: options.Owner = None,
    bootstrap: options.Bootstrap = None,
    scenario: options.Scenario = None,
    client_config: options.ClientConfig = None,
    timeout: options.Timeout = None,
    topics: options.Topics = None,
    exclude_topics: options.ExcludeTopics = None,
    groups: options.Groups = None,
    exclude_groups: options.ExcludeGroups = None,
    expect_groups: options.ExpectGroups = None,
    at: options.At = None,
    url: options.Url = None,
    format: options.TableJsonOrCsv = "table",
    cluster: options.Cluster = None,
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Show which topics survive an outage, and what the others need.

    Lists every topic by owner, with the longest outage that its readers survive, the settings that would cover
    --downtime, and the disk that those take. Exits 2 if the cluster withheld anything but sizes.
    """
    from kafka_headroom.report.review_json import review_csv
    from kafka_headroom.report.review_table import print_review

    settings = options.read_settings(context)
    review = _ask_serve(settings) if settings.url else _poll(settings)
    if settings.format == "json":
        sys.stdout.write(to_json(review))
    elif settings.format == "csv":
        sys.stdout.writelines(review_csv(review))
    else:
        print_review(console(), review)
    if reasons := [each["reason"] for each in review["unknown"] if each["withheld"] and each["kind"] != "size"]:
        raise UserError("the result is incomplete: " + "; ".join(dict.fromkeys(reasons)))


def _poll(settings: Settings) -> dict[str, Any]:
    from kafka_headroom.advice.review import Question, rates_of_read_topics, review
    from kafka_headroom.audit.outage.outages import Outages
    from kafka_headroom.report.review_json import review_json

    question = Question.of(settings)
    with one_poll(settings) as polled:
        polled.step("Measuring write rates")
        rates = rates_of_read_topics(polled.cluster, polled.snapshot)
    return review_json(review(Outages(polled.snapshot, rates), question))


def _ask_serve(settings: Settings) -> dict[str, Any]:
    from kafka_headroom.cli.remote import fetch, refuse_group_filters

    refuse_group_filters(settings)
    parameters = {
        "downtime": None if settings.downtime is None else f"{settings.downtime:.3f}s",
        "owner": settings.owner,
        "topics": settings.topics and settings.topics.pattern,
        "exclude_topics": settings.exclude_topics and settings.exclude_topics.pattern,
    }
    return fetch(settings, "review", "topics", parameters)
