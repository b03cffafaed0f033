"""Which groups exist, of what kind, and which broker coordinates each."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial
from typing import Any

from kafka.protocol.admin.groups import ListGroupsRequest, ListGroupsResponse
from kafka.protocol.consumer import OffsetFetchRequest
from kafka.protocol.metadata import FindCoordinatorRequest, FindCoordinatorResponse, MetadataResponse

from kafka_headroom.kafka.requests.metadata import MetadataLookup
from kafka_headroom.kafka.requests.one_by_one import (
    fetch_one_by_one,
    find_one_by_one,
    need_many_groups,
    takes_many_groups,
)
from kafka_headroom.kafka.wire import apis, columns
from kafka_headroom.kafka.wire.metadata import metadata_request
from kafka_headroom.kafka.wire.pool import Pool, Request
from kafka_headroom.kafka.wire.rows import ShapeCache
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.group import Group, GroupKind, GroupListing

OFFSETS_TOPIC = "__consumer_offsets"
_BY_TYPE = {"consumer": GroupKind.CONSUMER, "streams": GroupKind.STREAMS, "share": GroupKind.SHARE}
_BY_PROTOCOL = {"consumer": GroupKind.CLASSIC, "": GroupKind.STANDALONE}


class GroupLookup:
    def __init__(self, pool: Pool, metadata: MetadataLookup) -> None:
        self._pool, self._metadata = pool, metadata
        self._replies: dict[int, tuple[bytes, list[Group]]] = {}
        self._listed: dict[int, list[Group]] = {}
        self._groups: list[Group] = []
        self._contested = False
        self._coordinators: dict[str, int] = {}
        self.kinds: dict[str, GroupKind] = {}
        self._asked: set[str] = set()  # since the last listing; these are remembered although it omits them

    def listing(self) -> GroupListing:
        nodes = list(self._pool.brokers)
        requests = [(node, Request(apis.LIST_GROUPS, _list_all, partial(self._decode, node))) for node in nodes]
        answers = zip(nodes, self._pool.ask(requests), strict=True)
        listed = {node: answer for node, answer in answers if not isinstance(answer, Fault)}
        self._replies = {node: self._replies[node] for node in listed}
        forgettable = len(self._coordinators) > len(self._groups) + len(self._asked)
        if listed != self._listed or self._contested or forgettable:
            self._merge(listed)
        self._asked = set()
        return GroupListing(self._groups, silent_brokers=len(nodes) - len(listed))

    def route(self, groups: Collection[str], deadline: float) -> tuple[dict[int, list[str]], dict[str, Fault]]:
        """The groups by coordinator, and why the rest have none. Fault.NONE means that the cluster has no group yet."""
        self._asked.update(groups)
        answering = set(self._pool.answering)
        faults = self._find([name for name in groups if self._coordinators.get(name) not in answering], deadline)
        routes = defaultdict(list)
        for name in groups:
            if name not in faults:
                routes[self._coordinators[name]].append(name)
        return routes, faults

    def moved(self, groups: Iterable[str]) -> None:
        for name in groups:
            self._coordinators.pop(name, None)

    def _decode(self, node: int, data: bytes, version: int) -> list[Group] | Fault:
        if node not in self._replies or self._replies[node][0] != data:
            reply = ListGroupsResponse.decode(data, version=version)
            if reply.error_code:
                return apis.fault_of(reply.error_code)
            self._replies[node] = data, [_group(listed) for listed in reply.groups]
        return self._replies[node][1]

    def _merge(self, listed: dict[int, list[Group]]) -> None:
        claims: dict[str, dict[int, Group]] = defaultdict(dict)
        for node, groups in listed.items():
            for group in groups:
                claims[group.name][node] = group
        self._listed = listed
        self.kinds = {name: kind for name, kind in self.kinds.items() if name in self._asked}
        self._coordinators = {name: node for name, node in self._coordinators.items() if name in self._asked}
        self._coordinators |= {name: next(iter(claim)) for name, claim in claims.items()}
        contested = [name for name, claim in claims.items() if len(claim) > 1]
        self._contested = bool(contested)
        self.moved(contested)
        self._find(contested, self._pool.deadline())
        self._groups = [
            claim.get(self._coordinators.get(name, -1)) or next(iter(claim.values()))
            for name, claim in sorted(claims.items())
        ]
        self.kinds |= {group.name: group.kind for group in self._groups}

    def _find(self, groups: Sequence[str], deadline: float) -> dict[str, Fault]:
        """Learn the coordinators of these groups. Returns those left without."""
        if not groups or not self._pool.answering:
            return dict.fromkeys(groups, Fault.UNAVAILABLE)
        if self.lacks_offsets_topic(deadline):
            return self._ask_every_broker(groups, deadline)
        found = self._ask_coordinators(groups, deadline)
        if any(node is Fault.UNSUPPORTED for node in found.values()):
            return self._ask_every_broker(groups, deadline)
        self._coordinators |= {name: node for name, node in found.items() if not isinstance(node, Fault)}
        return {name: fault for name, fault in found.items() if isinstance(fault, Fault)}

    def _ask_coordinators(self, groups: Sequence[str], deadline: float) -> dict[str, int | Fault]:
        if not takes_many_groups(self._pool, apis.FIND_COORDINATOR):
            return find_one_by_one(self._pool, groups, deadline)
        request = Request(apis.FIND_COORDINATOR, partial(_find_coordinators, groups), _library(FindCoordinatorResponse))
        answer = self._pool.ask_any(request, deadline)
        if isinstance(answer, Fault):
            return dict.fromkeys(groups, answer)
        found = {each.key: apis.fault_of(each.error_code) or each.node_id for each in answer.coordinators}
        return {name: found.get(name, Fault.UNAVAILABLE) for name in groups}

    def lacks_offsets_topic(self, deadline: float) -> bool:
        """True if `__consumer_offsets` may not exist. FindCoordinator would create it, so it must not be sent."""
        if any(self._listed.values()) or self._metadata.lists(OFFSETS_TOPIC):
            return False
        request = Request(apis.METADATA, partial(metadata_request, [OFFSETS_TOPIC]), _library(MetadataResponse))
        answer = self._pool.ask_any(request, deadline)
        if isinstance(answer, Fault):
            return True
        return any(topic.error_code == apis.Error.UNKNOWN_TOPIC_OR_PARTITION for topic in answer.topics)

    def _ask_every_broker(self, groups: Sequence[str], deadline: float) -> dict[str, Fault]:
        """Ask every broker whether it is the coordinator. Some services have groups but no offsets topic."""
        nodes = list(self._pool.brokers)
        decode = partial(columns.commits, ShapeCache({}))
        if takes_many_groups(self._pool, apis.OFFSET_FETCH):
            request = Request(apis.OFFSET_FETCH, partial(_fetch_nothing, groups), decode)
            replies = self._pool.ask([(node, request) for node in nodes], deadline)
            answers = list(zip(nodes, replies, strict=True))
        else:
            fetched = fetch_one_by_one(self._pool, dict.fromkeys(nodes, groups), lambda _: decode, deadline)
            answers = [(node, answer) for node, _, answer in fetched]
        missing = any(isinstance(answer, Fault) for _, answer in answers) or any(self._listed.values())
        faults = dict.fromkeys(groups, Fault.UNAVAILABLE if missing else Fault.NONE)
        for node, answer in answers:
            for name, error in [] if isinstance(answer, Fault) else answer.sections:
                if error not in apis.COORDINATOR_MOVED and faults.pop(name, None) is not None:
                    self._coordinators[name] = node
        return faults


def _group(listed: Any) -> Group:
    group_type = listed.group_type.lower()
    if group_type in ("", "classic"):
        kind = _BY_PROTOCOL.get(listed.protocol_type, GroupKind.OTHER)
    else:
        kind = _BY_TYPE.get(group_type, GroupKind.OTHER)
    # Before version 4 there is no state. Such a group may have members, and describing it will tell.
    idle = kind is GroupKind.STANDALONE or listed.group_state.lower() in ("empty", "dead")
    return Group(listed.group_id, kind, has_members=not idle)


def _library(response: Any) -> Callable[[bytes, int], Any]:
    return lambda data, version: response.decode(data, version=version)


@cache
def _list_all(version: int) -> bytes:
    return bytes(ListGroupsRequest().encode(version=version))


def _find_coordinators(groups: Sequence[str], version: int) -> bytes:
    need_many_groups(apis.FIND_COORDINATOR, version)
    return bytes(FindCoordinatorRequest(key_type=0, coordinator_keys=list(groups)).encode(version=version))


def _fetch_nothing(groups: Sequence[str], version: int) -> bytes:
    need_many_groups(apis.OFFSET_FETCH, version)
    asked = [OffsetFetchRequest.OffsetFetchRequestGroup(group_id=name, topics=[]) for name in groups]
    return bytes(OffsetFetchRequest(groups=asked).encode(version=version))
