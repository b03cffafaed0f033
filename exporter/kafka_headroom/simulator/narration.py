"""The sentences that describe events in the timeline."""

from collections.abc import Collection, Mapping, Sequence

from kafka_headroom.simulator.cluster.brokers import Cleaner
from kafka_headroom.simulator.scenario.specs import Backlog, Faults, GroupSpec, GroupState, ProducerSpec, RecordSpec
from kafka_headroom.text.units import format_bytes, format_duration, plural

_SHOWN_RECORDS = 8
_SHOWN_CHARACTERS = 40
_STATE_VERBS = {
    GroupState.RUNNING: "runs",
    GroupState.STOPPED: "stops",
    GroupState.CRASHED: "crashes",
    GroupState.HUNG: "hangs: its members stay, but read nothing",
}


def altered(topic: str, changes: Mapping[str, str | None]) -> str:
    shown = (f"{key} unset" if value is None else f"{key}={value}" for key, value in changes.items())
    return f"{topic} is altered: {', '.join(shown)}"


def producing(topic: str, spec: ProducerSpec) -> str:
    if not spec.rate:
        return f"the producer of {topic} stops"
    return f"{topic} gets {spec.rate:g} records of {format_bytes(spec.record_bytes)} a second in each partition"


def written(records: Sequence[RecordSpec], first_offset: int) -> str:
    more = f" and {len(records) - _SHOWN_RECORDS:,} more" if len(records) > _SHOWN_RECORDS else ""
    where = "at" if len(records) == 1 else "from"
    return f"written {where} offset {first_offset:,}: {', '.join(map(_record, records[:_SHOWN_RECORDS]))}{more}"


def filled(topic: str, backlog: Backlog, partitions: int) -> str:
    age = f", up to {format_duration(backlog.oldest)} old" if backlog.oldest > 0 else ""
    return f"{topic} is filled with {plural(backlog.count * partitions, 'record')}{age}"


def group_changed(group: str, spec: GroupSpec, changed: Collection[str]) -> str:
    words = {
        "state": _STATE_VERBS[spec.state],
        "speed": f"reads at {spec.speed or 'full speed'}",
        "topics": f"subscribes to {', '.join(spec.topics) or 'nothing'}",
    }
    parts = [text for field, text in words.items() if field in changed]
    if others := sorted(set(changed) - words.keys()):
        parts.append(f"changes its {', '.join(others)}")
    return f"{group} {' and '.join(parts) or 'carries on'}"


def cleaner_set(cleaner: Cleaner, broker: int | None) -> str:
    whose = "the cleaner of " + ("every broker" if broker is None else f"broker {broker}")
    if not cleaner.running:
        return f"{whose} dies"
    return f"{whose} runs" + (f" at {format_bytes(cleaner.bytes_per_second)}/s" if cleaner.bytes_per_second else "")


def faults_set(faults: Faults) -> str:
    active = [
        name if value is True else f"{name} ({', '.join(sorted(map(str, value)))})" for name, value in faults if value
    ]
    return f"faults: {', '.join(active) or 'none'}"


def _record(record: RecordSpec) -> str:
    if record.marker:
        return f"{record.marker} marker"
    return ":".join("null" if text is None else text[:_SHOWN_CHARACTERS] for text in (record.key, record.value))
