"""Every group's committed offsets, and the start offsets of share groups."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kafka_headroom.cluster.directory import Directory
from kafka_headroom.cluster.layout import Layout
from kafka_headroom.cluster.wire import apis, columns, schemas
from kafka_headroom.cluster.wire.encoding import FALSE, NO_TAGS, NULL, array, read, string
from kafka_headroom.cluster.wire.pool import Pool, Request
from kafka_headroom.model.arrays import Ints
from kafka_headroom.model.cluster import Commits
from kafka_headroom.model.fault import Fault
from kafka_headroom.model.group import GroupKind

REPLY_BYTES = 8 << 20  # aimed at, going by the last poll's replies
SHARE_GROUPS_PER_REQUEST = 200
_GONE = (apis.Error.UNKNOWN_TOPIC_OR_PARTITION, apis.Error.TOPIC_AUTHORIZATION_FAILED)


@dataclass(frozen=True)
class _Part:
    errors: dict[str, int]
    group: Ints
    row: Ints
    offset: Ints
    size: int


class CommitLookup:
    def __init__(self, pool: Pool, directory: Directory) -> None:
        self._pool, self._directory = pool, directory
        self._bytes_per_group = 4096.0

    def ask(self, layout: Layout, groups: Sequence[str]) -> Commits:
        index_of = {name: index for index, name in enumerate(groups)}
        faults = dict.fromkeys(index_of, Fault.UNAVAILABLE)
        parts: list[_Part] = []
        deadline, wanted = self._pool.deadline(), list(index_of)
        for _ in range(2):  # the second time for groups whose coordinator has moved
            routes, unrouted = self._directory.route(wanted, deadline)
            faults |= unrouted
            plan = list(self._plan(layout, index_of, routes))
            answers = self._pool.ask([(node, request) for node, _, request in plan], deadline)
            wanted = []
            for (node, names, _), answer in zip(plan, answers, strict=True):
                if isinstance(answer, Fault):
                    faults |= dict.fromkeys(names, answer)
                    wanted += names if node in self._pool.silent else []
                    continue
                parts.append(answer)
                for name, error in answer.errors.items():
                    faults[name] = Fault.NONE if error == apis.Error.GROUP_ID_NOT_FOUND else apis.fault_of(error)
                    wanted += [name] if error in apis.COORDINATOR_MOVED else []
            self._directory.moved(wanted)
        if answered := sum(len(part.errors) for part in parts):
            self._bytes_per_group = sum(part.size for part in parts) / answered
        return _joined(parts, layout, [faults[name] for name in groups])

    def _plan(
        self, layout: Layout, index_of: Mapping[str, int], routes: Mapping[int, list[str]]
    ) -> Iterator[tuple[int, list[str], Request[_Part]]]:
        most = max(1, int(REPLY_BYTES / self._bytes_per_group))
        for node, names in routes.items():
            shared = [name for name in names if self._directory.kind(name) is GroupKind.SHARE]
            ordinary = [name for name in names if self._directory.kind(name) is not GroupKind.SHARE]
            for api, chosen, step in (
                (apis.OFFSET_FETCH, ordinary, most),
                (apis.DESCRIBE_SHARE_GROUP_OFFSETS, shared, SHARE_GROUPS_PER_REQUEST),
            ):
                for start in range(0, len(chosen), step):
                    asked = chosen[start : start + step]
                    yield (
                        node,
                        asked,
                        Request(api, partial(encode, api, asked), partial(_decode, api, layout, index_of)),
                    )


def encode(api: apis.Api, groups: Sequence[str], _version: int) -> bytes:
    """Both requests name groups with null for all topics. OffsetFetch then says not to wait for transactions."""
    named = array(string(name) + NULL + NO_TAGS for name in groups)
    return named + (FALSE if api is apis.OFFSET_FETCH else b"") + NO_TAGS


def _decode(api: apis.Api, layout: Layout, index_of: Mapping[str, int], data: bytes, version: int) -> _Part:
    topics = layout.topic_index
    table = columns.commits(topics, data, version) if api is apis.OFFSET_FETCH else _share_starts(topics, data)
    rows, section, row_error = layout.rows_in(table), table["section"], table["error"]
    errors = np.array([error for _, error in table.sections], dtype=np.int64)
    # A group with one unreadable commit is unreadable: a partial answer would pass for a whole one.
    failed = np.flatnonzero((row_error != 0) & (rows >= 0))
    failed = failed[~np.isin(row_error[failed], _GONE)]
    errors[section[failed]] = row_error[failed]
    kept = (rows >= 0) & (row_error == 0) & (table["offset"] >= 0) & (errors[section] == 0)
    names = [name for name, _ in table.sections]
    group = np.array([index_of[name] for name in names], dtype=np.int64)[section[kept]]
    return _Part(dict(zip(names, errors.tolist(), strict=True)), group, rows[kept], table["offset"][kept], len(data))


def _share_starts(topics: columns.TopicIndex, data: bytes) -> columns.Table:
    groups = read(schemas.SHARE_OFFSETS, data)[0]["groups"]
    rows: list[tuple[int, ...]] = [
        (index, topics.get(topic["name"].encode(), -1), row["partition"], row["offset"], row["error"])
        for index, group in enumerate(groups)
        for topic in group["topics"]
        for row in topic["partitions"]
    ]
    return columns.commit_table(rows, [(group["name"], group["error"]) for group in groups])


def _joined(parts: list[_Part], layout: Layout, faults: list[Fault]) -> Commits:
    nothing = np.empty(0, np.int64)
    group = np.concatenate([nothing, *(part.group for part in parts)])
    row = np.concatenate([nothing, *(part.row for part in parts)])
    offset = np.concatenate([nothing, *(part.offset for part in parts)])
    order = np.argsort(group * layout.topology.row_count + row, kind="stable")
    return Commits(group[order], row[order], offset[order], np.array(faults, dtype=np.int8))
