"""The requests that we send, the versions of each that we speak, and what their error codes mean to us."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from kafka_headroom.arrays import Codes, Ints
from kafka_headroom.model.cluster.fault import Fault

Versions = Mapping[int, tuple[int, int]]  # a broker's oldest and newest, by API key


@dataclass(frozen=True)
class Api:
    name: str
    key: int
    oldest: int
    newest: int
    flexible_from: int  # compact lengths and tagged fields

    def version_for(self, offered: Versions) -> int | None:
        oldest, newest = offered.get(self.key, (0, -1))
        version = min(newest, self.newest)
        return version if version >= max(oldest, self.oldest) else None


API_VERSIONS = Api("ApiVersions", 18, 0, 0, 3)
SASL_HANDSHAKE = Api("SaslHandshake", 17, 1, 1, 2)
SASL_AUTHENTICATE = Api("SaslAuthenticate", 36, 0, 1, 2)

# In every version below, the reply begins with its throttle time.
FETCH = Api("Fetch", 1, 4, 12, 12)
LIST_OFFSETS = Api("ListOffsets", 2, 2, 10, 6)
METADATA = Api("Metadata", 3, 4, 12, 9)
OFFSET_FETCH = Api("OffsetFetch", 9, 6, 8, 6)
FIND_COORDINATOR = Api("FindCoordinator", 10, 1, 4, 3)
DESCRIBE_GROUPS = Api("DescribeGroups", 15, 1, 5, 5)
LIST_GROUPS = Api("ListGroups", 16, 1, 5, 3)
OFFSET_FOR_LEADER_EPOCH = Api("OffsetForLeaderEpoch", 23, 2, 4, 4)
DESCRIBE_CONFIGS = Api("DescribeConfigs", 32, 1, 4, 4)
DESCRIBE_LOG_DIRS = Api("DescribeLogDirs", 35, 0, 4, 2)
CONSUMER_GROUP_DESCRIBE = Api("ConsumerGroupDescribe", 69, 0, 0, 0)
SHARE_GROUP_DESCRIBE = Api("ShareGroupDescribe", 77, 1, 1, 0)
STREAMS_GROUP_DESCRIBE = Api("StreamsGroupDescribe", 89, 0, 0, 0)
DESCRIBE_SHARE_GROUP_OFFSETS = Api("DescribeShareGroupOffsets", 90, 0, 1, 0)

MANY_GROUPS_FROM = {OFFSET_FETCH: 8, FIND_COORDINATOR: 4}  # before these versions a request names one group


class Error(IntEnum):
    UNKNOWN_SERVER_ERROR = -1
    UNKNOWN_TOPIC_OR_PARTITION = 3
    NOT_LEADER_OR_FOLLOWER = 6
    REQUEST_TIMED_OUT = 7
    COORDINATOR_NOT_AVAILABLE = 15
    NOT_COORDINATOR = 16
    TOPIC_AUTHORIZATION_FAILED = 29
    GROUP_AUTHORIZATION_FAILED = 30
    CLUSTER_AUTHORIZATION_FAILED = 31
    UNSUPPORTED_VERSION = 35
    UNSUPPORTED_FOR_MESSAGE_FORMAT = 43
    POLICY_VIOLATION = 44
    GROUP_ID_NOT_FOUND = 69


COORDINATOR_MOVED = frozenset({Error.COORDINATOR_NOT_AVAILABLE, Error.NOT_COORDINATOR})
_FAULTS: dict[int, Fault] = {
    0: Fault.NONE,
    Error.TOPIC_AUTHORIZATION_FAILED: Fault.DENIED,
    Error.GROUP_AUTHORIZATION_FAILED: Fault.DENIED,
    Error.CLUSTER_AUTHORIZATION_FAILED: Fault.DENIED,
    Error.POLICY_VIOLATION: Fault.DENIED,
    Error.UNSUPPORTED_VERSION: Fault.UNSUPPORTED,
    Error.UNSUPPORTED_FOR_MESSAGE_FORMAT: Fault.UNSUPPORTED,
}


def fault_of(error: int) -> Fault:
    return _FAULTS.get(error, Fault.UNAVAILABLE)


def faults_of(errors: Ints) -> Codes:
    faults = np.zeros(len(errors), dtype=np.int8)
    for error in set(errors[errors != 0].tolist()):
        faults[errors == error] = fault_of(error)
    return faults
