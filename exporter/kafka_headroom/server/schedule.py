"""Polling in the background, on the monotonic clock: setting the machine's time neither delays nor hurries a poll."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context

from kafka_headroom.errors import describe_unexpected
from kafka_headroom.text.units import format_duration

log = logging.getLogger(__name__)

_CLOCK_STEP_SECONDS = 10


class Loop:
    """Runs `job` now and then every `seconds`, never two at once. `stepped` is told by how much the clock was set."""

    def __init__(self, job: Callable[[], None], seconds: float, stepped: Callable[[float], None]) -> None:
        self._job, self._seconds, self._stepped = job, seconds, stepped
        self._due = time.monotonic()
        self.ending = threading.Event()
        self.thread = threading.Thread(target=copy_context().run, args=[self._run], name="polls", daemon=True)

    def why_stopped(self, patience: float) -> str | None:
        """None while it runs. One run may take `patience` seconds."""
        if not self.thread.is_alive():
            return "polling has stopped"
        late = time.monotonic() - self._due
        return f"a poll has been running for {format_duration(round(late))}" if late > patience else None

    def _run(self) -> None:
        offset = time.time() - time.monotonic()
        try:
            while not self.ending.wait(self._due - time.monotonic()):
                last, offset = offset, time.time() - time.monotonic()
                if abs(offset - last) > _CLOCK_STEP_SECONDS:
                    log.warning("this machine's clock has jumped", extra={"seconds": round(offset - last)})
                    self._stepped(offset - last)
                self._job()
                if skipped := (time.monotonic() - self._due) // self._seconds:
                    log.warning("a poll took longer than the interval, so the next is skipped")
                self._due += (skipped + 1) * self._seconds
        except Exception as error:
            log.error("polling has stopped", extra={"error": describe_unexpected(error)})


@contextmanager
def repeating(
    job: Callable[[], None],
    seconds: float,
    interrupt: Callable[[], None],
    stepped: Callable[[float], None] = lambda _: None,
) -> Iterator[Loop]:
    """On leaving, calls `interrupt` and waits for the job."""
    loop = Loop(job, seconds, stepped)
    loop.thread.start()
    try:
        yield loop
    finally:
        loop.ending.set()
        interrupt()
        loop.thread.join()
