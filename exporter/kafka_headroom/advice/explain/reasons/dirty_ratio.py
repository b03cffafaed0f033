import math

from kafka_headroom.advice.explain.due_pass import pass_is_due
from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.partition import Partition
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.advice.explain.reasons.cleaner_stalled import switched_off
from kafka_headroom.advice.subject import Subject
from kafka_headroom.text.units import plural

KEY = "min.cleanable.dirty.ratio"
STARVING = 0.9
_USUAL, _LEAST = 0.5, 0.01


def find(evidence: Evidence) -> Reason | None:
    subject = evidence.subject
    ratio = subject.number(KEY)
    unreachable = not ratio < 1  # the broker takes NaN too
    if not subject.limits.compacts or ratio == 0 or (switched_off(subject) and not unreachable):
        return None
    for partition in evidence.examined:
        end = partition.cleanable_end()
        waiting = partition.superseded_by(partition.start, end)
        if waiting and not pass_is_due(subject, partition, end):
            shown = (
                f"Closed segments of partition {partition.number} hold at least {plural(waiting, 'replaced value')}."
            )
        elif partition.head is None and end > partition.start and _starves(subject):
            shown = f"Partition {partition.number} has closed segments."
        else:
            continue
        shown += f" A pass starts only when the share of their bytes that was never cleaned is over {subject.text(KEY)}"
        shown += ", which it cannot be." if unreachable else f" ({KEY}), and it does not seem to be yet."
        remedy = "Lower the ratio, which costs more disk I/O, or set max.compaction.lag.ms as a deadline."
        lower = _ratio_that_starts_a_pass(partition, end, waiting)
        fix = {} if lower >= ratio else {KEY: f"{lower:g}"}
        return Reason("dirty-ratio", unreachable and waiting > 0, shown, remedy, fix)
    return None


def _starves(subject: Subject) -> bool:
    return not subject.number(KEY) < STARVING and math.isinf(subject.number("max.compaction.lag.ms"))


def _ratio_that_starts_a_pass(partition: Partition, end: int, waiting: int) -> float:
    """Each replaced value has a newer one among the dirty records. Half of their share allows for uneven sizes."""
    closed = partition.sample(partition.start, end)
    if closed is None:
        return _USUAL
    share = waiting / max(1, closed.records + end - closed.end_offset)
    return max(_LEAST, math.floor(share / 2 * 100) / 100)
