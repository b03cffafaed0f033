"""Services that read all the time: uneven partitions, rebalances, autoscaling, and readers that keep losing."""

from collections.abc import Callable

from kafka_headroom.text.units import HOUR, MINUTE
from lab.backtest.families import by_size
from lab.backtest.run import FIELD_SITE, Run, harmless, losing


def some_partition(run: Run) -> int:
    """Gives the topic several partitions, and picks one."""
    run.partitions = run.rng.choice([2, 3, 4])
    return run.rng.randrange(run.partitions)


def _weights(run: Run, weight: float) -> list[float]:
    return [*[1] * some_partition(run), weight]


def hot_partition_kept_up(run: Run) -> None:
    weight = run.rng.uniform(3, 10)
    run.producer["partition_weights"] = _weights(run, weight)
    run.group["speed"] = run.speed(1.6 * weight, 3 * weight)


def hot_key_passes(run: Run) -> None:
    run.steady()
    run.group["speed"] = run.speed(2, 3)
    begins = run.share(0.3, 1)
    run.event(begins, "change_producer", partition_weights=_weights(run, run.rng.uniform(4, 8)))
    run.event(begins + run.share(0.05, 0.15), "change_producer", partition_weights=[])


def hot_key_stays(run: Run) -> None:
    run.steady()
    run.group["speed"] = run.speed(1.5, 2)
    run.event(run.share(0.2, 0.5), "change_producer", partition_weights=_weights(run, run.rng.uniform(4, 10)))


def partition_goes_quiet(run: Run) -> None:
    """Its log drains, while the others carry on."""
    run.group["commits"] = run.rng.choice(["position", "last_record"])
    run.event(run.share(0.2, 1), "change_producer", partition_weights=_weights(run, 0))


def poisoned(run: Run) -> None:
    run.change(run.share(0.2, 0.7), stuck_partitions=[some_partition(run)])


def poisoned_for(low: float, high: float) -> Callable[[Run], None]:
    def draw(run: Run) -> None:
        poisoned(run)
        run.group["speed"] = run.speed(4, 10)
        run.change(run.changes[0][0] + run.share(low, high), stuck_partitions=[])

    return draw


def _rebalances(run: Run, begins: float, ends: float, working: tuple[float, float]) -> None:
    """Its members stay, but work for only that share of each round."""
    while begins < ends:
        lasts = max(2 * MINUTE, run.window / 40) * run.rng.uniform(0.6, 1.6)
        run.pause(begins, lasts * (1 - run.rng.uniform(*working)), "hung")
        begins += lasts


def rebalance_storm(run: Run) -> None:
    run.group |= {"speed": run.speed(4, 8), "commit_every": 5}
    begins = run.share(0.2, 1)
    _rebalances(run, begins, begins + run.share(0.5, 1.5), working=(0.3, 0.6))


def endless_rebalances(run: Run) -> None:
    run.steady()
    run.group["speed"] = run.speed(1.2, 2)
    _rebalances(run, run.share(0.2, 0.5), FIELD_SITE.watched * run.window, working=(0.05, 0.3))


def deploys(run: Run) -> None:
    run.group |= {"speed": run.speed(3, 10), "kind": run.rng.choice(["classic", "consumer", "streams"])}
    for number in range(8):
        state = run.rng.choice(["stopped", "crashed"])
        run.pause(number * run.window / 2 + run.share(0.05, 0.3), run.rng.uniform(20, 5 * MINUTE), state)


def autoscaling(run: Run) -> None:
    """It scales down until the lag has built up, and up until it is gone."""
    run.steady()
    at = run.share(0.1, 0.4)
    while at < FIELD_SITE.watched * run.window:
        run.change(at, speed=run.speed(0.4, 0.8), members=2)
        at += run.share(0.15, 0.45)
        run.change(at, speed=run.speed(2.5, 4), members=8)
        at += run.share(0.2, 0.3)


def autoscaler_at_its_limit(run: Run) -> None:
    run.steady()
    run.group["speed"] = "1.3x"
    at = run.share(0.1, 0.3)
    for traffic, speed in ((1.6, "2x"), (2.5, "2.6x"), (run.rng.uniform(6, 10), "2.6x")):
        run.traffic(at, traffic)
        run.change(at + run.share(0.03, 0.08), speed=speed)
        at += run.share(0.15, 0.25)


def _scales_to_zero(run: Run, until: float) -> float:
    run.group["speed"] = run.speed(10, 20)
    at = run.share(0.05, 0.2)
    while at < until:
        at = run.pause(at, run.share(0.05, 0.3)) + run.share(0.05, 0.1)
    return at


def scales_to_zero(run: Run) -> None:
    _scales_to_zero(run, FIELD_SITE.watched * run.window)


def never_wakes(run: Run) -> None:
    run.change(_scales_to_zero(run, run.share(1, 2)), state="stopped")


def behind_at_the_daily_peak(run: Run) -> None:
    run.steady()
    run.producer["daily_swing"] = 0.6
    run.group["speed"] = run.speed(1.25, 1.45)


def keeps_losing(reset: str) -> Callable[[Run], None]:
    def draw(run: Run) -> None:
        run.steady()
        run.group["reset"] = reset
        run.change(run.share(0.05, 0.3), speed=run.speed(0.1, 0.55))

    return draw


def slow_and_uneven(run: Run) -> None:
    """A failing database behind it: the speed wanders, and now and then it is faster than the writer."""
    at = run.share(0.05, 0.2)
    while at < FIELD_SITE.watched * run.window:
        run.change(at, speed=run.speed(1.1, 1.5) if run.rng.random() < 0.15 else run.speed(0, 0.35))
        at += run.share(0.03, 0.15)


FAMILIES = (
    harmless("hot partition, kept up with", hot_partition_kept_up),
    harmless("hot key that passes", hot_key_passes),
    harmless("partition goes quiet", partition_goes_quiet),
    harmless("poisoned partition, soon freed", poisoned_for(0.05, 0.35)),
    harmless("rebalance storm", rebalance_storm),
    harmless("deploys", deploys),
    harmless("autoscaling", autoscaling),
    harmless("scales to zero", scales_to_zero),
    harmless("behind at the daily peak", behind_at_the_daily_peak, shortest=6 * HOUR),
    losing("hot key that stays", hot_key_stays),
    losing("size: hot key that stays", by_size(hot_key_stays), shortest=6 * HOUR),
    losing("poisoned partition", poisoned),
    losing("poisoned partition, freed late", poisoned_for(1.4, 2.2)),
    losing("endless rebalances", endless_rebalances),
    losing("autoscaler at its limit", autoscaler_at_its_limit),
    losing("scales to zero and never wakes", never_wakes),
    losing("keeps losing, earliest", keeps_losing("earliest")),
    losing("keeps losing, latest", keeps_losing("latest")),
    losing("size: keeps losing, earliest", by_size(keeps_losing("earliest"))),
    losing("size: keeps losing, latest", by_size(keeps_losing("latest"))),
    losing("slow and uneven", slow_and_uneven),
)
