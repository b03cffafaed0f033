"""Running until told to stop, and then stopping in time."""

import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

log = logging.getLogger(__name__)

GRACE_SECONDS = 3.5
_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class _Stop(BaseException):
    """Not an Exception, so that nothing on the way out takes it for a failure."""


@contextmanager
def until_signalled() -> Iterator[None]:
    """SIGTERM or Ctrl-C leaves the block as a success. If its clean-up hangs, the process ends regardless."""

    def stop(*_: object) -> NoReturn:
        for number in _SIGNALS:
            signal.signal(number, lambda *_: os._exit(0))  # asked twice
        deadline = threading.Timer(GRACE_SECONDS, _give_up)
        deadline.daemon = True
        deadline.start()
        raise _Stop

    for number in _SIGNALS:
        signal.signal(number, stop)
    with suppress(_Stop):
        yield
    log.info("stopped")


def wait_for_signal() -> NoReturn:
    while True:
        time.sleep(0.5)  # a signal that lands on another thread is handled only when this one wakes


def _give_up() -> None:
    """Safe at any moment, since the state is written in transactions."""
    log.warning("stopped without waiting for the poll in progress")
    os._exit(0)
