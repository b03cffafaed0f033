"""How much one poll may ask of the brokers. What a right answer needs is asked for; these limits are for the rest."""

from collections.abc import Mapping
from dataclasses import dataclass

from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.watch_options import WatchOptions

STEADY_REQUESTS = 12  # to each broker; within it, lookups that could wait are sent too
SPARE_ROUNDS = 5
COLD_POLLS = 2
REMOTE_LOOKUPS = 100  # in a round; they go a few at a time, and each may read from remote storage
REMOTE_SECONDS = 10  # after this long a poll leaves the remaining ones, the least risky, to the next


@dataclass(frozen=True)
class Budget:
    cold: bool  # nothing is known yet
    unlimited: bool  # there will be no later poll
    every_age: bool  # of each partition, and not only of a pair's oldest
    lookups: int  # a timestamp lookup costs a broker some 10 to 40 times what a log end does
    needed_lookups: int  # past this even a needed one waits, and its age is unknown
    fetches: int  # each costs a whole batch

    @classmethod
    def of(cls, topology: Topology, *, polls: int, options: WatchOptions) -> "Budget":
        one_shot = options.one_shot
        steady = 2**62 if one_shot else max(2_000, topology.row_count // 2)
        needed = steady if one_shot else max(50_000, 4 * topology.row_count)
        cold = one_shot or polls <= COLD_POLLS
        return cls(
            cold, one_shot, options.each_partition, needed if cold else steady, needed, fetches=2_000 if cold else 100
        )


def requests_left(before: Mapping[str, int], after: Mapping[str, int], brokers: int) -> int:
    """Of a steady poll's allowance, for the broker that was asked most."""
    return STEADY_REQUESTS - sum(-((before.get(api, 0) - count) // max(brokers, 1)) for api, count in after.items())
