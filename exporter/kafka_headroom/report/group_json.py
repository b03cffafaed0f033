"""The result of `group` and of /api/v1/group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kafka_headroom.advice.group.advice import advise
from kafka_headroom.advice.group.look import Look, pairs_of
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.partition import PartitionStatus
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.report.json_text import SCHEMA, number
from kafka_headroom.report.losses_json import Ledger
from kafka_headroom.report.plan_commands import Target
from kafka_headroom.report.status_json import consumers_json


def group_json(
    look: Look, polled: Snapshot, losses: Sequence[Loss], ledger: Ledger, contacts: Mapping[str, str]
) -> dict[str, Any]:
    """`polled` gives the rows of `status`. The advice goes by the look, which is never older."""
    consumers, entries = consumers_json(polled, pairs_of(look.group, polled)), list(ledger.entries(losses))
    owner = next((each["owner"] for each in (*consumers, *entries) if each["owner"]), None)
    brokers = polled.logs.topology.brokers.values() if polled.logs else ()
    commands = _Commands(look.group, ledger.target(polled.cluster_id, ",".join(brokers)), ledger)
    return {
        "schema": SCHEMA,
        "group": look.group,
        "owner": owner,
        "contact": contacts.get(owner) if owner else None,
        "error": look.error,
        "consumers": consumers,
        "losses": entries,
        "partitions": None if look.partitions is None else list(map(_partition, look.partitions)),
        "advice": [
            {"action": each.action.value, "topic": each.topic, "message": each.message, "command": each.command}
            for each in advise(look, polled, losses, list(filter(ledger.needs_rewind, losses)), commands)
        ],
    }


def _partition(status: PartitionStatus) -> dict[str, Any]:
    return {
        "topic": status.topic,
        "partition": status.partition,
        "start_offset": status.start_offset,
        "committed_offset": status.committed_offset,
        "end_offset": status.end_offset,
        "lag_offsets": status.lag_offsets,
        "lag_seconds": number(status.lag_seconds),
        "cause": None if status.cause is None else status.cause.label,
        "headroom_seconds": number(status.headroom_seconds),
        "stalled": status.stalled,
        "member": status.member and status.member._asdict(),
    }


@dataclass(frozen=True)
class _Commands:
    group: str
    target: Target
    ledger: Ledger

    def alter(self, topic: str, changes: Mapping[str, str]) -> str | None:
        return self.target.alter(topic, changes)

    def move(self, topic: str, partition: int, offset: int) -> str:
        return self.target.reset(self.group, topic, [partition], f"--to-offset {offset}")

    def to_earliest(self, topic: str, partitions: Sequence[int]) -> str:
        return self.target.reset(self.group, topic, partitions, "--to-earliest")

    def save_commits(self) -> str:
        tool = self.target.group_tool(self.group)
        return f"{tool} --all-topics --reset-offsets --to-current --dry-run --export > commits.csv"

    def rewind(self, loss: Loss) -> str:
        return self.ledger.rewind(loss)
