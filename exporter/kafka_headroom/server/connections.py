"""The open HTTP connections: each has a deadline, and a new one is never turned away."""

import contextlib
import socket
import threading
import time
from dataclasses import dataclass

_MOST_CLOSING = 4
_CLOSING_SECONDS = 0.1


@dataclass(frozen=True)
class _Phase:
    answering: bool
    since: float
    deadline: float


class Connections:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._open: dict[socket.socket, _Phase] = {}
        self._closing: set[socket.socket] = set()
        self._lock = threading.Condition()

    def admit(self, connection: socket.socket, seconds: float) -> None:
        """At the limit the longest waiter makes room, since refusing the newcomer would let idlers block a scrape."""
        now = time.monotonic()
        with self._lock:
            if len(self._open) >= self._limit:
                self._hang_up_on_one()
            self._open[connection] = _Phase(False, now, now + seconds)
            # A descriptor is free only once its thread has woken, and a burst of clients would outrun those.
            self._lock.wait_for(lambda: len(self._closing) < _MOST_CLOSING, _CLOSING_SECONDS)

    def make_room(self) -> None:
        with self._lock:
            if len(self._open) > 1:
                self._hang_up_on_one()

    def allow(self, connection: socket.socket, seconds: float, *, answering: bool) -> None:
        """The deadline covers the whole phase, so trickling bytes does not extend it."""
        now = time.monotonic()
        with self._lock:
            if connection in self._open:
                self._open[connection] = _Phase(answering, now, now + seconds)

    def forget(self, connection: socket.socket) -> None:
        with self._lock:
            self._open.pop(connection, None)
            self._closing.discard(connection)
            self._lock.notify()

    def close_due(self, now: float) -> None:
        with self._lock:
            for connection in [each for each, phase in self._open.items() if phase.deadline <= now]:
                self._hang_up(connection)

    def _hang_up_on_one(self) -> None:
        waiting = sum(not phase.answering for phase in self._open.values())
        # Once slow readers hold most places, the only waiter may be a scrape that has just connected.
        answering = waiting < len(self._open) / 2
        candidates = [each for each, phase in self._open.items() if phase.answering == answering]
        self._hang_up(min(candidates, key=lambda each: self._open[each].since))

    def _hang_up(self, connection: socket.socket) -> None:
        del self._open[connection]
        self._closing.add(connection)
        with contextlib.suppress(OSError):
            # Wakes the connection's own thread, which closes it. SSLSocket.shutdown would drop TLS under that thread.
            socket.socket.shutdown(connection, socket.SHUT_RDWR)
