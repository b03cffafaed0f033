"""The list of topics, and one topic with its partitions."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from kafka_headroom.arrays import Floats, Ints
from kafka_headroom.model.cluster.topic_config import Source, TopicConfig
from kafka_headroom.model.forecast.consumer import Risk
from kafka_headroom.model.forecast.snapshot import Pairs, Snapshot
from kafka_headroom.model.poll.observation import Logs
from kafka_headroom.report.json_text import number
from kafka_headroom.report.pages.edge import retention_edge
from kafka_headroom.report.pages.listing import Json, Query, paged, searched
from kafka_headroom.report.pages.pairs import first_unread_ages, number_or_infinite, pairs_page

PARTITIONS_DRAWN = 8
READERS_DRAWN = 6
SETTINGS_SHOWN = (
    "cleanup.policy",
    "retention.ms",
    "retention.bytes",
    "segment.ms",
    "segment.bytes",
    "delete.retention.ms",
    "min.compaction.lag.ms",
    "max.compaction.lag.ms",
    "min.cleanable.dirty.ratio",
)


def topics_page(logs: Logs, pairs: Pairs, query: Query) -> Json:
    """Those with the riskiest readers first."""
    names, order = logs.topology.topics, pairs.riskiest_first.tolist()
    readers = Counter(pairs.names[index][1] for index in order)
    worst = {pairs.names[index][1]: int(pairs.risk[index]) for index in reversed(order)}

    def row(name: str) -> Json:
        risk = Risk(worst[name]).label if name in worst else None
        return {**_topic_json(logs, name), "readers": readers[name], "risk": risk}

    found = searched(names, query, lambda name: [name])
    return paged(sorted(found, key=lambda name: worst.get(name, len(Risk))), query.get("page"), row)


def topic_page(snapshot: Snapshot, query: Query) -> Json:
    """The readers stay when the logs cannot be seen. Those on the page of `pairs` are the ones drawn."""
    name, logs, pairs = query.get("name", ""), snapshot.logs, snapshot.pairs
    readers = [index for index in pairs.riskiest_first.tolist() if pairs.names[index][1] == name]
    shown = pairs_page(pairs, readers, query, READERS_DRAWN)
    page: Json = {"name": name, "readers": len(readers), "pairs": shown, "topic": None}
    if logs is None or name not in logs.topology.topic_index:
        return page
    config, rows = logs.configs[logs.topology.topic_index[name]], logs.topology.rows_of(name)
    commits = _commits(logs, rows, [row["group"] for row in shown["rows"]])
    ages = first_unread_ages(pairs, readers)
    behind = _share_unread(logs, rows, commits)
    order = np.argsort(-behind, kind="stable") if query.get("by") == "behind" else np.arange(len(rows))

    def partition(at: int) -> Json:
        own = {group: int(offsets[at]) for group, offsets in commits.items() if offsets[at] >= 0}
        known = [(offset, ages[group, at]) for group, offset in own.items() if (group, at) in ages]
        return {"partition": at, **_partition(logs, int(rows[at]), config, snapshot.now, own, known)}

    return page | {
        "topic": _topic_json(logs, name),
        "settings": config and settings_json(config.values, config.sources),
        "behind": [number(share, 2) for share in behind.tolist()],
        "partitions": paged(order.tolist(), query.get("from"), partition, PARTITIONS_DRAWN),
    }


def settings_json(values: Mapping[str, str], sources: Mapping[str, Source]) -> list[Json]:
    keys = dict.fromkeys([*SETTINGS_SHOWN, *sorted(key for key in sources if sources[key] is Source.TOPIC)])
    return [
        {"key": key, "value": values[key], "source": sources.get(key, Source.DEFAULT).value}
        for key in keys
        if key in values
    ]


def _topic_json(logs: Logs, name: str) -> Json:
    config, rows = logs.configs[logs.topology.topic_index[name]], logs.topology.rows_of(name)
    sizes = logs.size_bytes[rows]
    return {
        "name": name,
        "partitions": len(rows),
        "policy": config and config.values.get("cleanup.policy"),
        "retention_seconds": config and number_or_infinite(config.limits.retention_seconds),
        "retention_bytes": config and number_or_infinite(config.limits.retention_bytes),
        "size_bytes": int(sizes.sum()) if (sizes >= 0).all() else None,
        "offsets_per_second": number(float(logs.offsets_per_second[rows].sum())),
    }


def _commits(logs: Logs, rows: Ints, groups: Sequence[str]) -> dict[str, Ints]:
    """For each group an offset for each partition; -1 without a commit."""
    commits, first = logs.commits, int(rows[0])
    (entries,) = ((commits.row >= first) & (commits.row < first + len(rows))).nonzero()
    by_group = {group: np.full(len(rows), -1, np.int64) for group in groups}
    for code in np.unique(commits.group[entries]).tolist():
        if (offsets := by_group.get(logs.groups[code])) is not None:
            own = entries[commits.group[entries] == code]
            offsets[commits.row[own] - first] = commits.offset[own]
    return by_group


def _share_unread(logs: Logs, rows: Ints, commits: Mapping[str, Ints]) -> Floats:
    """Of each log, by the group that is furthest behind. Over 1 after a loss, NaN where the log is unknown."""
    start, end = logs.start[rows], logs.end[rows]
    lowest = np.min([end, *(np.where(offsets < 0, end, offsets) for offsets in commits.values())], axis=0)
    share = np.where(lowest < start, 2.0, (end - lowest) / np.maximum(1, end - start))
    return np.where((start < 0) | (end < 0), np.nan, share)


def _partition(
    logs: Logs,
    row: int,
    config: TopicConfig | None,
    now: float,
    commits: Mapping[str, int],
    ages: Sequence[tuple[int, float]],
) -> Json:
    start, end, size = int(logs.start[row]), int(logs.end[row]), int(logs.size_bytes[row])
    oldest_age, leader = now - float(logs.oldest_timestamp[row]), int(logs.topology.leader[row])
    return {
        "leader": None if leader < 0 else leader,
        "start": None if start < 0 else start,
        "end": None if end < 0 else end,
        "size_bytes": None if size < 0 else size,
        "oldest_age": number(oldest_age),
        "edge": config and retention_edge(config.limits, start, end, size, [(start, oldest_age), *ages]),
        "commits": [{"group": group, "offset": offset} for group, offset in commits.items()],
    }
