"""The two rules that an exporter of offsets allows, on the simulator's own offsets."""

from collections.abc import Iterable
from dataclasses import dataclass

from kafka_headroom.simulator.simulator import Simulator
from lab.backtest.alerts import PAGE, WARNING
from lab.backtest.prometheus import Series

FIXED_LAG, OFFSET_RATIO = "Lag over 10,000 and 100,000", "Offset ratio over 0.5 and 0.75"
LIMITS = {
    (FIXED_LAG, WARNING): 10_000,
    (FIXED_LAG, PAGE): 100_000,
    (OFFSET_RATIO, WARNING): 0.5,
    (OFFSET_RATIO, PAGE): 0.75,
}


@dataclass(frozen=True)
class Lag:
    group: str
    offsets: int  # over all partitions
    ratio: float  # the worst partition's (end - commit) / (end - start)


def lags(simulator: Simulator) -> list[Lag]:
    found = []
    for name, group in simulator.simulated_groups.items():
        offsets, ratio = 0, 0.0
        for partition, reader in group.readers.items():
            partition.sync(simulator.now_ms)
            if (commit := reader.committed(simulator.now_ms)) is not None:
                log = partition.log
                offsets += max(0, log.end - commit)
                ratio = max(ratio, (log.end - commit) / max(1, log.end - log.start))
        found.append(Lag(name, offsets, ratio))
    return found


def over_limit(rule: str, severity: str, found: Iterable[Lag]) -> set[Series]:
    limit = LIMITS[rule, severity]
    return {Series(lag.group) for lag in found if (lag.offsets if rule == FIXED_LAG else lag.ratio) > limit}
