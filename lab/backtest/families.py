"""The design families: the plain cases for which the rules were written. The golden files replay them."""

from collections.abc import Callable

from kafka_headroom.text.units import DAY, HOUR, MINUTE
from lab.backtest.run import RECORD_BYTES, Family, Run

SEGMENTS = 4  # in a window, where a run needs to know when they go


def healthy(run: Run) -> None:
    pass


def commits_every_5_minutes(run: Run) -> None:
    run.group["commit_every"] = 5 * MINUTE


def batch(run: Run) -> None:
    """Nightly, or four times in a window of an hour."""
    every = min(DAY, run.window / 4)
    lasts = every * run.rng.uniform(0.05, 0.2)
    run.group |= {"schedule": {"every": every, "lasts": lasts, "first": run.rng.uniform(0, every / 2)}, "speed": "40x"}


def weekday_batch(run: Run) -> None:
    batch(run)
    run.group["schedule"]["weekdays"] = run.window > HOUR


def catching_up(run: Run) -> None:
    """From the very start of a full log, where the first records are already overdue."""
    run.steady()
    segment = run.window / SEGMENTS
    run.config |= {"segment.ms": int(segment * 1000), "segment.bytes": 2**31 - 1}
    run.producer["rate"] = min(run.producer["rate"], 2**30 / RECORD_BYTES / segment)
    run.joins_at = segment + 6 * MINUTE + run.rng.uniform(0, segment / 10)  # after the check that removed a segment
    run.group |= {"reset": "earliest", "speed": f"{run.rng.uniform(4, 20):.3f}x"}
    run.group["commit_every"] = run.rng.choice([5, 60, 5 * MINUTE])


def fixed_delay(run: Run) -> None:
    run.group["delay"] = run.share(0.1, 0.8)


def equal_timestamps(run: Run) -> None:
    run.producer["timestamp_grain"] = run.share(0.02, 0.2)


def bursts(run: Run) -> None:
    run.steady()
    every = run.share(0.1, 0.4)
    run.producer["bursts"] = {"every": every, "lasts": every / 20}
    run.group["speed"] = f"{run.rng.uniform(1.3, 4):.3f}x"


def short_outage(run: Run) -> None:
    stops = run.share(0.3, 0.8)
    run.group["speed"] = f"{run.rng.uniform(4, 10):.3f}x"
    run.changes = [(stops, {"state": "stopped"}), (stops + run.share(0.05, 0.4), {"state": "running"})]


def stopped(run: Run) -> None:
    run.changes = [(run.share(0.2, 0.7), {"state": run.rng.choice(["stopped", "crashed", "hung"])})]


def slow(run: Run) -> None:
    """The nearer its speed is to the writer's, the further behind it starts, so that it loses within the run."""
    run.steady()
    speed = run.rng.uniform(0.05, 0.9)
    run.group["delay"] = max(0.0, 1 - 1.2 * (1 - speed)) * run.window
    run.config["segment.ms"] = int(min(0.1, 0.5 * (1 - speed)) * run.window * 1000)
    run.changes = [(run.share(0.2, 0.5), {"speed": f"{speed:.3f}x", "delay": 0})]


def crash_loop(run: Run) -> None:
    """It dies before its first commit, or just after it."""
    every = run.rng.uniform(2, 8) * MINUTE * (1 if run.window <= HOUR else 10)
    lasts = every * run.rng.uniform(0.1, 0.3)
    schedule = {"every": every, "lasts": lasts, "crashes": True}
    commit_every = lasts * run.rng.choice([0.6, 2])
    run.steady()
    run.changes = [(run.share(0.2, 0.5), {"schedule": schedule, "speed": "1.2x", "commit_every": commit_every})]


def dies_catching_up(run: Run) -> None:
    catching_up(run)
    speed = run.rng.uniform(3, 6)
    gained = run.share(0.4, 0.9)  # of the one and a quarter windows that it began behind
    run.group["speed"] = f"{speed:.3f}x"
    run.changes = [((run.joins_at or 0) + gained / (speed - 1), {"state": run.rng.choice(["crashed", "hung"])})]


def by_size(family: Callable[[Run], None], *, growth: int = 1) -> Callable[[Run], None]:
    """`retention.bytes` holds one window of traffic, after records have grown to `growth` times their size."""

    def draw(run: Run) -> None:
        most = 2**30 * 40 / RECORD_BYTES / run.window  # Kafka's segments hold 2 GiB at most
        run.producer["rate"] = min(most, max(run.producer["rate"], 40 * 2**20 / RECORD_BYTES / run.window))
        family(run)
        limit = run.producer["rate"] * RECORD_BYTES * run.window
        if growth > 1:
            run.producer["record_bytes"] = RECORD_BYTES // growth
            run.records_grow_at = run.share(0.2, 0.9)
        run.config = {"retention.ms": -1, "retention.bytes": int(limit), "segment.bytes": int(limit / 30)}

    return draw


def by_tombstones(family: Callable[[Run], None]) -> Callable[[Run], None]:
    def draw(run: Run) -> None:
        family(run)
        run.producer |= {"rate": 4000 / run.window, "tombstone_every": 40}
        run.config = {
            "cleanup.policy": "compact",
            "delete.retention.ms": int(run.window * 1000),
            "segment.ms": int(run.window * 50),
            "min.cleanable.dirty.ratio": 0.02,
        }

    return draw


FAMILIES = (
    Family("healthy", healthy, loses=False),
    Family("commits every 5 minutes", commits_every_5_minutes, loses=False),
    Family("nightly batch", batch, loses=False),
    Family("weekday batch", weekday_batch, loses=False),
    Family("catching up from the start", catching_up, loses=False),
    Family("fixed delay", fixed_delay, loses=False),
    Family("equal timestamps", equal_timestamps, loses=False),
    Family("bursts", bursts, loses=False),
    Family("short outage", short_outage, loses=False),
    Family("size: healthy", by_size(healthy), loses=False),
    Family("size: nightly batch", by_size(batch), loses=False),
    Family("size: bursts", by_size(bursts), loses=False),
    Family("tombstones: healthy", by_tombstones(healthy), loses=False, tombstones=True),
    Family("tombstones: rebuilding", by_tombstones(catching_up), loses=False, tombstones=True),
    Family("stopped", stopped, loses=True),
    Family("slow", slow, loses=True),
    Family("crash loop", crash_loop, loses=True),
    Family("dies while catching up", dies_catching_up, loses=True),
    Family("size: stopped", by_size(stopped), loses=True),
    Family("size: slow", by_size(slow), loses=True),
    Family("size: stopped, records grow", by_size(stopped, growth=4), loses=True),
    Family("tombstones: stopped", by_tombstones(stopped), loses=True, tombstones=True),
    Family("tombstones: slow", by_tombstones(slow), loses=True, tombstones=True),
)
