"""The steps that fit a group's case. One that is fine gets none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from kafka_headroom.advice.group.capacity import add_capacity
from kafka_headroom.advice.group.case import CLEARLY_BEHIND, Action, Advice, Case, Commands
from kafka_headroom.advice.group.look import Look, pairs_of
from kafka_headroom.advice.group.retention import raise_retention
from kafka_headroom.advice.group.rewind import rewinds
from kafka_headroom.advice.group.stopped import start_consumers, unheld_partitions
from kafka_headroom.advice.group.stuck import unstick_partitions, waiting_their_turn
from kafka_headroom.audit.outage.outages import Outages
from kafka_headroom.model.forecast.consumer import Doubt, State
from kafka_headroom.model.forecast.loss import Loss, Recovery
from kafka_headroom.model.forecast.partition import PartitionStatus
from kafka_headroom.model.forecast.snapshot import Snapshot


def advise(
    look: Look, polled: Snapshot, losses: Sequence[Loss], to_rewind: Sequence[Loss], commands: Commands
) -> list[Advice]:
    """`to_rewind` are those of the group's losses that are still in the log, and that it was not rewound to."""
    partitions: dict[str, list[PartitionStatus]] = defaultdict(list)
    for partition in look.partitions or ():
        partitions[partition.topic].append(partition)
    external, consumers = look.external, {each.topic: each for each in look.consumers}
    # A look finds nothing of a pair whose commits have expired. Only the running polls remember it.
    remembered = map(polled.pairs.consumer, pairs_of(look.group, polled))
    expired = [each for each in remembered if each.why_unknown is Doubt.EXPIRED and each.topic not in consumers]
    rewound = {loss.topic for loss in losses if loss.recovery is Recovery.REWOUND}
    moving = (each for each in look.partitions or () if each.stalled is False and each.lag_offsets)
    busy = {each.member for each in moving if each.lag_seconds > CLEARLY_BEHIND}
    cases = [
        Case(each, partitions[each.topic], look.members_known, commands, external, each.topic in rewound, busy)
        for each in (*consumers.values(), *expired)
    ]
    outages = Outages(look.snapshot) if look.snapshot.up and any(case.at_risk for case in cases) else None
    steps = chain(raise_retention(cases, outages), rewinds(to_rewind, commands), *map(_for_the_consumers, cases))
    return sorted(steps, key=lambda step: list(Action).index(step.action))


def _for_the_consumers(case: Case) -> Iterator[Advice]:
    if case.consumer.stale:
        return
    if case.consumer.state is State.STOPPED:
        yield from start_consumers(case)
        return
    mending = [*unheld_partitions(case), *unstick_partitions(case)]
    # While a partition is stuck or unread, the rates say nothing of the members' speed.
    capacity = [] if mending else list(add_capacity(case))
    yield from (*mending, *waiting_their_turn(case, too_slow=bool(capacity)), *capacity)
