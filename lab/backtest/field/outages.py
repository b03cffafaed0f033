"""What befalls the whole cluster: the exporter is away, it and the brokers restart, or commits expire."""

from collections.abc import Callable
from functools import partial

from kafka_headroom.text.units import HOUR
from lab.backtest import run as runs
from lab.backtest.families import by_size, fixed_delay, healthy, stopped
from lab.backtest.field.consumers import keeps_losing, poisoned
from lab.backtest.field.jobs import hourly, nightly
from lab.backtest.field.streams import checkpoints, sink_paused_for
from lab.backtest.run import Run, Site

AWAY = Site(watched=3.5, outages=((0.8, 1.4),))
RESTARTS = Site(watched=4, outages=((0.5, 0), (1.15, 0), (1.9, 0), (2.45, 0)), broker_restarts=(0.9, 1, 1.1))
EXPIRY = Site(watched=2.5, commits_last=1)

# Each site is played by itself, which costs too much in the long windows.
harmless = partial(runs.harmless, longest=6 * HOUR)
losing = partial(runs.losing, longest=6 * HOUR)


def stops_unseen(run: Run) -> None:
    """Late in the outage, so that there is time to page after it."""
    run.change(run.share(1.6, 2.1), state=run.rng.choice(["stopped", "hung"]))


def pauses_unseen(run: Run) -> None:
    run.group["speed"] = run.speed(4, 10)
    run.pause(run.share(1, 1.5), run.share(0.1, 0.4))


def kept_long(family: Callable[[Run], None]) -> Callable[[Run], None]:
    """The records outlast the run, so that only the commits have a deadline."""

    def draw(run: Run) -> None:
        run.group["kind"] = run.rng.choice(["classic", "consumer", "standalone"])
        family(run)
        run.config["retention.ms"] *= 10

    return draw


def leaves(run: Run) -> None:
    run.change(run.share(0.2, 0.7), state=run.rng.choice(["stopped", "crashed"]))


def one_commit_expires(run: Run) -> None:
    run.group["kind"] = "standalone"
    poisoned(run)


def reset_does_not_renew(run: Run) -> None:
    """An admin rewinds an empty classic group a little, whose commits still expire from when it emptied."""
    run.steady()
    run.group["kind"] = "classic"
    at = run.share(0.2, 0.5)
    run.change(at, state="stopped")
    run.reset_offsets(at + run.share(0.3, 0.6), at - run.share(0.02, 0.1))


FAMILIES = (
    harmless("exporter away: healthy", healthy, AWAY),
    harmless("exporter away: size, healthy", by_size(healthy), AWAY),
    harmless("exporter away: fixed delay", fixed_delay, AWAY),
    harmless("exporter away: hourly job", hourly, AWAY),
    harmless("exporter away: a pause", pauses_unseen, AWAY),
    losing("exporter away: stopped before", stopped, AWAY),
    losing("exporter away: stops meanwhile", stops_unseen, AWAY),
    losing("exporter away: keeps losing", keeps_losing("earliest"), AWAY),
    harmless("restarts: fixed delay", fixed_delay, RESTARTS),
    harmless("restarts: checkpoints", checkpoints, RESTARTS),
    harmless("restarts: nightly job", nightly, RESTARTS),
    harmless("connect sink paused, restarts", sink_paused_for(0.05, 0.35), RESTARTS),
    losing("restarts: stopped", stopped, RESTARTS),
    losing("restarts: keeps losing", keeps_losing("latest"), RESTARTS),
    harmless("expiry: hourly job", kept_long(hourly), EXPIRY),
    harmless("expiry: a pause", kept_long(pauses_unseen), EXPIRY),
    losing("expiry: group leaves", kept_long(leaves), EXPIRY),
    losing("expiry: one commit", kept_long(one_commit_expires), EXPIRY),
    losing("expiry: reset does not renew", kept_long(reset_does_not_renew), EXPIRY),
)
