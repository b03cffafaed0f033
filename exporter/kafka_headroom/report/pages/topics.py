"""The list of topics, and one topic with its partitions."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from kafka_headroom.arrays import Floats, Ints
from kafka_headroom.arrays.runs import first_of_each_row
from kafka_headroom.model.cluster.topic_config import Source, TopicConfig
from kafka_headroom.model.forecast.consumer import Risk
from kafka_headroom.model.forecast.snapshot import Pairs, Snapshot
from kafka_headroom.model.poll.observation import Logs
from kafka_headroom.report.json_text import number
from kafka_headroom.report.pages.edge import retention_edge
from kafka_headroom.report.pages.listing import Json, Query, paged, searched
from kafka_headroom.report.pages.nearest import nearest_first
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
    """Those whose readers have the nearest deadlines first."""
    names, order = logs.topology.topics, nearest_first(pairs)
    readers = Counter(pairs.names[index][1] for index in order)
    worst = {pairs.names[index][1]: int(pairs.risk[index]) for index in reversed(pairs.riskiest_first.tolist())}
    place = {pairs.names[index][1]: at for at, index in reversed(list(enumerate(order)))}

    def row(name: str) -> Json:
        risk = Risk(worst[name]).label if name in worst else None
        return {**_topic_json(logs, name), "readers": readers[name], "risk": risk}

    found = searched(names, query, lambda name: [name])
    return paged(sorted(found, key=lambda name: place.get(name, len(order))), query.get("page"), row)


def topic_page(snapshot: Snapshot, query: Query) -> Json:
    """The readers stay when the logs cannot be seen. Those on the page of `pairs` are the ones drawn."""
    name, logs, pairs = query.get("name", ""), snapshot.logs, snapshot.pairs
    readers = [index for index in nearest_first(pairs) if pairs.names[index][1] == name]
    shown = pairs_page(pairs, readers, query, READERS_DRAWN)
    page: Json = {"name": name, "readers": len(readers), "pairs": shown, "topic": None}
    if logs is None or name not in logs.topology.topic_index:
        return page
    config, rows = logs.configs[logs.topology.topic_index[name]], logs.topology.rows_of(name)
    commits = _commits(logs, rows, [row["group"] for row in shown["rows"]])
    ages, risks = first_unread_ages(pairs, readers), {pairs.names[at][0]: Risk(pairs.risk[at]).label for at in readers}
    last, lowest = _furthest_behind(logs, rows)
    behind, by_lag = _share_unread(logs, rows, lowest), query.get("by") == "behind"
    order = np.lexsort((lowest - logs.end[rows], -behind)) if by_lag else np.arange(len(rows))

    def partition(at: int) -> Json:
        own = {group: int(offsets[at]) for group, offsets in commits.items() if offsets[at] >= 0}
        if by_lag and (group := last[at]) is not None:  # it need not be on this page of groups
            own[group] = int(lowest[at])
        known = [(offset, ages[group, at]) for group, offset in own.items() if (group, at) in ages]
        return {"partition": at, **_partition(logs, int(rows[at]), config, snapshot.now, own, known)}

    return page | {
        "topic": _topic_json(logs, name),
        "settings": config and settings_json(config.values, config.sources),
        "behind": [[number(share, 2), group] for share, group in zip(behind.tolist(), last, strict=True)],
        "risks": {group: risks[group] for group in (*commits, *last) if group in risks},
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


def _furthest_behind(logs: Logs, rows: Ints) -> tuple[list[str | None], Ints]:
    """For each partition, the group with the lowest commit and that commit. None and the end if none is behind."""
    commits, first, lowest = logs.commits, int(rows[0]), logs.end[rows]
    (entries,) = ((commits.row >= first) & (commits.row < first + len(rows))).nonzero()
    entries = entries[commits.offset[entries] < logs.end[commits.row[entries]]]
    entries = entries[first_of_each_row(commits.row[entries], -commits.offset[entries].astype(np.float64), len(rows))]
    partitions = commits.row[entries] - first
    lowest[partitions] = commits.offset[entries]
    groups = dict(zip(partitions.tolist(), commits.group[entries].tolist(), strict=True))
    return [logs.groups[groups[at]] if at in groups else None for at in range(len(rows))], lowest


def _share_unread(logs: Logs, rows: Ints, lowest: Ints) -> Floats:
    """Of each log. Over 1 after a loss, NaN where the log is unknown."""
    start, end = logs.start[rows], logs.end[rows]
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
