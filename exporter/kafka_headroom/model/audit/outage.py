"""A topic's readers and volumes, as the checks and the advice see them. In floats NaN is unknown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from kafka_headroom.model.forecast.consumer import Cause, Risk
from kafka_headroom.text.units import format_bytes

FULL_SHARE = 0.85  # of a volume; the rest is for active segments, cleaning, and replicas that move


@dataclass(frozen=True)
class Load:
    """What a topic's limits have to hold."""

    lag_seconds: float = 0  # of the reader that is furthest behind
    unread_bytes: float = 0  # the most that one reader has left on one partition
    bytes_per_second: float = math.nan  # written to the busiest partition


@dataclass(frozen=True)
class Disk:
    """A log directory, with the figures of its volume. A broker that does not answer has one, without a name."""

    broker: int
    log_dir: str | None
    total_bytes: float
    usable_bytes: float
    extra_bytes: float  # what a change adds to the volume, through any of its directories; infinite if unbounded

    @property
    def usable_bytes_after(self) -> float:
        """Negative if the change does not fit."""
        return self.usable_bytes - self.extra_bytes

    @property
    def share_after(self) -> float:
        return 1 - self.usable_bytes_after / self.total_bytes

    @property
    def would_fill(self) -> bool:
        return self.extra_bytes > 0 and self.share_after > FULL_SHARE

    @property
    def name(self) -> str:
        return f"{self.log_dir} on broker {self.broker}"


def fullest(disks: Sequence[Disk]) -> Disk | None:
    """After the change, of those that it adds to, if any. None if no figure is known."""
    known = [disk for disk in disks if not math.isnan(disk.share_after)]
    return max(known, key=lambda disk: (disk.extra_bytes > 0, disk.share_after), default=None)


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


@dataclass(frozen=True)
class Squeezed:
    """A reader whose deadline a change brings near."""

    group: str
    cause: Cause
    risk: Risk  # after the change
    headroom_seconds: float
    time_to_loss_seconds: float  # NaN without its pace


@dataclass(frozen=True)
class Outcome:
    """What proposed settings would lead to, beyond what they delete at once."""

    squeezed: Sequence[Squeezed] = ()  # nearest deadline first
    disks: Sequence[Disk] = ()
    disks_in_a_year: Sequence[Disk] = ()  # for settings that never stop a topic from growing
