"""Which volume each replica is on, and what is left there after its partition grows."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kafka_headroom.arrays import Floats
from kafka_headroom.model.audit.outage import Disk
from kafka_headroom.model.cluster.protocol import LogDir
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.text.units import plural

# Each directory is measured a moment after the last, so the room on one volume differs by what was written meanwhile.
_SAME_ROOM_BYTES = 256 << 20


class Volumes:
    def __init__(self, topology: Topology, log_dirs: Sequence[LogDir]) -> None:
        self._topology, self._log_dirs = topology, sorted(log_dirs, key=lambda each: (each.broker, each.path))
        self._volume_of = _volume_numbers(self._log_dirs, topology)
        self._silent = sorted(topology.brokers.keys() - {each.broker for each in log_dirs})

    def after(self, growth: Floats) -> list[Disk]:
        """`growth` is what one replica of each row gains."""
        extra = [0.0] * len(self._log_dirs)
        for volume, each in zip(self._volume_of, self._log_dirs, strict=True):
            extra[volume] += float(growth[each.rows].sum())
        disks = [
            Disk(each.broker, each.path, _told(each.total_bytes), _told(each.usable_bytes), extra[volume])
            for volume, each in zip(self._volume_of, self._log_dirs, strict=True)
        ]
        disks += [Disk(broker, None, math.nan, math.nan, math.nan) for broker in self._silent]
        return sorted(disks, key=lambda disk: disk.broker)

    def cautions(self, growth: Floats) -> Iterator[str]:
        """Sentences on what the figures leave out, or take for granted."""
        if self._silent:
            yield (
                f"The room on the disks of {_brokers(self._silent)} is unknown: the request for sizes got no answer."
                " It needs Describe on the cluster, and some services refuse it."
            )
        if untold := sorted({each.broker for each in self._log_dirs if each.total_bytes < 0}):
            yield (
                f"The room on the disks of {_brokers(untold)} is unknown: Kafka tells it from 3.3, some services"
                " never do, and an offline directory has none."
            )
        located = np.zeros(self._topology.row_count, np.int64)
        for each in self._log_dirs:
            located[each.rows] += 1
        elsewhere = int(np.maximum(self._topology.replicas - located, 0)[growth != 0].sum())
        if elsewhere and not self._silent:
            yield f"The disks leave out {plural(elsewhere, 'replica')} on brokers or directories that are down."
        if len(set(self._volume_of)) < len(self._volume_of):
            yield "Directories on one host with the same size and room are taken to share one volume."


def _volume_numbers(log_dirs: Sequence[LogDir], topology: Topology) -> list[int]:
    """For each directory, the index of the first on its volume. Kafka gives no id, so this goes by the figures."""
    numbers: list[int] = []
    alike: dict[tuple[str, int], dict[int, list[LogDir]]] = {}
    for index, each in enumerate(log_dirs):
        host = topology.brokers.get(each.broker, f"{each.broker}:").rpartition(":")[0]
        volumes = alike.setdefault((host, each.total_bytes), {})
        numbers.append(next((first for first, others in volumes.items() if _shares(each, others)), index))
        volumes.setdefault(numbers[-1], []).append(each)
    return numbers


def _shares(log_dir: LogDir, others: Sequence[LogDir]) -> bool:
    first = others[0]
    if log_dir.total_bytes < 0 or abs(log_dir.usable_bytes - first.usable_bytes) > _SAME_ROOM_BYTES:
        return False
    # Brokers behind one address can mirror each other on equal disks. Their logs together would not fit into one's use.
    logs = log_dir.log_bytes + sum(each.log_bytes for each in others)
    return log_dir.broker == first.broker or logs <= first.total_bytes - first.usable_bytes + _SAME_ROOM_BYTES


def _told(count: int) -> float:
    return count if count >= 0 else math.nan


def _brokers(ids: Sequence[int]) -> str:
    shown = ", ".join(map(str, ids[:5])) + (f" and {len(ids) - 5} more" if len(ids) > 5 else "")
    return f"broker {shown}" if len(ids) == 1 else f"brokers {shown}"
