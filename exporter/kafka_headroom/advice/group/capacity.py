"""The group reads, but too slowly."""

import math
from collections import Counter
from collections.abc import Iterator

from kafka_headroom.advice.group.case import CLEARLY_BEHIND, Action, Advice, Case
from kafka_headroom.model.forecast.consumer import State
from kafka_headroom.text.units import DAY, HOUR, MINUTE, format_duration, format_rate, plural

_CLEARLY_SLOWER = 0.9  # of the write rate; less than this is no accident of when commits fell
_TARGETS = (10 * MINUTE, HOUR, 6 * HOUR)
_MOST_OF_THE_LAG = 0.8


def add_capacity(case: Case) -> Iterator[Advice]:
    consumer = case.consumer
    read, written, lag = consumer.read_rate, consumer.write_rate, consumer.lag_offsets
    if not lag or not read > 0 or math.isnan(written) or not _too_slow(case):
        return
    within = next((each for each in _TARGETS if consumer.lag_seconds <= each), DAY)
    if (needed := (written + lag / within) / read) <= 1:
        return
    to_hold = f"{_times(written / read)} to hold its ground, and " if written > read else ""
    yield case.advice(
        Action.ADD_CAPACITY,
        f"It reads {format_rate(read)} offsets a second, and {format_rate(written)} are written.",
        f"It needs {to_hold}{_times(needed)} to catch up within {format_duration(within)}.",
        _room(case, needed),
    )


def _too_slow(case: Case) -> bool:
    consumer = case.consumer
    if not consumer.catch_up_seconds > 0:
        return False
    if consumer.read_rate > consumer.write_rate:  # the lag shrinks, though on one partition it may not
        return case.at_risk and consumer.catch_up_seconds > DAY
    clearly = consumer.read_rate < _CLEARLY_SLOWER * consumer.write_rate and consumer.lag_seconds > CLEARLY_BEHIND
    return case.at_risk or consumer.state is State.FALLING_BEHIND or (case.loss_in_sight and clearly)


def _room(case: Case, needed: float) -> str | None:
    """A partition is read by one member, so members beyond the partitions add nothing."""
    held = Counter(each.member for each in case.partitions if each.member)
    if not held:
        gone = "No member holds this topic, so unless its consumers assign partitions themselves, start them first."
        return gone if case.without_members else None
    members, partitions = len(held), len(case.partitions)
    hot = max(case.partitions, key=lambda each: each.lag_offsets or 0)
    alone = partitions > 1 and hot.member and held[hot.member] == 1
    if alone and (hot.lag_offsets or 0) > _MOST_OF_THE_LAG * (case.consumer.lag_offsets or 0):
        return (
            f"Most of the lag is on partition {hot.partition}, which has a member to itself, so more members would not"
            " help. Make that one faster, or spread the keys more evenly."
        )
    holding = f"It has {plural(members, 'member')} on {plural(partitions, 'partition')}"
    if members >= partitions:
        return f"{holding}, so one more would be idle. Make each faster, or add partitions for the records to come."
    room, wanted = f"{holding}, so there are partitions for {partitions - members:,} more", math.ceil(members * needed)
    if wanted <= partitions:
        return f"{room}; {wanted - members:,} more would do, if each is as fast."
    return f"{room}. That is too few, so each must also become faster."


def _times(factor: float) -> str:
    """Rounded up, since less would not do."""
    percent = math.ceil(round(100 * (factor - 1), 6))
    return f"{percent}% more speed" if percent < 100 else f"{math.ceil(round(10 * factor, 6)) / 10:,g} times its speed"
