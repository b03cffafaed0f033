"""OffsetFetch and FindCoordinator for brokers that take one group in a request, as Kafka 2 and older Redpanda do."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from kafka.protocol.metadata import FindCoordinatorRequest, FindCoordinatorResponse

from kafka_headroom.kafka.wire.apis import FIND_COORDINATOR, MANY_GROUPS_FROM, OFFSET_FETCH, Api, fault_of
from kafka_headroom.kafka.wire.encoding import FALSE, NO_TAGS, NULL, array, string
from kafka_headroom.kafka.wire.pool import Pool, Request, UnsupportedError
from kafka_headroom.kafka.wire.rows import THROTTLE_BYTES
from kafka_headroom.model.cluster.fault import Fault

T = TypeVar("T")
_REQUIRE_STABLE_FROM = 7


def takes_many_groups(pool: Pool, api: Api) -> bool:
    return pool.all_offer(api, MANY_GROUPS_FROM[api])


def need_many_groups(api: Api, version: int) -> None:
    """For a broker that is reached for the first time, and turns out to be older than the others."""
    if version < MANY_GROUPS_FROM.get(api, 0):
        raise UnsupportedError(api)


def fetch_one_by_one(
    pool: Pool,
    routes: Mapping[int, Sequence[str]],
    decoder: Callable[[int], Callable[[bytes, int], T]],
    deadline: float,
) -> list[tuple[int, list[str], T | Fault]]:
    """Each broker's replies are joined into one of the newer form, for the function that `decoder` gives for it."""
    asked = [(node, name) for node, names in routes.items() for name in names]
    requests = [
        (node, Request(OFFSET_FETCH, partial(_fetch_request, name), partial(_as_group, name), pipelined=True))
        for node, name in asked
    ]
    answered: dict[int, dict[str, bytes]] = {node: {} for node in routes}
    outcomes: list[tuple[int, list[str], T | Fault]] = []
    for (node, name), answer in zip(asked, pool.ask(requests, deadline), strict=True):
        if isinstance(answer, Fault):
            outcomes.append((node, [name], answer))
        else:
            answered[node][name] = answer
    for node, groups in answered.items():
        joined = bytes(THROTTLE_BYTES) + array(groups.values()) + NO_TAGS
        found = pool.decode(node, OFFSET_FETCH, partial(decoder(node), joined, MANY_GROUPS_FROM[OFFSET_FETCH]))
        outcomes.append((node, list(groups), found))
    return outcomes


def find_one_by_one(pool: Pool, groups: Sequence[str], deadline: float) -> dict[str, int | Fault]:
    """Each group's coordinator."""
    node = pool.answering[0]
    requests = [
        (node, Request(FIND_COORDINATOR, partial(_find_request, name), _coordinator, pipelined=True)) for name in groups
    ]
    return dict(zip(groups, pool.ask(requests, deadline), strict=True))


def _fetch_request(group: str, version: int) -> bytes:
    if version >= MANY_GROUPS_FROM[OFFSET_FETCH]:  # a broker that was upgraded before the others
        return array([string(group) + NULL + NO_TAGS]) + FALSE + NO_TAGS
    return string(group) + NULL + (FALSE if version >= _REQUIRE_STABLE_FROM else b"") + NO_TAGS


def _as_group(name: str, data: bytes, version: int) -> bytes:
    """After its throttle time, an older reply is what follows a group's name in a newer one."""
    if version >= MANY_GROUPS_FROM[OFFSET_FETCH]:
        return data[THROTTLE_BYTES + 1 : -len(NO_TAGS)]
    return string(name) + data[THROTTLE_BYTES:]


def _find_request(group: str, version: int) -> bytes:
    return bytes(FindCoordinatorRequest(key=group, key_type=0, coordinator_keys=[group]).encode(version=version))


def _coordinator(data: bytes, version: int) -> int | Fault:
    reply = FindCoordinatorResponse.decode(data, version=version)
    (found,) = reply.coordinators if version >= MANY_GROUPS_FROM[FIND_COORDINATOR] else [reply]
    return fault_of(found.error_code) if found.error_code else int(found.node_id)
