"""For routes that cost the cluster or the exporter real work: how often they run, and how they refuse."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from http import HTTPStatus

from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.server.bodies import json_body
from kafka_headroom.server.http import Handler, Request, Response


class BusyError(UserError):
    def __init__(self, seconds: float) -> None:
        self.seconds = max(1, math.ceil(seconds))
        super().__init__(f"too many requests; try again in {self.seconds}s")


class NotFoundError(UserError):
    """The topic or group that a request names is not there."""


class RateLimit:
    """Lets `burst` requests through at once, then one in every `seconds`. All clients share it."""

    def __init__(self, burst: int = 20, seconds: float = 2, clock: Callable[[], float] = time.monotonic) -> None:
        self._burst, self._seconds, self._clock = burst, seconds, clock
        self._rested_at = -math.inf  # when the whole burst is allowed again
        self._lock = threading.Lock()

    def take(self) -> None:
        """Raises BusyError. A refused request uses nothing up."""
        with self._lock:
            now = self._clock()
            rested_at = max(self._rested_at, now) + self._seconds
            if (wait := rested_at - now - self._burst * self._seconds) > 0:
                raise BusyError(wait)
            self._rested_at = rested_at


def limited(limit: RateLimit, answer: Callable[[Request], Mapping[str, object]]) -> Handler:
    """A route that answers in JSON, its errors too."""

    def handle(request: Request) -> Response:
        try:
            limit.take()
            return json_body(answer(request)).respond(request)
        except UserError as error:
            response = json_body({"schema": SCHEMA, "error": str(error)}).respond(request, _status(error))
            wait = {"Retry-After": str(error.seconds)} if isinstance(error, BusyError) else {}
            return replace(response, headers={**response.headers, **wait})

    return handle


def _status(error: UserError) -> HTTPStatus:
    match error:
        case BusyError():
            return HTTPStatus.TOO_MANY_REQUESTS
        case NotFoundError():
            return HTTPStatus.NOT_FOUND
        case ClusterError():
            return HTTPStatus.SERVICE_UNAVAILABLE
    return HTTPStatus.BAD_REQUEST
