"""Polling in the background."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from apscheduler.events import EVENT_JOB_MAX_INSTANCES
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

log = logging.getLogger(__name__)


@contextmanager
def repeating(job: Callable[[], None], seconds: float, interrupt: Callable[[], None]) -> Iterator[None]:
    """Runs `job` now and then every `seconds`, never two at once. On leaving, calls `interrupt` and waits for it."""
    scheduler = BackgroundScheduler(timezone=UTC, executors={"default": ThreadPoolExecutor(1)})
    # By default a run that is one second late, as after a pause of the machine, would be dropped.
    scheduler.add_job(
        job, "interval", seconds=seconds, next_run_time=datetime.now(UTC), coalesce=True, misfire_grace_time=None
    )
    scheduler.add_listener(
        lambda _: log.warning("a poll is taking longer than the interval, so the next is skipped"),
        EVENT_JOB_MAX_INSTANCES,
    )
    scheduler.start()
    try:
        yield
    finally:
        scheduler.pause()
        interrupt()
        scheduler.shutdown()
