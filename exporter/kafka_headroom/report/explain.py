"""The result of `explain`, for programs and for people."""

import math
from typing import Any

from rich.console import Console
from rich.text import Text

from kafka_headroom.advice.explain.explanation import Explanation, SettingInForce
from kafka_headroom.advice.explain.lifetimes import Lifetime
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.audit.engine.subjects.values import spelled
from kafka_headroom.model.audit.live import LiveTopic
from kafka_headroom.model.cluster.kafka_settings import NO_LIMIT, parse_integer
from kafka_headroom.model.cluster.topic_config import Source
from kafka_headroom.report.json_text import SCHEMA, number
from kafka_headroom.report.paragraphs import command_line, heading, paragraph
from kafka_headroom.text.printable import printable, shell_word
from kafka_headroom.text.units import format_bytes, format_duration, plural

_SOURCES = {
    Source.TOPIC: "set on the topic",
    Source.BROKER: "from the broker",
    Source.DEFAULT: "default",
    Source.ASSUMED: "assumed",
}
_LIVING = {
    "record": "A record",
    "last-value": "A key's last value",
    "replaced-value": "A replaced value",
    "tombstone": "A tombstone",
}


def explain_json(explanation: Explanation) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "topic": explanation.topic.name,
        "reasons": [
            {
                "reason": reason.name,
                "certainty": reason.certainty,
                "message": f"{reason.evidence} {reason.remedy}",
                "fix": dict(reason.fix),
            }
            for reason in explanation.reasons
        ],
        "settings": {each.name: {"value": each.value, "source": each.source.value} for each in explanation.settings},
        "lifetimes": [
            {"of": each.of, "at_least_seconds": number(each.at_least), "at_most_seconds": number(each.at_most)}
            for each in explanation.lifetimes
        ],
        "notes": list(explanation.unseen),
    }


def print_explanation(out: Console, explanation: Explanation) -> None:
    topic = explanation.topic
    out.print(Text.assemble((printable(topic.name), "bold"), f"  {_extent(topic)}"), soft_wrap=True)
    if line := explanation.all_clear:
        out.print(Text(line), soft_wrap=True)
    heading(out, "Settings in force")
    rows = [(each.name, _value(each), each) for each in explanation.settings]
    names, values = max(len(name) for name, _, _ in rows), max(len(value) for _, value, _ in rows)
    for name, value, setting in rows:
        source = _SOURCES[setting.source] + ("" if setting.applies else ", but has no effect here")
        style = "" if setting.source is Source.TOPIC else "dim"
        out.print(Text.assemble(f"  {name:{names}}  {value:{values}}  ", (source, style)), soft_wrap=True)

    heading(out, "How long a record lives")
    for lifetime in explanation.lifetimes:
        paragraph(out, f"{_LIVING[lifetime.of]}: {_span(lifetime)}.")
        paragraph(out, lifetime.why, "    ", "dim")

    if not explanation.all_clear:
        heading(out, "Why it is not compacting or expiring")
        for reason in explanation.reasons:
            _print_reason(out, topic.name, reason)
    elif explanation.records_read:
        out.print()
    if explanation.records_read:
        read = f"{plural(explanation.records_read, 'record')} on {explanation.partitions_read:,} of"
        paragraph(out, f"Sampled {read} {plural(topic.partitions, 'partition')}.", style="dim")
    if explanation.unseen:
        heading(out, "What could not be seen")
        for sentence in explanation.unseen:
            paragraph(out, sentence, style="yellow")


def _print_reason(out: Console, topic: str, reason: Reason) -> None:
    out.print(Text.assemble((f"  {reason.name}", "bold yellow"), f" ({reason.certainty})"))
    paragraph(out, reason.evidence, "    ")
    paragraph(out, reason.remedy, "    Fix: ", "green")
    if reason.fix:  # some fixes delete data, so they are planned first
        changes = " ".join(f"--set {shell_word(f'{key}={value}')}" for key, value in reason.fix.items())
        command_line(out, f"kafka-headroom plan {shell_word(topic)} {changes}", "    Try: ")
    out.print()


def _extent(topic: LiveTopic) -> str:
    parts = [plural(topic.partitions, "partition"), plural(topic.replication_factor, "replica")]
    if topic.start_offset is not None and topic.end_offset is not None:
        parts.append(plural(topic.end_offset - topic.start_offset, "offset"))
    if topic.size_bytes is not None:
        parts.append(format_bytes(topic.size_bytes))
    return ", ".join(parts)


def _value(setting: SettingInForce) -> str:
    count = parse_integer(setting.value)
    unlimited = count is not None and (count == -1 or count >= NO_LIMIT)
    return printable(f"{setting.value} (no limit)" if unlimited else spelled(setting.name, setting.value))


def _span(lifetime: Lifetime) -> str:
    if math.isinf(lifetime.at_least):
        return "for ever"
    least, most = (
        "unknown" if math.isnan(seconds) else format_duration(seconds)
        for seconds in (lifetime.at_least, lifetime.at_most)
    )
    return f"at least {least}, " + ("with no upper limit" if math.isinf(lifetime.at_most) else f"at most {most}")
