"""The JSON of `simulate`."""

from collections.abc import Mapping, Sequence

from kafka_headroom.model.sandbox import Overview, PartitionView
from kafka_headroom.report.json_text import SCHEMA, number


def scenarios_json(descriptions: Mapping[str, str]) -> dict[str, object]:
    scenarios = [{"name": name, "description": description} for name, description in descriptions.items()]
    return {"schema": SCHEMA, "scenarios": scenarios}


def simulation_json(overview: Overview, logs: Mapping[str, Sequence[PartitionView]]) -> dict[str, object]:
    return {
        "schema": SCHEMA,
        "scenario": overview.scenario,
        "timeline": [{"at_seconds": number(line.at_seconds), "message": line.message} for line in overview.timeline],
        "logs": [_log(topic, partition) for topic, partitions in logs.items() for partition in partitions],
    }


def _log(topic: str, partition: PartitionView) -> dict[str, object]:
    """`records` is null where some were generated, since a list would then be incomplete."""
    records = [
        {"offset": record.offset, "key": record.key, "value": record.value}
        for segment in partition.segments
        for record in segment.spelled
        if not record.marker
    ]
    complete = len(records) == sum(segment.records for segment in partition.segments)
    return {
        "topic": topic,
        "partition": partition.partition,
        "start_offset": partition.start_offset,
        "end_offset": partition.end_offset,
        "records": records if complete else None,
    }
