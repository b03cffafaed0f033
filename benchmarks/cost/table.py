"""The figures of a race, and the targets that they meet or miss."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from benchmarks.cost.ages import Misses
from benchmarks.cost.contenders import KAFKA_EXPORTER, KMINION, OURS
from benchmarks.cost.race import DELAY, Costs


@dataclass(frozen=True)
class Row:
    title: str
    value: Callable[[Costs], float]
    digits: int
    times_ours: Mapping[str, float] = field(default_factory=dict)  # the least that each peer's figure should be


def _margins(kminion: float, kafka_exporter: float) -> dict[str, float]:
    return {KMINION: kminion, KAFKA_EXPORTER: kafka_exporter}


DELAYED = Row(
    f"Wall time with {1000 * DELAY:.0f} ms of delay, s", lambda it: fmean(it.delayed_wall), 2, _margins(1, 10)
)
ROWS = (
    Row("Requests", lambda it: fmean(each.total() for each in it.requests), 1, _margins(10, 1000)),
    Row("Sent to the broker, kB", lambda it: fmean(it.bytes_sent) / 1000, 0),
    Row("Received from it, kB", lambda it: fmean(it.bytes_received) / 1000, 0),
    Row("Own CPU, ms", lambda it: 1000 * fmean(it.own_cpu), 0, _margins(5, 30)),
    Row("Broker CPU, ms", lambda it: 1000 * fmean(it.broker_cpu), 0, _margins(1, 10)),
    Row("Wall time, s", lambda it: fmean(it.wall), 2, _margins(1, 10)),
    DELAYED,
    Row("Peak memory, MiB", lambda it: it.peak_bytes / 2**20, 0, _margins(1 / 1.5, 1)),
    Row("Series", lambda it: it.series, 0),
)


def table(costs: Mapping[str, Costs]) -> Iterator[str]:
    yield "| For each refresh | " + " | ".join(costs) + " |"
    yield "|---" * (1 + len(costs)) + "|"
    for row in ROWS:
        yield f"| {row.title} | " + " | ".join(_cell(row, name, costs) for name in costs) + " |"


def _cell(row: Row, name: str, costs: Mapping[str, Costs]) -> str:
    value, bound = row.value(costs[name]), "more than " if row is DELAYED and costs[name].cut_short else ""
    ratio = f" ({value / row.value(costs[OURS]):,.2f}x)" if name in row.times_ours else ""
    return f"{bound}{value:,.{row.digits}f}{ratio}"


def details(costs: Mapping[str, Costs]) -> Iterator[str]:
    for name, it in costs.items():
        by_api = sum(it.requests, Counter[str]()).most_common()
        yield f"{name}: " + ", ".join(f"{count / len(it.requests):,.1f} {api}" for api, count in by_api)
        for title, seconds in (("own", it.own_cpu), ("broker", it.broker_cpu)):
            yield f"  {title} CPU, ms: " + " ".join(f"{1000 * each:.0f}" for each in seconds)


def targets(costs: Mapping[str, Costs], misses: Sequence[Misses]) -> dict[str, bool]:
    met = {
        f"{row.title}: {name} at least {times:,g} times ours": row.value(costs[name]) >= times * row.value(costs[OURS])
        for row in ROWS
        for name, times in row.times_ours.items()
        if name in costs
    }
    first, *later = misses
    return met | {
        f"the riskiest ages are right on the first poll ({first.of_riskiest} are not)": not first.of_riskiest,
        f"every age is right from the second poll on (misses: {[each.of_all for each in later]})": not any(
            each.of_all for each in later
        ),
    }
