import math

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.audit.outage import FULL_SHARE, fullest
from kafka_headroom.text.units import format_bytes


def _on_proposal(change: Change) -> Problems:
    if not (disk := fullest(change.outcome.disks)) or not disk.would_fill:
        return
    level = Level.ERROR
    if math.isfinite(disk.extra_bytes):
        message = (
            f"{disk.name} would be {disk.share_after:,.0%} full: the change adds about"
            f" {format_bytes(disk.extra_bytes)}, and {format_bytes(disk.usable_bytes)} is left."
        )
    elif (soon := fullest(change.outcome.disks_in_a_year)) and soon.would_fill:
        message = f"Nothing limits the topic any more, and {soon.name} would pass {FULL_SHARE:.0%} within a year."
    else:
        level, message = Level.WARNING, "Nothing limits the topic any more. At today's rate its disks last over a year."
    yield Problem(message, level=level, subject=f"over {FULL_SHARE:.0%}")


CHECK = Check(
    name="disk-would-fill",
    level=Level.ERROR,
    what=(
        "In `plan`, a change adds to a volume that would then be over 85% full, once the new limits are full at "
        "today's write rate. Every replica on the volume counts. Removing every limit is only a warning if that is "
        "over a year away."
    ),
    why="A broker whose disk is full takes that directory offline, and stops if it has no other.",
    fix="Add disk or move replicas first, raise the limit by less, or turn on tiered storage.",
    bad="A volume is 70% full, and the change adds 20% of its size.",
    good="The change adds 10%.",
    on_proposal=_on_proposal,
)
