import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from kafka_headroom.cli import options
from kafka_headroom.cli.one_topic import one_topic
from kafka_headroom.cli.source import asks_serve
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.plan_commands import Target
from kafka_headroom.report.terminal import console

if TYPE_CHECKING:
    from kafka_headroom.advice.plan.plan import Plan

_SET = typer.Option("--set", metavar="KEY=VALUE", help="A topic setting to change. May be repeated.")


def command(
    context: typer.Context,
    topic: Annotated[str, options.argument("TOPIC")],
    assignments: Annotated[list[str] | None, _SET] = None,
    downtime: options.Downtime = None,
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
    format: options.TableOrJson = "table",
    fail_on: options.FailOnLevel = "error",
    cluster: options.Cluster = None,
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Show what a change would destroy, or what an outage needs.

    Give --set for a change, or --downtime for the retention that survives an outage. Changes nothing: it prints the
    commands that apply and undo the change.
    """
    from kafka_headroom.advice.plan.changes import parse_changes
    from kafka_headroom.report.plan import plan_json, print_plan

    settings = options.read_settings(context)
    if not assignments and settings.downtime is None:
        raise UserError("nothing to plan; give --set KEY=VALUE, --downtime DURATION or both")
    if settings.downtime == 0:
        raise UserError("--downtime must be longer than 0, such as 36h")
    changes = parse_changes(assignments or ())
    result, target = (_ask_serve if asks_serve(settings) else _poll)(settings, topic, changes)
    if settings.format == "json":
        sys.stdout.write(to_json(plan_json(result, target)))
    else:
        print_plan(console(), result, target)
    if result.missing:
        raise UserError("the plan is incomplete: " + "; ".join(result.missing))
    if any(finding.reaches(settings.fail_on) for finding in result.findings):
        raise typer.Exit(1)


def _poll(settings: Settings, topic: str, changes: Mapping[str, str]) -> tuple["Plan", Target]:
    from kafka_headroom.advice.plan.plan import plan
    from kafka_headroom.cli.auditing import auditor

    with one_topic(settings, topic, with_groups=True) as subject:
        result = plan(subject, changes, settings.downtime, auditor(settings))
    brokers = subject.logs.topology.brokers.values() if settings.scenario else settings.bootstrap
    return result, Target(",".join(brokers or ()), settings.client_config, needs_properties=bool(settings.kafka))


def _ask_serve(settings: Settings, topic: str, changes: Mapping[str, str]) -> tuple["Plan", Target]:
    from kafka_headroom.cli.remote import ask, refuse_group_filters
    from kafka_headroom.report.transfer import PlanAnswer, TopicQuestion, packed

    refuse_group_filters(settings)
    downtime = "" if settings.downtime is None else f"{settings.downtime:.3f}s"
    question = TopicQuestion(topic, [f"{key}={value}" for key, value in changes.items()], downtime)
    answer = ask(settings, "plan", packed(TopicQuestion, question), PlanAnswer)
    return answer.plan, answer.target
