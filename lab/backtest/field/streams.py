"""Stream processors that commit at checkpoints, Connect sinks, backfills and replays."""

from collections.abc import Callable

from kafka_headroom.text.units import HOUR, MINUTE
from lab.backtest.field.consumers import some_partition
from lab.backtest.run import Run, harmless, losing


def checkpoints(run: Run) -> None:
    """As Flink does: it joins no group, and commits only at a checkpoint."""
    run.group |= {"kind": "standalone", "commit_every": min(HOUR, run.share(0.03, 0.2)), "speed": run.speed(4, 8)}


def restores(run: Run) -> None:
    """It fails and goes back to its checkpoint. Later it is started from an older savepoint."""
    run.steady()
    checkpoints(run)
    for at in (run.share(0.3, 0.6), run.share(1, 1.3)):
        run.pause(at, run.rng.uniform(30, 3 * MINUTE), "crashed")
    at = run.share(2, 2.5)
    run.pause(at, 2 * MINUTE)
    run.reset_offsets(at + MINUTE, at - run.share(0.05, 0.25))


def checkpoints_time_out(run: Run) -> None:
    """It reads on, but commits nothing for a while."""
    checkpoints(run)
    run.group["commit_every"] = min(run.group["commit_every"], run.window / 20)
    at = run.share(0.3, 1.5)
    run.change(at, commit_every=100 * run.window)
    run.change(at + run.share(0.1, 0.3), commit_every=run.group["commit_every"])


def restart_loop(run: Run) -> None:
    """It fails before each checkpoint."""
    checkpoints(run)
    lasts = run.group["commit_every"] * run.rng.uniform(0.4, 0.9)
    run.change(run.share(0.2, 0.6), schedule={"every": lasts + MINUTE, "lasts": lasts, "crashes": True})


def backpressure(run: Run) -> None:
    run.steady()
    checkpoints(run)
    run.change(run.share(0.1, 0.4), speed=run.speed(0.1, 0.5))


def sink(run: Run) -> None:
    run.group |= {"reset": "earliest", "commit_every": MINUTE, "speed": run.rng.choice(["unlimited", "20x"])}


def sink_rotates_files(run: Run) -> None:
    """An object store's sink commits only when it closes a file."""
    sink(run)
    run.group["commit_every"] = min(6 * HOUR, run.share(0.15, 0.35))


def sink_paused_for(low: float, high: float) -> Callable[[Run], None]:
    def draw(run: Run) -> None:
        sink(run)
        run.pause(run.share(0.2, 0.7), run.share(low, high), run.rng.choice(["hung", "stopped"]))

    return draw


def sink_task_fails(run: Run) -> None:
    sink(run)
    at = run.share(0.2, 0.7)
    run.change(at, stuck_partitions=[some_partition(run)])
    run.change(at + run.share(1.4, 2), stuck_partitions=[])


def backfill(slowest: float, fastest: float) -> Callable[[Run], None]:
    """A new group is set to a time in the past, and started."""

    def draw(run: Run) -> None:
        run.steady()
        run.joins_at = at = run.share(0.2, 0.5)
        run.group |= {"state": "stopped", "speed": run.speed(slowest, fastest)}
        run.reset_offsets(at, at - run.share(0.4, 0.7))
        run.change(at + run.rng.uniform(10, MINUTE), state="running")

    return draw


def replay(run: Run) -> None:
    """It is stopped, rewound over records that it has read, and started a few minutes later."""
    run.steady()
    run.group["speed"] = run.speed(3, 10)
    at = run.share(0.5, 1.5)
    run.pause(at, run.rng.uniform(2, 7) * MINUTE)
    run.reset_offsets(at + MINUTE, at - run.share(0.5, 0.82))


FAMILIES = (
    harmless("checkpoints", checkpoints),
    harmless("checkpoints, restores", restores),
    harmless("checkpoints time out", checkpoints_time_out),
    harmless("connect sink rotates files", sink_rotates_files),
    harmless("connect sink paused", sink_paused_for(0.05, 0.35)),
    harmless("backfill", backfill(1.3, 4)),
    harmless("replay", replay),
    losing("checkpoints, restart loop", restart_loop),
    losing("checkpoints, backpressure", backpressure),
    losing("connect sink paused too long", sink_paused_for(1.4, 2.2)),
    losing("connect sink task fails", sink_task_fails),
    losing("backfill too slow", backfill(0.3, 0.65)),
)
