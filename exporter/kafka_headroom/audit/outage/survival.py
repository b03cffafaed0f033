"""The longest outage, starting now, that all of a topic's readers survive."""

import math
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Floats, pick
from kafka_headroom.audit.outage.readers import Readers
from kafka_headroom.model.forecast.consumer import Cause, Doubt, Risk
from kafka_headroom.model.poll.observation import LimitColumns

_UNSIZED = "How long retention.bytes lasts is not known: sizes need Describe on the cluster, and a topic not tiered."
_UNEXPLAINED = "A reader's position is not known."


@dataclass(frozen=True)
class Survival:
    readers: int
    seconds: float  # infinite if nothing limits it; with `doubt` it may be less
    cause: Cause | None
    group: str | None  # the first to lose records
    doubt: str | None  # a sentence


def survivals(readers: Readers, limits: LimitColumns, commit_retention: float) -> list[Survival]:
    """For each topic."""
    by_topic, by_cause = readers.by_topic, readers.survived(limits.bytes, commit_retention)
    known = np.where(np.isnan(by_cause), np.inf, by_cause)
    # Commits often last exactly as long as records, and then the setting to name is the topic's.
    cause = np.argmin(known + np.where(np.arange(len(Cause)) == Cause.OFFSETS, 1, 0)[:, None], axis=0)
    seconds: Floats = np.where(readers.pairs.risk[readers.pair] == Risk.LOST, 0, known.min(axis=0))
    least = np.where(by_topic.filled, by_topic.least(seconds), np.inf)
    first = by_topic.first((seconds == least[readers.topic]) & np.isfinite(seconds))
    doubts = _doubts(readers, by_cause, limits)
    columns = np.diff(by_topic.bounds), least, pick(cause, first, -1), first
    return [
        Survival(count, left, None if at < 0 else Cause(why), None if at < 0 else readers.group(at), doubt)
        for count, left, why, at, doubt in zip(*(each.tolist() for each in columns), doubts, strict=True)
    ]


def _doubts(readers: Readers, by_cause: Floats, limits: LimitColumns) -> list[str | None]:
    by_topic, unknown, doubts = readers.by_topic, np.isnan(by_cause), readers.doubts
    doubted = (doubts != Doubt.NONE) | unknown.any(axis=0) | (readers.pairs.risk[readers.pair] == Risk.UNKNOWN)

    def sentence(reader: int) -> str:
        if doubts[reader]:
            return Doubt(int(doubts[reader])).sentence or _UNEXPLAINED
        if unknown[Cause.SIZE, reader]:
            return _UNSIZED
        return (unknown[:, reader].any() and Doubt.AGE.sentence) or _UNEXPLAINED

    return [
        Doubt.CONFIG.sentence if math.isnan(seconds) else None if reader < 0 else sentence(reader)
        for reader, seconds in zip(by_topic.first(doubted).tolist(), limits.seconds.tolist(), strict=False)
    ]
