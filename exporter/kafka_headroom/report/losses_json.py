"""The result of `losses` and of /api/v1/losses."""

from collections.abc import Iterable, Mapping
from typing import Any

from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.text.printable import shell_word
from kafka_headroom.text.units import format_time


def losses_json(losses: Iterable[Loss], addresses: Mapping[str, str]) -> dict[str, Any]:
    """`addresses` has the bootstrap servers by cluster id."""
    return {"schema": SCHEMA, "losses": [_loss(loss, addresses.get(loss.cluster_id)) for loss in losses]}


def _loss(loss: Loss, address: str | None) -> dict[str, Any]:
    return {
        "id": loss.id,
        "cluster_id": loss.cluster_id,
        "group": loss.group,
        "topic": loss.topic,
        "topic_id": loss.topic_id or None,
        "partition": loss.partition,
        "start_offset": loss.start_offset,
        "end_offset": loss.end_offset,
        "certainty": loss.certainty.value,
        "cause": loss.cause and loss.cause.value,
        "recoverable": loss.rewind_offset is not None,
        "rewind": None if loss.rewind_offset is None else _rewind(loss, address),
        "first_seen": format_time(loss.first_seen),
        "last_seen": format_time(loss.last_seen),
    }


def _rewind(loss: Loss, address: str | None) -> str:
    server = shell_word(address) if address else '"$BOOTSTRAP"'
    return (
        f"kafka-consumer-groups --bootstrap-server {server} --group {shell_word(loss.group)}"
        f" --topic {shell_word(f'{loss.topic}:{loss.partition}')}"
        f" --reset-offsets --to-offset {loss.rewind_offset} --execute"
    )
