"""Every group's committed offsets, and the start offsets of share groups."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kafka_headroom.arrays import Ints
from kafka_headroom.kafka.requests.groups import GroupLookup
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.requests.one_by_one import fetch_one_by_one, need_many_groups, takes_many_groups
from kafka_headroom.kafka.requests.share_progress import Seen, ShareProgress
from kafka_headroom.kafka.wire import apis, columns, schemas
from kafka_headroom.kafka.wire.encoding import FALSE, NO_TAGS, NULL, array, read, string
from kafka_headroom.kafka.wire.pool import Pool, Request
from kafka_headroom.kafka.wire.rows import ShapeCache
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.group import GroupKind
from kafka_headroom.model.cluster.protocol import Commits

REPLY_BYTES = 8 << 20  # aimed at, going by the last poll's replies
_SHARE_GROUPS = 200  # in one request
_ANSWERED = (0, apis.Error.GROUP_ID_NOT_FOUND)
_GONE = (apis.Error.UNKNOWN_TOPIC_OR_PARTITION, apis.Error.TOPIC_AUTHORIZATION_FAILED)


@dataclass(frozen=True)
class _Part:
    errors: dict[str, int]
    size: int
    group: Ints
    row: Ints
    offset: Ints
    epoch: Ints
    share_lag: Ints | None


class CommitLookup:
    """Fetches commits for one Layout. A new Layout needs a new lookup."""

    def __init__(self, pool: Pool, layout: Layout, group_lookup: GroupLookup, ends: Callable[[Ints], Ints]) -> None:
        self._pool, self._layout, self._group_lookup, self._ends = pool, layout, group_lookup, ends
        self._shares = ShareProgress()
        self._bytes_per_group = 4096.0

    def ask(self, groups: Sequence[str]) -> Commits:
        index_of = {name: index for index, name in enumerate(groups)}
        parts, faults = self._gather(list(index_of), index_of)
        if answered := sum(len(part.errors) for part in parts):
            self._bytes_per_group = sum(part.size for part in parts) / answered
        parts.sort(key=lambda part: part.share_lag is not None)
        nothing = np.empty(0, np.int64)
        group = np.concatenate([nothing, *(part.group for part in parts)])
        row = np.concatenate([nothing, *(part.row for part in parts)])
        offset = np.concatenate([nothing, *(part.offset for part in parts)])
        epoch = np.concatenate([nothing, *(part.epoch for part in parts)])
        if before := _shares_seen(parts, groups):
            rows = np.unique(row[-len(before) :])
            ends = dict(zip(rows.tolist(), self._ends(rows).tolist(), strict=True))
            again, _ = self._gather(sorted({name for name, _ in before}), index_of)
            offset[-len(before) :] = self._shares.positions(before, ends, _shares_seen(again, groups))
        order = np.argsort(group * self._layout.topology.row_count + row, kind="stable")
        group_fault = np.array([faults[name] for name in groups], np.int8)
        return Commits(group[order], row[order], offset[order], epoch[order], group_fault)

    def _gather(self, wanted: list[str], index_of: Mapping[str, int]) -> tuple[list[_Part], dict[str, Fault]]:
        faults, parts, deadline = dict.fromkeys(wanted, Fault.UNAVAILABLE), [], None
        for _ in range(2):  # the second time for groups whose coordinator has moved
            routes, unrouted = self._group_lookup.route(wanted, deadline or self._pool.deadline())
            deadline = deadline or self._pool.deadline()  # a slow lookup for a few groups must not cost all the rest
            faults |= unrouted
            wanted = []
            for node, names, answer in self._fetch(routes, index_of, deadline):
                if isinstance(answer, Fault):
                    faults |= dict.fromkeys(names, answer)
                    wanted += names if node in self._pool.silent else []
                    continue
                parts.append(answer)
                faults |= dict.fromkeys(answer.errors, Fault.NONE)
                failed = {name: error for name, error in answer.errors.items() if error not in _ANSWERED}
                faults |= {name: apis.fault_of(error) for name, error in failed.items()}
                wanted += [name for name, error in failed.items() if error in apis.COORDINATOR_MOVED]
            if not wanted:
                break
            self._group_lookup.moved(wanted)
        return parts, faults

    def _fetch(
        self, routes: Mapping[int, list[str]], index_of: Mapping[str, int], deadline: float
    ) -> list[tuple[int, list[str], _Part | Fault]]:
        if not takes_many_groups(self._pool, apis.OFFSET_FETCH):
            return fetch_one_by_one(
                self._pool,
                routes,
                lambda node: partial(self._decode, apis.OFFSET_FETCH, self._layout.shapes("joined", node), index_of),
                deadline,
            )
        plan = list(self._plan(routes, index_of))
        answers = self._pool.ask([(node, request) for node, _, request in plan], deadline)
        return [(node, names, answer) for (node, names, _), answer in zip(plan, answers, strict=True)]

    def _plan(
        self, routes: Mapping[int, list[str]], index_of: Mapping[str, int]
    ) -> Iterator[tuple[int, list[str], Request[_Part]]]:
        # A power of two, so that requests keep their groups while replies grow and shrink a little.
        most = 2 ** max(0, int(math.log2(REPLY_BYTES / self._bytes_per_group)))
        sharing = {name for name, kind in self._group_lookup.kinds.items() if kind is GroupKind.SHARE}
        for node, names in routes.items():
            for api, chosen, step in (
                (apis.OFFSET_FETCH, [name for name in names if name not in sharing], most),
                (apis.DESCRIBE_SHARE_GROUP_OFFSETS, [name for name in names if name in sharing], _SHARE_GROUPS),
            ):
                for part, start in enumerate(range(0, len(chosen), step)):
                    asked = chosen[start : start + step]
                    decode = partial(self._decode, api, self._layout.shapes(api, node, part), index_of)
                    yield node, asked, Request(api, partial(encode, api, asked), decode)

    def _decode(
        self, api: apis.Api, shapes: ShapeCache, index_of: Mapping[str, int], data: bytes, version: int
    ) -> _Part:
        table = (columns.commits if api is apis.OFFSET_FETCH else _share_starts)(shapes, data, version)
        rows, section, row_error = self._layout.rows_in(table), table["section"], table["error"]
        errors = np.array([error for _, error in table.sections], dtype=np.int64)
        # A group with one unreadable commit is unreadable: a partial answer would pass for a whole one.
        failed = np.flatnonzero((row_error != 0) & (rows >= 0))
        failed = failed[~np.isin(row_error[failed], _GONE)]
        errors[section[failed]] = row_error[failed]
        kept = (rows >= 0) & (row_error == 0) & (table["offset"] >= 0) & (errors[section] == 0)
        names = [name for name, _ in table.sections]
        return _Part(
            errors=dict(zip(names, errors.tolist(), strict=True)),
            size=len(data),
            group=np.array([index_of[name] for name in names], dtype=np.int64)[section[kept]],
            row=rows[kept],
            offset=table["offset"][kept],
            epoch=table["epoch"][kept],
            share_lag=table["lag"][kept] if "lag" in table.columns else None,
        )


def encode(api: apis.Api, groups: Sequence[str], version: int) -> bytes:
    """Both requests list groups, each with null for "all topics". OffsetFetch adds require_stable=false."""
    need_many_groups(api, version)
    named = array(string(name) + NULL + NO_TAGS for name in groups)
    return named + (FALSE if api is apis.OFFSET_FETCH else b"") + NO_TAGS


def _share_starts(shapes: ShapeCache, data: bytes, version: int) -> columns.Table:
    groups = read(schemas.SHARE_OFFSETS[version], data)[0]["groups"]
    rows = [
        (index, shapes.index(topic["name"]), row["partition"], row["offset"], -1, row["error"], row.get("lag", -1))
        for index, group in enumerate(groups)
        for topic in group["topics"]
        for row in topic["partitions"]
    ]
    return columns.commit_table(rows, [(group["name"], group["error"]) for group in groups], "lag")


def _shares_seen(parts: list[_Part], groups: Sequence[str]) -> Seen:
    return {
        (groups[group], row): (start, lag)
        for part in parts
        if part.share_lag is not None
        for group, row, start, lag in np.column_stack([part.group, part.row, part.offset, part.share_lag]).tolist()
    }
