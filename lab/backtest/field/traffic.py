"""Producers: floods, records that grow, imports of old records, and topics that are nearly idle."""

from collections.abc import Callable

from kafka_headroom.text.units import MINUTE
from lab.backtest.families import by_size
from lab.backtest.run import FIELD_SITE, RECORD_BYTES, Run, harmless, losing


def flood_drained(run: Run) -> None:
    run.steady()
    run.group["speed"] = run.speed(3, 6)
    at = run.share(0.3, 1.5)
    run.traffic(at, run.rng.uniform(10, 30))
    run.traffic(at + run.share(0.005, 0.02), 1)


def flood_kept_up(run: Run) -> None:
    run.group["commit_every"] = 5
    at = run.share(0.3, 1.5)
    run.traffic(at, run.rng.uniform(3, 10))
    run.traffic(at + run.share(0.2, 0.5), 1)


def flood(run: Run) -> None:
    """Up to 30 times the traffic, but no more than fills a limit of one window in a quarter of an hour."""
    run.steady()
    run.group["speed"] = run.speed(1.2, 1.5)
    multiple = min(run.rng.uniform(10, 30), run.window / (15 * MINUTE))
    at = run.share(0.3, 1)
    run.traffic(at, multiple)
    run.traffic(at + run.share(3, 6) / multiple, 1)


def bursts_too_large(run: Run) -> None:
    run.steady()
    every = run.share(0.1, 0.3)
    run.producer |= {"bursts": {"every": every, "lasts": every / 10}, "noise": 0.3}
    run.change(run.share(0.1, 0.3), speed=run.speed(0.2, 0.5))


def records_grow(behind: float) -> Callable[[Run], None]:
    """Fourfold at once, under a reader that stays that share of the window behind."""

    def draw(run: Run) -> None:
        run.steady()
        run.group["delay"] = run.share(0.9 * behind, 1.1 * behind)
        run.event(run.share(0.3, 1), "change_producer", record_bytes=4 * RECORD_BYTES)

    return draw


def records_grow_slowly(run: Run) -> None:
    run.steady()
    run.group["delay"] = run.share(0.3, 0.45)
    at, step = run.share(0.1, 0.4), run.rng.uniform(1.05, 1.08)
    for number in range(1, 31):
        run.event(at + number * run.window / 10, "change_producer", record_bytes=int(RECORD_BYTES * step**number))


def old_records_imported(run: Run) -> None:
    """They keep their own timestamps, and are read in a few hundredths of the window."""
    run.group["speed"] = run.speed(6, 10)
    count = int(run.producer["rate"] * run.share(0.05, 0.2))
    run.event(run.share(0.3, 1.5), "fill", count=count, oldest=run.share(0.6, 0.9), newest=run.share(0.3, 0.5))


def event_time(run: Run) -> None:
    """Records arrive with timestamps that are already old."""
    run.producer["timestamp_skew"] = -run.share(0.1, 0.4)


def event_time_stopped(run: Run) -> None:
    event_time(run)
    run.change(run.share(0.2, 0.7), state="stopped")


def rare_records(run: Run) -> None:
    run.steady()
    run.producer["rate"] = 1 / run.share(0.2, 1.5)
    run.group["commits"] = run.rng.choice(["position", "last_record"])


def rare_records_stopped(run: Run) -> None:
    run.steady()
    run.producer["rate"] = 1 / run.share(0.2, 0.6)
    run.change(run.share(0.7, 1), state=run.rng.choice(["stopped", "hung"]))


def rare_transactions(run: Run) -> None:
    """The commit stays behind each transaction's marker, also when the log drains."""
    run.producer["rate"] = 0
    run.group |= {"commits": "last_record", "read_committed": True}
    records = [*[{"key": "k", "value": "v", "transactional": True}] * 5, {"marker": "commit"}]
    at = -run.share(0, 0.5)
    while at < FIELD_SITE.watched * run.window:
        run.event(at, "write", records=records)
        at += run.share(0.3, 1.6)


def retired(run: Run) -> None:
    """The producer stops, and then the consumer, with all read."""
    at = run.share(0.3, 1)
    run.traffic(at, 0)
    run.change(at + run.share(0.05, 0.3), state="stopped")


FAMILIES = (
    harmless("flood, drained", flood_drained),
    harmless("size: flood, kept up with", by_size(flood_kept_up)),
    harmless("size: records grow, reader near", by_size(records_grow(0.08))),
    harmless("old records imported", old_records_imported),
    harmless("event time", event_time),
    harmless("rare records", rare_records),
    harmless("rare transactions", rare_transactions),
    harmless("retired", retired),
    losing("flood", flood),
    losing("size: flood", by_size(flood)),
    losing("bursts too large", bursts_too_large),
    losing("size: records grow, reader behind", by_size(records_grow(1 / 3))),
    losing("size: records grow slowly", by_size(records_grow_slowly)),
    losing("event time, stopped", event_time_stopped),
    losing("rare records, stopped", rare_records_stopped),
)
