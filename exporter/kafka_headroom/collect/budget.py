"""How much one poll may ask of the brokers."""

from collections.abc import Mapping
from dataclasses import dataclass

from kafka_headroom.model.cluster.topology import Topology

STEADY_REQUESTS = 12  # to each broker
STEADY_ROUNDS = 5
EXTRA_ROUNDS = 100  # for pairs that are new, or whose alerts depend on an age that is still open
COLD_POLLS = 2


@dataclass(frozen=True)
class Budget:
    cold: bool  # nothing is known yet
    unlimited: bool  # there will be no later poll
    lookups: int  # a timestamp lookup costs a broker some 10 to 40 times what a log end does
    extra_lookups: int

    @classmethod
    def of(cls, topology: Topology, *, polls: int, one_shot: bool) -> "Budget":
        steady = 2**62 if one_shot else max(2_000, topology.row_count // 2)
        extra = steady if one_shot else max(50_000, 4 * topology.row_count)
        cold = one_shot or polls <= COLD_POLLS
        return cls(cold=cold, unlimited=one_shot, lookups=extra if cold else steady, extra_lookups=extra)


def requests_left(before: Mapping[str, int], after: Mapping[str, int], brokers: int) -> int:
    """Of a steady poll's allowance, for the broker that was asked most."""
    return STEADY_REQUESTS - sum(-((before.get(api, 0) - count) // max(brokers, 1)) for api, count in after.items())
