"""How many members a group has and which partitions they hold. Each kind of group has its own request."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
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
_Assignments = Iterable[tuple[str, Sequence[int]]]  # a topic, and some of its partitions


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
    api, schema, assignments = _NEWER[kind]
    body = array(map(string, groups)) + FALSE + NO_TAGS
    return Request(api, lambda _: body, partial(_decode_newer, schema, assignments, kind is GroupKind.STREAMS))


def _decode_classic(data: bytes, version: int) -> _Described:
    # This request also reports a live group of a newer kind as Dead, so a Dead group is left out.
    return {
        group.group_id: Membership(len(group.members), _classic_held(group), group.protocol_data == "stream")
        for group in DescribeGroupsResponse.decode(data, version=version).groups
        if not group.error_code and group.group_state.lower() != "dead"
    }


def _classic_held(group: Any) -> dict[str, set[int]] | None:
    if group.group_state.lower() not in _SETTLED:
        return None
    if group.protocol_type != "consumer":  # Connect and others put their own formats into assignments
        return {}
    encoded = [bytes(member.member_assignment) for member in group.members if member.member_assignment]
    try:
        # Every version begins like version 0, whatever an assignor appends.
        assignments = [ConsumerProtocolAssignment.decode(each, version=0) for each in encoded]
        return _held((part.topic, part.partitions) for each in assignments for part in each.assigned_partitions)
    except Exception:  # any client can write these bytes, and they can make the decoder raise anything
        return None


def _decode_newer(
    schema: Schema, assignments: Callable[[Any], _Assignments], streams: bool, data: bytes, _version: int
) -> _Described:
    return {
        group["name"]: Membership(
            len(group["members"]), _held(assignments(group)) if group["state"].lower() in _SETTLED else None, streams
        )
        for group in read(schema, data)[0]["groups"]
        if not group["error"] and group["state"].lower() != "dead"
    }


def _held(assignments: _Assignments) -> dict[str, set[int]]:
    held: dict[str, set[int]] = defaultdict(set)
    for topic, partitions in assignments:
        if partitions:
            held[topic].update(partitions)
    return dict(held)


def _partitions(group: Any) -> _Assignments:
    for member in group["members"]:
        yield from ((topic["name"], topic["partitions"]) for topic in member["assignment"]["topics"])


def _tasks(group: Any) -> _Assignments:
    sources = {
        subtopology["id"]: [*subtopology["sources"], *(topic["name"] for topic in subtopology["repartition_sources"])]
        for subtopology in (group["topology"] or {}).get("subtopologies") or ()
    }
    for member in group["members"]:
        for task in member["assignment"]["active"]:
            yield from ((topic, task["partitions"]) for topic in sources.get(task["subtopology"], ()))


_NEWER = {
    GroupKind.CONSUMER: (apis.CONSUMER_GROUP_DESCRIBE, schemas.CONSUMER_GROUPS, _partitions),
    GroupKind.SHARE: (apis.SHARE_GROUP_DESCRIBE, schemas.SHARE_GROUPS, _partitions),
    GroupKind.STREAMS: (apis.STREAMS_GROUP_DESCRIBE, schemas.STREAMS_GROUPS, _tasks),
}
