"""The brokers' volumes before and after a change, for programs and for people."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from kafka_headroom.model.audit.outage import Disk
from kafka_headroom.report.json_text import number


def disks_json(disks: Sequence[Disk]) -> list[dict[str, Any]]:
    return [
        {
            "broker": disk.broker,
            "log_dir": disk.log_dir,
            "total_bytes": number(disk.total_bytes, 0),
            "usable_bytes": number(disk.usable_bytes, 0),
            "usable_bytes_after": number(disk.usable_bytes_after, 0),
        }
        for disk in disks
    ]


def disks_from(entries: Sequence[Mapping[str, Any]]) -> list[Disk]:
    def figure(entry: Mapping[str, Any], key: str) -> float:
        return math.nan if entry[key] is None else float(entry[key])

    return [
        Disk(
            each["broker"],
            each["log_dir"],
            figure(each, "total_bytes"),
            figure(each, "usable_bytes"),
            figure(each, "usable_bytes") - figure(each, "usable_bytes_after"),
        )
        for each in entries
    ]
