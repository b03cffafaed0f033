"""A plan, as `terraform show -json` prints it."""

import re
from dataclasses import replace

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.limits import UnreadableError
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Table, Value
from kafka_headroom.audit.sources.terraform import resources
from kafka_headroom.model.audit.definition import PlannedChange, TopicDefinition

_UNKNOWN_TOPIC = re.compile(r"(?:kafka|msk|event_streams)_topic(?:_v\d)?$")


def may_hold(text: str) -> bool:
    return '"resource_changes"' in text or '"planned_values"' in text


def declares_topics(text: str) -> bool:
    return may_hold(text) and any(f'"{name}"' in text for name in resources.TOPIC_RESOURCES)


def read(document: Value, context: ReadContext) -> None:
    if not isinstance(document, Table):
        return
    plan = document.table("plan") if "plan" in document else document  # as Terraform Cloud wraps it
    if "resource_changes" in plan or "planned_values" in plan:
        context.hidden_files.add(document.path)  # a plan holds secrets, often all on one line
        context.declared.has_plan = True
    for resource in plan.tables("resource_changes"):
        kind, change = resource.text("type") or "", resource.table("change")
        if resource.get("mode") == "data" or resource.get("deposed"):
            continue
        after = _with_unknowns(change.get("after"), change.get("after_unknown"))
        if kind == resources.SERVICE_RESOURCE and isinstance(after, Table):
            context.declared.brokers.append(resources.broker_of(_without_zeroes(after), resource.text("address") or ""))
        if kind not in resources.TOPIC_RESOURCES and kind not in resources.MANIFEST_RESOURCES:
            if (
                _UNKNOWN_TOPIC.search(kind)
                and change.get("before")
                and change.get("actions") not in (["no-op"], ["forget"])
            ):
                message = f"the plan changes {resource.text('address')}, and its type is not read; review that by hand"
                context.add_unreadable(document.path, UnreadableError(message, resource.line))
            continue
        old, new = _topic(kind, change.get("before"), resource), _topic(kind, after, resource)
        actions = change.get("actions")
        actions = actions if isinstance(actions, list) else []
        if new:
            context.add(new)
        if old and "forget" in actions:
            context.declared.planned.append(PlannedChange(replace(old, kept_on_removal=True), None, destroyed=False))
        elif old:
            context.declared.planned.append(PlannedChange(old, new, destroyed="delete" in actions))


def _topic(kind: str, arguments: Value, resource: Table) -> TopicDefinition | None:
    if not isinstance(arguments, Table):
        return None
    if kind in resources.TOPIC_RESOURCES and resources.TOPIC_RESOURCES[kind].rename:
        _without_zeroes(arguments)
    address = resource.text("address")
    return resources.topic_of(kind, arguments, location=resource.location, format="terraform-plan", identity=address)


def _with_unknowns(value: Value, unknown: Value) -> Value:
    """`after_unknown` has the shape of `after`, with true for what only applying will tell."""
    if unknown is True:
        return UNKNOWN
    if isinstance(value, Table) and isinstance(unknown, Table):
        value.update({key: _with_unknowns(value.get(key), inner) for key, inner in unknown.items()})
    elif isinstance(value, list) and isinstance(unknown, list):
        value[: len(unknown)] = map(_with_unknowns, value, unknown)
    return value


def _without_zeroes(table: Table) -> Table:
    """Providers with typed blocks store every argument that is unset as zero or false."""
    for key, value in table.items():
        if isinstance(value, int) and not value:
            table[key] = None
        for block in table.tables(key):
            _without_zeroes(block)
    return table
