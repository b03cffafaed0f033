"""Batch jobs. A nightly one runs every two thirds of the window, as it does on 36 hours of retention."""

from collections.abc import Mapping

from kafka_headroom.text.units import HOUR
from lab.backtest.families import by_size
from lab.backtest.run import FIELD_SITE, HISTORY, Run, harmless, losing

NIGHTS_IN_A_WINDOW = 1.5


def _nights(run: Run, late: Mapping[int, float | None]) -> tuple[float, float]:
    """Night 0 is just after the first poll. `late` gives delays as shares of a day, or None for a night missed.

    Returns the length of a day and of a run. The job may warn until it has come back twice.
    """
    day = run.window / NIGHTS_IN_A_WINDOW
    first, lasts = day * run.rng.uniform(0.005, 0.02), day * run.rng.uniform(0.04, 0.12)
    kind = run.rng.choice(["classic", "consumer", "standalone"])
    run.group |= {"state": "stopped", "speed": f"{1.8 * day / lasts:.3f}x", "kind": kind}
    for night in range(-int(HISTORY * NIGHTS_IN_A_WINDOW), int(FIELD_SITE.watched * NIGHTS_IN_A_WINDOW)):
        if (delay := late.get(night, 0)) is not None:
            run.change(first + (night + delay) * day, state="running")
            run.change(first + (night + delay) * day + lasts, state="stopped")
    run.may_warn_until = first + (2 + (late.get(2) or 0)) * day + lasts
    return day, lasts


def nightly(run: Run) -> None:
    _nights(run, {})


def nightly_by_size(run: Run) -> None:
    run.steady()
    nightly(run)


def nightly_after_other_jobs(run: Run) -> None:
    """It starts when the jobs before it are done, which is up to half an hour in a day later."""
    _nights(run, {night: run.rng.uniform(0, 0.02) for night in range(6)})


def nightly_late_once(run: Run) -> None:
    """A warning for the late night is right. One for the nights after it is not."""
    delay = run.rng.uniform(0.05, 0.1)
    day, lasts = _nights(run, {3: delay})
    run.may_warn_until += (1 + delay) * day + lasts


def nightly_misses_a_night(run: Run) -> None:
    run.config["segment.ms"] = min(run.config["segment.ms"], int(run.window * 100))
    _nights(run, {4: None})


def nightly_stops_for_good(run: Run) -> None:
    _nights(run, {4: None, 5: None})


def nightly_outgrows_its_slot(run: Run) -> None:
    """It is on time every night, but is cut off before it is done."""
    run.steady()
    day, _ = _nights(run, {})
    run.traffic(day * run.rng.uniform(2.2, 2.6), run.rng.uniform(5, 8))


def hourly(run: Run) -> None:
    """Some runs begin and end between two polls."""
    every = min(HOUR, run.window / 6)
    lasts = run.rng.choice([10, every / 10])
    run.group["schedule"] = {"every": every, "lasts": lasts, "first": run.rng.uniform(0, every)}


def hourly_stops_for_good(run: Run) -> None:
    hourly(run)
    run.change(run.share(1, 2), state="stopped")


def office_hours(run: Run) -> None:
    """It runs for two thirds of each day."""
    day = run.window / 1.5
    run.group |= {"schedule": {"every": day, "lasts": day * 2 / 3, "first": run.rng.uniform(0, day)}}
    run.group["speed"] = run.speed(3, 6)


FAMILIES = (
    harmless("nightly job", nightly),
    harmless("size: nightly job", by_size(nightly_by_size)),
    harmless("nightly job after other jobs", nightly_after_other_jobs),
    harmless("nightly job late once", nightly_late_once),
    harmless("hourly job", hourly),
    harmless("off at night", office_hours),
    losing("nightly job misses a night", nightly_misses_a_night),
    losing("nightly job stops for good", nightly_stops_for_good),
    losing("nightly job outgrows its slot", nightly_outgrows_its_slot),
    losing("hourly job stops for good", hourly_stops_for_good),
)
