"""People who step in, in time or too late, and accidents that lose records without any deadline."""

from kafka_headroom.text.units import MINUTE
from lab.backtest.run import Run, harmless, losing


def _stops(run: Run) -> float:
    at = run.share(0.2, 0.6)
    run.group["speed"] = run.speed(4, 10)
    run.change(at, state="stopped")
    return at


def restarted_in_time(run: Run) -> None:
    at = _stops(run) + run.share(0.82, 0.92)
    run.change(at, state="running")
    run.rescued(at)


def retention_raised_in_time(run: Run) -> None:
    at = _stops(run) + run.share(0.8, 0.92)
    run.retain(at, 7)
    run.change(at + run.share(0.3, 1), state="running")
    run.rescued(at)


def capacity_added_in_time(run: Run) -> None:
    run.steady()
    slows, speed = run.share(0.1, 0.4), run.rng.uniform(0.1, 0.4)
    at = slows + run.share(0.86, 0.93) / (1 - speed)
    run.change(slows, speed=f"{speed:.3f}x")
    run.change(at, speed=run.speed(2, 5), members=6)
    run.rescued(at)


def restarted_too_late(run: Run) -> None:
    run.change(_stops(run) + run.share(1.4, 2.2), state="running")


def retention_raised_too_late(run: Run) -> None:
    at = _stops(run) + run.share(1.4, 1.8)
    run.retain(at, 7)
    run.change(at + run.share(0.1, 0.5), state="running")


def restarts_do_not_help(run: Run) -> None:
    """After each one it works for a moment, and hangs again."""
    run.steady()
    run.group["speed"] = run.speed(1.5, 3)
    at = run.share(0.1, 0.4)
    for _ in range(6):
        at = run.pause(at, run.share(0.5, 0.8), "hung") + run.share(0.01, 0.04)


def retention_cut_safely(run: Run) -> None:
    run.group["delay"] = run.share(0, 0.1)
    run.retain(run.share(0.3, 1.5), run.rng.uniform(0.4, 0.7))


def retention_cut_while_stopped(run: Run) -> None:
    run.retain(_stops(run) + run.share(0.1, 0.2), run.rng.uniform(0.45, 0.6))


def retention_cut_below_the_lag(run: Run) -> None:
    run.group["delay"] = run.share(0.6, 0.7)
    run.retain(run.share(0.3, 1), run.rng.uniform(0.25, 0.35))


def partitions_added(run: Run) -> None:
    run.event(run.share(0.3, 1.5), "add_partitions", count=run.rng.choice([1, 3]))


def added_partition_never_read(run: Run) -> None:
    at = run.share(0.2, 0.7)
    run.change(at, stuck_partitions=[run.partitions])
    run.event(at + 1, "add_partitions", count=1)


def partition_added_while_stopped(run: Run) -> None:
    run.group["reset"] = "latest"
    at = _stops(run)
    run.event(at + run.share(0.02, 0.1), "add_partitions", count=1)
    run.change(at + run.share(0.25, 0.4), state="running")


def reset_to_latest(run: Run) -> None:
    run.steady()
    at = _stops(run) + run.share(0.1, 0.35)
    run.reset_offsets(at, at)
    run.change(at + run.share(0.02, 0.1), state="running")


def records_deleted(run: Run) -> None:
    run.steady()
    at = _stops(run) + run.share(0.1, 0.35)
    run.event(at, "delete_records", before=run.offset_at(at - MINUTE))
    run.change(at + run.share(0.02, 0.1), state="running")


def topic_deleted(run: Run) -> None:
    run.event(_stops(run) + run.share(0.1, 0.35), "delete_topic")


def topic_made_again(run: Run) -> None:
    """After the producer was stopped and all was read."""
    at = run.share(0.3, 1.5)
    run.traffic(at, 0)
    run.event(at + run.window / 20, "delete_topic")
    topic = {"partitions": run.partitions, "config": run.config, "producer": run.producer}
    run.event(at + run.window / 20 + run.rng.uniform(5, 5 * MINUTE), "create_topic", **topic)


def unclean_election(run: Run) -> None:
    run.steady()
    at = _stops(run) + run.share(0.15, 0.3)
    run.event(at, "truncate", drop=int(run.producer["rate"] * run.share(0.05, 0.12)))
    run.change(at + run.share(0.02, 0.1), state="running")


def replica_wiped(run: Run) -> None:
    """The offsets are used again, and the group later loses some of them a second time."""
    at = _stops(run) + run.share(0.1, 0.3)
    run.event(at, "truncate", to=0)
    run.change(at + run.share(0.02, 0.1), state="running")
    run.change(at + run.share(1.6, 1.8), state="stopped")
    run.config["segment.ms"] = min(run.config["segment.ms"], int(run.window * 100))


FAMILIES = (
    harmless("restarted in time", restarted_in_time),
    harmless("retention raised in time", retention_raised_in_time),
    harmless("capacity added in time", capacity_added_in_time),
    harmless("retention cut safely", retention_cut_safely),
    harmless("partitions added", partitions_added),
    harmless("topic made again", topic_made_again),
    losing("restarted too late", restarted_too_late),
    losing("retention raised too late", retention_raised_too_late),
    losing("restarts do not help", restarts_do_not_help),
    losing("retention cut while stopped", retention_cut_while_stopped),
    losing("retention cut below the lag", retention_cut_below_the_lag, sudden=True),
    losing("added partition never read", added_partition_never_read),
    losing("partition added while stopped", partition_added_while_stopped, sudden=True),
    losing("reset to latest by hand", reset_to_latest, sudden=True),
    losing("records deleted by hand", records_deleted, sudden=True),
    losing("topic deleted", topic_deleted, sudden=True),
    losing("unclean election", unclean_election, sudden=True),
    losing("replica wiped", replica_wiped, sudden=True),
)
