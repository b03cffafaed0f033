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
from kafka_headroom.model.cluster.group import Assignment, GroupKind, Member, Membership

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
    api, schema, assignments = _NEWER[kind]
    body = array(map(string, groups)) + FALSE + NO_TAGS
    return Request(api, lambda _: body, partial(_decode_newer, schema, assignments, kind is GroupKind.STREAMS))


def _decode_classic(data: bytes, version: int) -> _Described:
    # This request also reports a live group of a newer kind as Dead, so a Dead group is left out.
    return {
        group.group_id: Membership.of(len(group.members), _classic(group), streams=group.protocol_data == "stream")
        for group in DescribeGroupsResponse.decode(data, version=version).groups
        if not group.error_code and group.group_state.lower() != "dead"
    }


def _classic(group: Any) -> list[Assignment] | None:
    if group.group_state.lower() not in _SETTLED:
        return None
    if group.protocol_type != "consumer":  # Connect and others put their own formats into assignments
        return []
    try:
        # Every version begins like version 0, whatever an assignor appends.
        return [
            Assignment(_member(each.member_id, each.client_id, each.client_host), part.topic, part.partitions)
            for each in group.members
            if each.member_assignment
            for part in ConsumerProtocolAssignment.decode(bytes(each.member_assignment), version=0).assigned_partitions
        ]
    except Exception:  # any client can write these bytes, and they can make the decoder raise anything
        return None


def _decode_newer(
    schema: Schema, assignments: Callable[[Any], Iterable[Assignment]], streams: bool, data: bytes, _version: int
) -> _Described:
    return {
        group["name"]: Membership.of(
            len(group["members"]),
            list(assignments(group)) if group["state"].lower() in _SETTLED else None,
            streams=streams,
        )
        for group in read(schema, data)[0]["groups"]
        if not group["error"] and group["state"].lower() != "dead"
    }


def _member(member_id: str, client_id: str, address: str) -> Member:
    """Kafka prints an address as Java does, after a slash."""
    return Member(member_id, client_id, address.rpartition("/")[2])


def _partitions(group: Any) -> Iterable[Assignment]:
    for each in group["members"]:
        member = _member(each["id"], each["client_id"], each["client_host"])
        yield from (Assignment(member, topic["name"], topic["partitions"]) for topic in each["assignment"]["topics"])


def _tasks(group: Any) -> Iterable[Assignment]:
    sources = {
        subtopology["id"]: [*subtopology["sources"], *(topic["name"] for topic in subtopology["repartition_sources"])]
        for subtopology in (group["topology"] or {}).get("subtopologies") or ()
    }
    for each in group["members"]:
        member = _member(each["id"], each["client_id"], each["client_host"])
        for task in each["assignment"]["active"]:
            yield from (Assignment(member, topic, task["partitions"]) for topic in sources.get(task["subtopology"], ()))


_NEWER = {
    GroupKind.CONSUMER: (apis.CONSUMER_GROUP_DESCRIBE, schemas.CONSUMER_GROUPS, _partitions),
    GroupKind.SHARE: (apis.SHARE_GROUP_DESCRIBE, schemas.SHARE_GROUPS, _partitions),
    GroupKind.STREAMS: (apis.STREAMS_GROUP_DESCRIBE, schemas.STREAMS_GROUPS, _tasks),
}
