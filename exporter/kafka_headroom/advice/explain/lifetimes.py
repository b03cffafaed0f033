"""How long a record really lives: deletion works on whole segments, at intervals, so later than the limit says."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from kafka_headroom.advice.subject import Subject
from kafka_headroom.text.units import format_bytes, format_duration

_DEFAULT_CHECK_MS = 300_000


@dataclass(frozen=True)
class Lifetime:
    """In seconds. NaN is unknown, and infinity is no limit."""

    of: str  # record, last-value, replaced-value or tombstone
    at_least: float
    at_most: float
    why: str


def lifetimes(subject: Subject, reasons: Collection[str]) -> Iterator[Lifetime]:
    limits = subject.limits
    least, most, why = _under_retention(subject)
    if "future-timestamp" in reasons and math.isfinite(limits.retention_seconds):
        most, why = math.nan, why + " A timestamp in the future holds back deletion by time."
    if not limits.compacts:
        yield Lifetime("record", least, most, why)
        return

    if math.isinf(least):
        yield Lifetime("last-value", least, math.inf, "The last value of a key stays until a tombstone follows it.")
    else:
        why = "Retention deletes even a key's only value, but merging old segments with newer ones can put that off."
        yield Lifetime("last-value", least, math.inf, why)
    lag, deadline = subject.seconds("min.compaction.lag.ms"), subject.seconds("max.compaction.lag.ms")
    if math.isinf(deadline):
        why = "Without max.compaction.lag.ms, it waits for a closed segment and the dirty ratio, however long."
        yield Lifetime("replaced-value", _less(least, lag), math.inf, why)
    else:
        why = "The most counts from when it is replaced, and needs further writes and a cleaner that keeps up."
        roll = subject.seconds(subject.roll_key)
        yield Lifetime("replaced-value", _less(least, lag), max(deadline, roll + lag), why)
    why = "One pass starts delete.retention.ms, and a later one drops it. A quiet topic gets no later pass."
    yield Lifetime("tombstone", _less(least, limits.tombstone_seconds), math.inf, why)


def _under_retention(subject: Subject) -> tuple[float, float, str]:
    seconds, size = subject.limits.retention_seconds, subject.limits.retention_bytes
    if math.isinf(seconds) and math.isinf(size):
        return math.inf, math.inf, "No limit applies."
    check = max(subject.broker_numbers("log.retention.check.interval.ms"), default=_DEFAULT_CHECK_MS) / 1000
    roll, sentences = subject.seconds("segment.ms"), []
    least, most = seconds, seconds + roll + check
    if math.isfinite(seconds):
        sentences.append(
            f"A segment goes when its newest record is {format_duration(seconds)} old; it takes records for up to"
            f" {format_duration(roll)}, and the broker looks every {format_duration(check)}."
        )
    if math.isfinite(size):
        rate = subject.topic.partition_bytes_per_second
        if rate is None:
            least = math.nan
            sentences.append(f"A partition keeps {format_bytes(size)}, and how long that lasts could not be measured.")
        elif rate > 0:
            least = min(least, size / rate)
            longest = (size + subject.segment_bytes) / rate + check
            sentences.append(
                f"A partition keeps {format_bytes(size)}, which at the busiest one's {format_bytes(rate)}/s lasts from"
                f" {format_duration(size / rate)} to {format_duration(longest)}; with fewer writes, longer."
            )
        else:
            sentences.append(f"A partition keeps {format_bytes(size)}; nothing is being written, so that cuts nothing.")
    return least, most, " ".join(sentences)


def _less(by_retention: float, by_compaction: float) -> float:
    return by_retention if math.isnan(by_retention) else min(by_retention, by_compaction)
