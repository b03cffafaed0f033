"""The brokers' volumes before and after a change, for programs and for people."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from kafka_headroom.model.audit.outage import FULL_SHARE, Disk, fullest
from kafka_headroom.report.json_text import number
from kafka_headroom.text.units import format_bytes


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


def room_left(disks: Sequence[Disk]) -> str:
    """A sentence on the fullest volume."""
    told = [disk for disk in disks if not math.isnan(disk.total_bytes)]
    if not told:
        return "The brokers do not tell how much room their disks have."
    # Where what a change adds is unknown, the volume may be the fullest, so nothing is said of afterwards.
    unknown = [disk for disk in told if math.isnan(disk.extra_bytes)]
    disk = (not unknown and fullest(told)) or min(unknown, key=lambda each: each.usable_bytes / each.total_bytes)
    which = "The fullest volume" if len(told) == len(disks) else "The fullest volume that is known"
    now = f"{which}, {disk.name}, has {format_bytes(disk.usable_bytes)} left of {format_bytes(disk.total_bytes)}"
    if unknown:
        return f"{now}; what would be left is not known."
    if math.isinf(disk.extra_bytes):
        return f"{now}, and would fill up."
    if not disk.extra_bytes:
        return f"{now}."
    if disk.usable_bytes_after < 0:
        return f"{now}, which is {format_bytes(-disk.usable_bytes_after)} too little."
    past = f", past the {FULL_SHARE:.0%} that is safe" if disk.would_fill else ""
    return f"{now}, and would have {format_bytes(disk.usable_bytes_after)} ({disk.share_after:.0%} full{past})."
