"""Buying time: which limits to raise, how long that buys, and the disk that it takes."""

import math
from collections.abc import Iterator, Mapping, Sequence

from kafka_headroom.advice.group.case import Action, Advice, Case
from kafka_headroom.audit.engine.subjects.values import RETENTION, RETENTION_BYTES, TOMBSTONES
from kafka_headroom.audit.outage.outages import Cost, Outages
from kafka_headroom.model.audit.outage import room_left
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.model.forecast.consumer import Cause, Deadline, Risk
from kafka_headroom.model.forecast.thresholds import NO_MARGIN_USED_RATIO, WARNING_USED_RATIO, WARNING_WINDOW_SHARE
from kafka_headroom.text.units import DAY, HOUR, format_bytes, format_duration

_KEYS = {Cause.TIME: RETENTION, Cause.SIZE: RETENTION_BYTES, Cause.TOMBSTONES: TOMBSTONES}
_SHARES_TRIED = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 24)  # of the time wanted, until the disks have room
_SLIGHT_SHARE = 0.1  # of the room that is left


def raise_retention(cases: Sequence[Case], outages: Outages | None) -> Iterator[Advice]:
    """Each topic's disk is counted on top of that of the topics before it."""
    earlier: dict[str, Mapping[str, str]] = {}
    for case in cases:
        if not (near := _near_limits(case)):
            continue
        topic, keys = case.consumer.topic, " and ".join(_KEYS[cause] for cause in near)
        known = outages and topic in outages.topology.topic_index and not case.consumer.stale
        chosen = _choose(outages, topic, _wanted(case, near), earlier) if outages and known else None
        if outages and known and not chosen and near.keys() == {Cause.TOMBSTONES}:
            continue  # it was raised already, and only the deletes that keep their old deadline are near
        if not (outages and chosen):
            unknown = "How much is needed cannot be worked out now, since part of the topic cannot be seen."
            yield case.advice(Action.RAISE_RETENTION, f"Raise {keys} to buy time.", unknown)
            continue
        changes, cost = chosen
        values = outages.values(topic)
        yield case.advice(
            Action.RAISE_RETENTION,
            f"Raise {' and '.join(_change(key, values[key], value) for key, value in changes.items())}.",
            _bought(case, outages, changes),
            "Deletes that the cleaner has already passed keep their old deadline." if TOMBSTONES in changes else None,
            _disk(cost.extra_bytes[topic]),
            room_left(cost.disks),
            "That counts the topics above too." if earlier else None,
            None if _fits(cost) else "Make room first.",
            command=case.commands.alter(topic, changes),
        )
        earlier[topic] = changes


def _near_limits(case: Case) -> dict[Cause, Deadline]:
    def near(each: Deadline) -> bool:
        most_used = WARNING_USED_RATIO if math.isnan(each.time_to_loss_seconds) else NO_MARGIN_USED_RATIO
        return each.time_to_loss_seconds < WARNING_WINDOW_SHARE * each.window_seconds or each.used_ratio > most_used

    causes = case.consumer.causes if case.at_risk else {}
    return {cause: each for cause, each in causes.items() if cause in _KEYS and near(each)}


def _wanted(case: Case, near: Mapping[Cause, Deadline]) -> float:
    """A day to mend the consumer, or less on a topic that keeps less. A long lag needs more to end the warning."""
    window = min(each.window_seconds for each in near.values())
    lag = case.consumer.lag_seconds if math.isfinite(case.consumer.lag_seconds) else window
    return math.ceil(max(HOUR, min(window, DAY), lag / 2) / HOUR) * HOUR


def _choose(
    outages: Outages, topic: str, wanted: float, earlier: Mapping[str, Mapping[str, str]]
) -> tuple[Mapping[str, str], Cost] | None:
    """The most that the disks have room for, or else the least that raises anything."""
    chosen = None
    for share in _SHARES_TRIED:
        if not (changes := outages.cover(topic, wanted * share).raised(outages.values(topic))):
            break
        chosen = changes, outages.cost({**earlier, topic: changes})
        if _fits(chosen[1]):
            break
    return chosen


def _fits(cost: Cost) -> bool:
    """A volume that is too full already is no reason to lose records that would hardly add to it."""
    return not any(disk.would_fill and disk.extra_bytes > _SLIGHT_SHARE * disk.usable_bytes for disk in cost.disks)


def _bought(case: Case, outages: Outages, changes: Mapping[str, str]) -> str | None:
    """Each headroom grows by as much as its limit does. The commits' own deadline stays."""
    topic, causes = case.consumer.topic, case.consumer.causes
    before, after = Limits.of(outages.values(topic)), Limits.of({**outages.values(topic), **changes})
    rate = outages.load(topic).bytes_per_second
    gained = {
        Cause.TIME: after.retention_seconds - before.retention_seconds,
        Cause.SIZE: (after.retention_bytes - before.retention_bytes) / rate if rate > 0 else 0,
        Cause.TOMBSTONES: after.tombstone_seconds - before.tombstone_seconds,
    }
    known = {cause: each.headroom_seconds for cause, each in causes.items() if math.isfinite(each.headroom_seconds)}
    limits = [cause for cause in known if cause in gained]
    if not limits:
        return None
    now, then = min(known[cause] for cause in limits), min(known[cause] + gained[cause] for cause in limits)
    has = f"it has {format_duration(int(now))} now" if now >= 1 else "records can go at any moment now"
    has = "it is losing records now" if now < 1 and case.consumer.risk is Risk.LOST else has
    sooner = known.get(Cause.OFFSETS, math.inf)
    commits = f" Its commits can expire sooner, in {format_duration(int(max(sooner, 0)))}." if sooner < then else ""
    return f"The group could then stand still for {format_duration(int(then))}; {has}.{commits}"


def _change(key: str, before: str, after: str) -> str:
    old, new = (
        format_bytes(n) if key == RETENTION_BYTES else format_duration(n / 1000) for n in map(int, (before, after))
    )
    return f"{key} from {old} to {new}"


def _disk(extra_bytes: float) -> str:
    if not math.isfinite(extra_bytes):
        return "The disk that this takes is not known."
    if not extra_bytes:
        return "At today's rates the topic would not grow."
    return f"It takes up to {format_bytes(extra_bytes)} more disk, over all replicas."
