"""The metrics of seglo/kafka-lag-exporter, with its names and labels, and its NaN for a partition without a commit."""

from collections.abc import Iterator, Sequence

import numpy as np

from kafka_headroom.arrays import Flags, Floats
from kafka_headroom.metrics import families
from kafka_headroom.metrics.families import Family
from kafka_headroom.metrics.series import Latest, Texts, labels, lines, small_family, texts, whole_family
from kafka_headroom.model.cluster.group import Member
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.forecast.partition import PartitionStatus
from kafka_headroom.model.forecast.snapshot import Snapshot

_NO_MEMBER = "unknown"


class KafkaLagExporterSeries:
    def __init__(self, cluster_name: str | None) -> None:
        """Without a name, the cluster's id stands for it."""
        self._name = cluster_name
        self._rows = Latest(_row_labels)

    def render(self, snapshot: Snapshot, poll_seconds: float | None) -> Iterator[str]:
        if not (logs := snapshot.logs):
            return
        cluster = labels(cluster_name=self._name or snapshot.cluster_id or "")
        last, rows = "," + cluster, self._rows(logs.topology)
        for family, offsets in ((families.LATEST_OFFSET, logs.end), (families.EARLIEST_OFFSET, logs.start)):
            yield family.header
            yield from lines(family, offsets[offsets >= 0], rows[offsets >= 0], last_label=last)
        shown = [each for each in snapshot.partitions if each.committed_offset is not None or each.member]
        yield from _group_series(shown, cluster, rows, logs.topology)
        yield small_family(families.POLL_TIME, {} if poll_seconds is None else {cluster: 1000 * poll_seconds})


def _row_labels(topology: Topology) -> Texts:
    topics = texts(labels(topic=topic) for topic in topology.topics)[topology.topic_of_row]
    rows = zip(topics, topology.partition_of_row.tolist(), strict=True)
    return texts(f'{topic},partition="{partition}"' for topic, partition in rows)


def _group_series(shown: Sequence[PartitionStatus], cluster: str, rows: Texts, topology: Topology) -> Iterator[str]:
    groups: dict[str, int] = {}
    members: dict[Member | None, int] = {}
    group = np.array([groups.setdefault(each.group, len(groups)) for each in shown], np.int64)
    member = np.array([members.setdefault(each.member, len(members)) for each in shown], np.int64)
    topic = np.array([topology.topic_index[each.topic] for each in shown], np.int64)
    row = topology.first_row[topic] + np.array([each.partition for each in shown], np.int64)
    offset = np.array([each.committed_offset for each in shown], np.float64)  # None becomes NaN
    committed = ~np.isnan(offset)
    lag = np.maximum(np.array([each.end_offset for each in shown], np.float64) - offset, 0)
    seconds = np.where(committed, np.array([each.lag_seconds for each in shown], np.float64), np.nan)

    of_groups = texts(f"{cluster},{labels(group=name)}," for name in groups)
    parts = (of_groups[group], rows[row], texts(map(_member_labels, members))[member])
    for family, values in ((families.GROUP_OFFSET, offset), (families.GROUP_LAG, lag), (families.TIME_LAG, seconds)):
        yield from whole_family(family, values, *parts)
        yield _not_a_number(family, ~committed, parts)

    # NumPy's maximum and sum are NaN if any term is, so a figure with an unknown part is left out.
    group, topic, lag, seconds = group[committed], topic[committed], lag[committed], seconds[committed]
    present, which = np.unique(group, return_inverse=True)
    names = texts(text.removesuffix(",") for text in of_groups[present])
    for family, combine, values in (
        (families.MAX_LAG, np.maximum, lag),
        (families.MAX_TIME_LAG, np.maximum, seconds),
        (families.SUM_LAG, np.add, lag),
    ):
        totals: Floats = np.zeros(len(present))
        with np.errstate(invalid="ignore"):
            combine.at(totals, which, values)
        yield from whole_family(family, totals, names)
    pairs, which = np.unique(group * len(topology.topics) + topic, return_inverse=True)
    group, topic = np.divmod(pairs, max(len(topology.topics), 1))
    topics = texts(labels(topic=topology.topics[number]) for number in topic.tolist())
    yield from whole_family(families.TOPIC_SUM_LAG, np.bincount(which, lag), of_groups[group], topics)


def _member_labels(member: Member | None) -> str:
    """Java writes an address with a slash before it."""
    if member is None:
        return "," + labels(member_host=_NO_MEMBER, consumer_id=_NO_MEMBER, client_id=_NO_MEMBER)
    return "," + labels(member_host=f"/{member.host}", consumer_id=member.id, client_id=member.client_id)


def _not_a_number(family: Family, which: Flags, label_parts: Sequence[Texts]) -> str:
    chosen = zip(*(part[which] for part in label_parts), strict=True)
    return "".join(f"{family.name}{{{''.join(parts)}}} NaN\n" for parts in chosen)
