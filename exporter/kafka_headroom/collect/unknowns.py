"""Counting what a poll could not see, with the reason."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set

import numpy as np

from kafka_headroom.arrays import Codes, Flags
from kafka_headroom.collect.commits import Positions
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.poll.observation import Unknown, UnknownKind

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


def absent_commits(
    commits: Positions, groups: Sequence[str], faults: Codes, hidden_topics: Set[str]
) -> tuple[Flags, Flags]:
    """The commits that the cluster answered for without having them, and those on topics that it now hides."""
    pairs, pair = commits.index.pairs, commits.index.pair
    unanswered = {groups[index] for index in np.flatnonzero(faults).tolist()}
    failed = np.array([group in unanswered for group in pairs.groups], np.bool_)[pairs.group_of_pair]
    hidden = np.zeros(len(pairs), np.bool_)
    if hidden_topics:
        hidden[:] = [topic in hidden_topics for _, topic, _ in pairs.names]
    return (commits.offset < 0) & ~(failed | hidden)[pair], hidden[pair]


def of_commits(commits: Positions, absent: Flags, hidden: Flags, no_age: Flags) -> Iterator[Unknown]:
    for kind, lines, reason in (
        (UnknownKind.PARTITION, commits.past_the_end, "a commit lies past the end of the log"),
        (UnknownKind.PARTITION, hidden, "a topic is no longer shown to us; grant Describe on it"),
        (UnknownKind.GROUP, absent, "commits are gone from the coordinator's answer"),
        (UnknownKind.AGE, no_age, "no time was found for the first unread record"),
    ):
        yield from Unknown.of_commits(kind, commits.index, lines, reason)


def of_silent_cluster(groups: int, partitions: int) -> list[Unknown]:
    counts = {UnknownKind.GROUP: groups, UnknownKind.PARTITION: partitions}
    return [Unknown(kind, count, "the cluster did not answer") for kind, count in counts.items() if count]
