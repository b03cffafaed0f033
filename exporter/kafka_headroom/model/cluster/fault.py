"""Why a cluster gave no answer for one partition, group or topic."""

from enum import IntEnum


class Fault(IntEnum):
    NONE = 0
    UNAVAILABLE = 1  # no leader or coordinator, a missed deadline, gone meanwhile: worth asking again
    DENIED = 2  # a right is missing
    UNSUPPORTED = 3  # the broker does not offer that request
