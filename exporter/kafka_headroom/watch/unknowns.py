"""Counting what a poll could not see, with the reason."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from kafka_headroom.arrays import Codes, Flags
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.forecast.snapshot import Unknown, UnknownKind
from kafka_headroom.watch.ages import Ages
from kafka_headroom.watch.reading import Reading

_REASONS = {
    UnknownKind.PARTITION: ("ListOffsets", "no leader answered", "Describe on the topic"),
    UnknownKind.GROUP: ("OffsetFetch", "no coordinator answered", "Describe on the group"),
    UnknownKind.CONFIG: ("DescribeConfigs", "no broker answered", "DescribeConfigs on the topic, or set `assume`"),
    UnknownKind.SIZE: ("DescribeLogDirs", "no leader answered", "Describe on the cluster"),
}


def of_faults(kind: UnknownKind, faults: Codes | Mapping[Fault, int]) -> Iterator[Unknown]:
    counts = faults if isinstance(faults, Mapping) else Counter(map(Fault, faults[faults != Fault.NONE].tolist()))
    api, silence, right = _REASONS[kind]
    reasons = {
        Fault.UNAVAILABLE: f"{silence} {api}",
        Fault.DENIED: f"{api} was refused; grant {right}",
        Fault.UNSUPPORTED: f"the brokers do not offer this through {api}",
    }
    return (Unknown(kind, counts[fault], reason) for fault, reason in reasons.items() if counts.get(fault))


def of_groups(faults: Codes, silent_brokers: int) -> Iterator[Unknown]:
    yield from of_faults(UnknownKind.GROUP, faults)
    if silent_brokers:
        yield Unknown(UnknownKind.GROUP, silent_brokers, "a broker did not list its groups, which count as one")


def of_commits(reading: Reading, ages: Ages, missing: Flags, hidden: Flags, unsized: Flags) -> Iterator[Unknown]:
    """Each mask has one value for each commit."""
    roster = reading.roster
    for kind, lines, reason in (
        (UnknownKind.PARTITION, reading.past_the_end, "a commit lies past the end of the log"),
        (UnknownKind.PARTITION, hidden, "a topic is no longer shown to us; grant Describe on it"),
        (UnknownKind.GROUP, missing, "commits are gone from the coordinator's answer"),
        (UnknownKind.AGE, reading.known & np.isnan(ages.likely), "no time was found for the first unread record"),
        (UnknownKind.SIZE, unsized, "the size limit cannot be measured yet (tiered storage, or no write rate)"),
    ):
        if lines.any():
            pairs = reading.pair[lines]
            counted = roster.group_of_pair[pairs] if kind is UnknownKind.GROUP else pairs
            count = len(pairs) if kind is UnknownKind.PARTITION else len(np.unique(counted))
            group, topic = roster.keys[pairs[0]]
            yield Unknown(kind, count, f"{reason}, such as for group {group} on {topic}")
