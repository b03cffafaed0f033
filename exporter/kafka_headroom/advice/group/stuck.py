"""The group runs, but a partition's commit does not move."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from kafka_headroom.advice.group.case import Action, Advice, Case
from kafka_headroom.model.cluster.group import Member
from kafka_headroom.model.forecast.consumer import State
from kafka_headroom.model.forecast.partition import PartitionStatus
from kafka_headroom.text.partitions import partitions_text
from kafka_headroom.text.units import format_duration

_MOST_NAMED = 3
_RESET_FIRST = (
    "A commit is already gone from the log, so set auto.offset.reset=earliest before a restart, or the consumer also"
    " skips what is left."
)


def unstick_partitions(case: Case) -> Iterator[Advice]:
    held = Counter(each.member for each in case.partitions if each.member)
    waiting = [each for each in case.standing_still if each.member not in case.busy]
    stuck = [each for each in waiting if each.stalled]
    by_member: dict[Member | None, list[PartitionStatus]] = defaultdict(list)
    for each in stuck:
        by_member[each.member].append(each)
    if len(stuck) > _MOST_NAMED and len(by_member) > 1:
        yield _many(case, stuck, len(by_member))
    else:
        for member, own in by_member.items():
            all_it_holds = len(own) > 1 and len(own) == (held[member] if member else len(case.partitions))
            if all_it_holds or len(own) > _MOST_NAMED:
                yield _one_consumer(case, own)
            else:
                yield from (_one_partition(case, each) for each in own)
    if stuck:
        return
    if doubtful := [each for each in waiting if each.stalled is None]:
        yield _in_doubt(case, doubtful)
    elif case.consumer.state is State.STALLED and not case.partitions:
        yield _unseen(case)


def waiting_their_turn(case: Case, *, too_slow: bool) -> Iterator[Advice]:
    """A client handles all that it fetched from one partition before the next, so with a backlog they take turns."""
    doubt_matters = case.at_risk and not too_slow
    waiting = [each for each in case.standing_still if each.member in case.busy and (each.stalled or doubt_matters)]
    if not waiting:
        return
    first, *others = waiting
    yield case.advice(
        Action.UNSTICK_PARTITION,
        f"Partition {first.partition} stands still{_place(case, first)}.",
        f"The same goes for {partitions_text(each.partition for each in others)}." if others else None,
        "That consumer is working through a backlog on another partition, so this may only be waiting its turn.",
        "Look in its log for a record that keeps failing. If there is none, skip nothing; a smaller",
        "max.partition.fetch.bytes makes the turns shorter.",
    )


def _one_partition(case: Case, stuck: PartitionStatus) -> Advice:
    facts = f"Partition {stuck.partition} is stuck{_place(case, stuck)}."
    mend = "Look in that consumer's log for a record that keeps failing or a call that hangs, mend that and restart it."
    if case.external or stuck.committed_offset is None or stuck.partition in case.overtaken:
        return case.advice(Action.UNSTICK_PARTITION, facts, mend, _RESET_FIRST if case.overtaken else None)
    return case.advice(
        Action.UNSTICK_PARTITION,
        facts,
        mend,
        "Only if the log shows that the record at this offset can never be processed: stop the group's consumers, skip",
        "it as below, and start them again. The group then never gets that record.",
        command=case.commands.move(stuck.topic, stuck.partition, stuck.committed_offset + 1),
    )


def _one_consumer(case: Case, stuck: Sequence[PartitionStatus]) -> Advice:
    return case.advice(
        Action.UNSTICK_PARTITION,
        f"One consumer is stuck on {partitions_text(each.partition for each in stuck)}.",
        f"The worst is partition {stuck[0].partition}{_place(case, stuck[0])}.",
        "It hangs, or retries one record for ever. Its log tells which; mend that and restart it.",
        _RESET_FIRST if case.overtaken else None,
    )


def _many(case: Case, stuck: Sequence[PartitionStatus], members: int) -> Advice:
    return case.advice(
        Action.UNSTICK_PARTITION,
        f"{members:,} members are stuck, on {partitions_text(each.partition for each in stuck)}.",
        f"The worst is partition {stuck[0].partition}{_place(case, stuck[0])}.",
        "So many at once point to what they share, such as a database that is down or a new kind of record.",
        "Begin with that consumer's log.",
        _RESET_FIRST if case.overtaken else None,
    )


def _in_doubt(case: Case, doubtful: Sequence[PartitionStatus]) -> Advice:
    first, *others = doubtful
    return case.advice(
        Action.UNSTICK_PARTITION,
        f"Partition {first.partition} may be stuck{_place(case, first)}.",
        f"So may {partitions_text(each.partition for each in others)}." if others else None,
        "No commit came while it was watched, but that was too short to tell this from a consumer that commits seldom.",
        "Ask again in a few minutes, and if the offset is the same, look in that consumer's log.",
    )


def _unseen(case: Case) -> Advice:
    consumer = case.consumer
    worst = None if consumer.cause is None else consumer.causes[consumer.cause].partition
    return case.advice(
        Action.UNSTICK_PARTITION,
        "The group has members, but a partition's commit does not move.",
        None if worst is None else f"Partition {worst} has the least headroom.",
        "Its offset and its member are not known now. Look in the consumers' logs for a record that keeps failing.",
    )


def _place(case: Case, status: PartitionStatus) -> str:
    offset = " before its first commit" if status.committed_offset is None else f" at offset {status.committed_offset}"
    age = f", {format_duration(int(status.lag_seconds))} behind" if math.isfinite(status.lag_seconds) else ""
    if member := status.member:
        return f"{offset}{age}, held by {member.client_id or member.id} on {member.host}"
    if case.external:
        return f"{offset}{age}"
    return f"{offset}{age}, under a consumer that " + (
        "has not joined the group" if case.members_known else "is not known"
    )
