"""How many members a group has and which topics they hold. Each kind of group has its own request."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from kafka.protocol.admin.groups import DescribeGroupsRequest, DescribeGroupsResponse
from kafka.protocol.consumer import ConsumerProtocolAssignment

from kafka_headroom.kafka.requests.groups import GroupLookup
from kafka_headroom.kafka.wire import apis, schemas
from kafka_headroom.kafka.wire.encoding import FALSE, NO_TAGS, Schema, array, read, string
from kafka_headroom.kafka.wire.pool import Pool, Request
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.group import GroupKind, Membership

GROUPS_PER_REQUEST = 500
_SETTLED = ("stable", "empty")
_Described = dict[str, Membership]


def memberships(pool: Pool, group_lookup: GroupLookup, groups: Sequence[str]) -> _Described:
    routes, _ = group_lookup.route(dict.fromkeys(groups), pool.deadline())
    batches = defaultdict(list)
    for node, names in routes.items():
        for name in names:
            kind = group_lookup.kinds.get(name)
            batches[node, kind if kind in _NEWER else None].append(name)
    requests = [
        (node, _request(kind, names[start : start + GROUPS_PER_REQUEST]))
        for (node, kind), names in batches.items()
        for start in range(0, len(names), GROUPS_PER_REQUEST)
    ]
    answers = [answer for answer in pool.ask(requests) if not isinstance(answer, Fault)]
    return {name: membership for answer in answers for name, membership in answer.items()}


def _request(kind: GroupKind | None, groups: list[str]) -> Request[_Described]:
    if kind is None:
        request = DescribeGroupsRequest(groups=groups)
        return Request(apis.DESCRIBE_GROUPS, lambda version: request.encode(version=version), _decode_classic)
    api, schema, topics_of = _NEWER[kind]
    body = array(map(string, groups)) + FALSE + NO_TAGS
    return Request(api, lambda _: body, partial(_decode_newer, schema, topics_of))


def _decode_classic(data: bytes, version: int) -> _Described:
    # This request also reports a live group of a newer kind as Dead, so a Dead group is left out.
    return {
        group.group_id: Membership(len(group.members), _classic_topics(group))
        for group in DescribeGroupsResponse.decode(data, version=version).groups
        if not group.error_code and group.group_state.lower() != "dead"
    }


def _classic_topics(group: Any) -> frozenset[str] | None:
    if group.group_state.lower() not in _SETTLED:
        return None
    if group.protocol_type != "consumer":  # Connect and others put their own formats into assignments
        return frozenset()
    encoded = [bytes(member.member_assignment) for member in group.members if member.member_assignment]
    try:
        # Every version begins like version 0, whatever an assignor appends.
        assignments = [ConsumerProtocolAssignment.decode(each, version=0) for each in encoded]
        return frozenset(held.topic for each in assignments for held in each.assigned_partitions if held.partitions)
    except Exception:  # any client can write these bytes, and they can make the decoder raise anything
        return None


def _decode_newer(schema: Schema, topics_of: Callable[[Any], Iterator[str]], data: bytes, _version: int) -> _Described:
    return {
        group["name"]: Membership(
            len(group["members"]), frozenset(topics_of(group)) if group["state"].lower() in _SETTLED else None
        )
        for group in read(schema, data)[0]["groups"]
        if not group["error"] and group["state"].lower() != "dead"
    }


def _partition_topics(group: Any) -> Iterator[str]:
    for member in group["members"]:
        yield from (topic["name"] for topic in member["assignment"]["topics"] if topic["partitions"])


def _task_topics(group: Any) -> Iterator[str]:
    tasks = (task for member in group["members"] for task in member["assignment"]["active"])
    running = {task["subtopology"] for task in tasks if task["partitions"]}
    for subtopology in (group["topology"] or {}).get("subtopologies") or ():
        if subtopology["id"] in running:
            yield from subtopology["sources"]
            yield from (topic["name"] for topic in subtopology["repartition_sources"])


_NEWER = {
    GroupKind.CONSUMER: (apis.CONSUMER_GROUP_DESCRIBE, schemas.CONSUMER_GROUPS, _partition_topics),
    GroupKind.SHARE: (apis.SHARE_GROUP_DESCRIBE, schemas.SHARE_GROUPS, _partition_topics),
    GroupKind.STREAMS: (apis.STREAMS_GROUP_DESCRIBE, schemas.STREAMS_GROUPS, _task_topics),
}
