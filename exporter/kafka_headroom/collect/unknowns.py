"""Counting what a poll could not see, with the reason."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from kafka_headroom.arrays import Codes, Flags
from kafka_headroom.collect.commits import Positions
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.poll.observation import Ages, Basis, Unknown, UnknownKind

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


def of_commits(commits: Positions, topic_faults: Codes, absent: Flags, ages: Ages, now: float) -> Iterator[Unknown]:
    """`topic_faults` says for each line why its topic is not listed."""
    no_age, future_dated = commits.known & np.isnan(ages.likely), ages.safe > now
    for kind, lines, reason, withheld in (
        (UnknownKind.PARTITION, commits.past_the_end, "a commit lies past the end of the log", False),
        (
            UnknownKind.PARTITION,
            topic_faults == Fault.DENIED,
            "a topic is no longer shown to us; grant Describe on it",
            True,
        ),
        (
            UnknownKind.PARTITION,
            topic_faults == Fault.UNAVAILABLE,
            "a topic is not listed, nor known to be deleted",
            True,
        ),
        (
            UnknownKind.GROUP,
            absent & (commits.basis != Basis.HELD),
            "commits are gone from the coordinator's answer",
            False,
        ),
        (UnknownKind.AGE, no_age & ~future_dated, "no time was found for the first unread record", True),
        (
            UnknownKind.AGE,
            no_age & future_dated,
            "a timestamp in the future hides the first unread record's age",
            False,
        ),
    ):
        yield from Unknown.of_commits(kind, commits.index, lines, reason, withheld=withheld)


def of_silent_cluster(groups: int, partitions: int) -> list[Unknown]:
    counts = {UnknownKind.GROUP: groups, UnknownKind.PARTITION: partitions}
    return [Unknown(kind, count, "the cluster did not answer") for kind, count in counts.items() if count]
