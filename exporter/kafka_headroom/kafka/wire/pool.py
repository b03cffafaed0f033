"""Long-lived connections to every broker, asked all at once under one deadline.

Each step gives each broker a short-lived thread that only moves bytes. Replies are decoded on the caller's thread as
they arrive, and the caller never waits past the deadline, whatever a socket, a resolver or a token server does.
"""

import logging
import ssl
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from queue import Empty, SimpleQueue
from typing import Any, Generic, Protocol, TypeVar

from kafka_headroom.kafka.wire.apis import Api, Versions
from kafka_headroom.model.cluster.fault import Fault

log = logging.getLogger(__name__)
T = TypeVar("T")
_HEALTHY_SHARE = 1 / 8  # the share of the timeout that a healthy broker may take
_MOST_PIPELINED = 32


class Link(Protocol):
    """What the pool needs of a Connection. Tests supply their own."""

    def open(self, deadline: float) -> Versions: ...
    def exchange(self, api: Api, version: int, body: bytes, deadline: float) -> bytes: ...
    def exchange_all(self, api: Api, version: int, bodies: Sequence[bytes], deadline: float) -> list[bytes]: ...
    def close(self) -> None: ...


class UnsupportedError(Exception):
    """The broker lacks the Api that is its argument, or its version cannot express the request."""


class ThrottledError(Exception):
    """The broker asked for a pause that outlasts the deadline."""


@dataclass(frozen=True)
class Request(Generic[T]):
    api: Api
    encode: Callable[[int], bytes]  # for a version
    decode: Callable[[bytes, int], T]
    needs: Sequence[Api] = ()  # without these too, the broker is not asked
    pipelined: bool = False  # sent together with the pipelined requests of the same API that follow it


@dataclass(frozen=True)
class Reply:
    body: bytes
    version: int


class Pool:
    def __init__(self, connect: Callable[[str], Link], timeout: float) -> None:
        self.timeout = timeout
        self.brokers: Mapping[int, str] = {}
        self.silent: set[int] = set()  # skipped until the next poll
        self._connect = connect
        self._links: dict[str, Link] = {}
        self._offered: dict[str, Versions] = {}
        self._quiet_until: dict[str, float] = {}
        self._sent: Counter[str] = Counter()
        self._lock = threading.RLock()  # `close` may run in a signal handler
        self._closed = threading.Event()
        self._inbox: SimpleQueue[Any] = SimpleQueue()

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    @property
    def answering(self) -> list[int]:
        return [node for node in self.brokers if node not in self.silent]

    def deadline(self) -> float:
        return time.monotonic() + self.timeout

    def all_offer(self, api: Api, version: int) -> bool:
        """Whether no broker that has been reached stops short of this version."""
        return all(each.get(api.key, (0, version))[1] >= version for each in self._offered.copy().values())

    def pause(self, seconds: float) -> None:
        """Ends early if the pool is closed."""
        self._closed.wait(max(seconds, 0))

    def begin_poll(self, brokers: Mapping[int, str]) -> None:
        self.brokers, self.silent = brokers, set()
        for address in set(self._links) - set(brokers.values()):
            self._disconnect(address)
            self._offered.pop(address, None)
        self._quiet_until = {address: at for address, at in self._quiet_until.copy().items() if at > time.monotonic()}

    def ask(self, requests: Sequence[tuple[int, Request[T]]], deadline: float | None = None) -> list[T | Fault]:
        """An answer for each (node, request). A node's requests go one after another."""
        deadline = deadline or self.deadline()
        answers: list[T | Fault] = [Fault.UNAVAILABLE] * len(requests)
        if deadline - time.monotonic() < _HEALTHY_SHARE * self.timeout:  # too little time for a healthy broker
            return answers
        queued: dict[int, dict[int, Request[T]]] = defaultdict(dict)
        for index, (node, request) in enumerate(requests):
            if node in self.brokers and node not in self.silent:
                queued[node][index] = request
        waiting = {index for indexes in queued.values() for index in indexes}
        inbox = self._new_inbox()
        for node, its_own in queued.items():
            self._start(self.brokers[node], its_own, deadline, inbox)
        try:
            while waiting and (arrived := self._next(inbox, deadline)):
                index, outcome = arrived
                waiting.remove(index)
                node, request = requests[index]
                if isinstance(outcome, Reply):
                    answers[index] = self.decode(
                        node, request.api, partial(request.decode, outcome.body, outcome.version)
                    )
                elif isinstance(outcome, UnsupportedError):
                    answers[index] = Fault.UNSUPPORTED
                else:
                    self._silence(node, request.api, outcome)
        finally:
            for index in waiting:
                self._disconnect(self.brokers[requests[index][0]])
        for node, request in (requests[index] for index in waiting):
            self._silence(node, request.api, TimeoutError("timed out"))
        return answers

    def ask_any(self, request: Request[T], deadline: float) -> T | Fault:
        for node in self.answering:
            (answer,) = self.ask([(node, request)], deadline)
            if node not in self.silent:
                return answer
        return Fault.UNAVAILABLE

    def first(self, addresses: Sequence[str], request: Request[T], deadline: float) -> tuple[str, T] | dict[str, Any]:
        """The first address that answers, and its answer; or each address's exception. Slow ones are overlapped."""
        failures: dict[str, Any] = {}
        waiting: set[str] = set()
        untried, wave, inbox = list(addresses), 1, self._new_inbox()
        try:
            while (untried or waiting) and time.monotonic() < deadline and not self.closed:
                for address in untried[:wave]:
                    waiting.add(address)
                    self._start(address, {address: request}, deadline, inbox)
                del untried[:wave]
                arrived = self._next(inbox, min(deadline, time.monotonic() + _HEALTHY_SHARE * self.timeout))
                wave = 1 if arrived else len(waiting)
                if arrived:
                    address, outcome = arrived
                    waiting.remove(address)
                    try:
                        if isinstance(outcome, Reply):
                            return address, request.decode(outcome.body, outcome.version)
                    except Exception as error:
                        outcome = error
                    failures[address] = outcome
            return failures | {address: TimeoutError("timed out") for address in waiting}
        finally:
            for address in waiting:
                self._disconnect(address)

    def run(self, work: Callable[[], T], seconds: float) -> T | None:
        """Run `work` on a thread and wait for it. Returns None if the time runs out or the pool is closed."""
        if self.closed:
            return None
        inbox = self._new_inbox()

        def attempt() -> None:
            with _reporting(inbox, [None]):
                inbox.put((None, work()))

        threading.Thread(target=attempt, name="kafka-work", daemon=True).start()
        _, outcome = self._next(inbox, time.monotonic() + seconds) or (None, None)
        if isinstance(outcome, Exception):
            raise outcome
        result: T | None = outcome
        return result

    def decode(self, node: int, api: Api, decode: Callable[[], T]) -> T | Fault:
        try:
            return decode()
        except Exception as error:  # a broken reply can make a decoder raise anything
            log.warning("broker %d sent a %s reply that cannot be read: %r", node, api.name, error)
            return Fault.UNAVAILABLE

    def requests_sent(self) -> dict[str, int]:
        with self._lock:
            return dict(self._sent)

    def reconnect(self) -> None:
        for address in list(self._links):
            self._disconnect(address)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        self._inbox.put(None)
        self.reconnect()

    def _new_inbox(self) -> SimpleQueue[Any]:
        """A new queue for each step, so that a late reply never reaches the next."""
        self._inbox = SimpleQueue()
        return self._inbox

    def _next(self, inbox: SimpleQueue[Any], deadline: float) -> Any:
        with suppress(Empty):
            return None if self.closed else inbox.get(timeout=max(0.0, deadline - time.monotonic()))
        return None

    def _silence(self, node: int, api: Api, error: Exception) -> None:
        if node not in self.silent and not self.closed:
            log.warning("broker %d at %s did not answer %s: %s", node, self.brokers[node], api.name, error)
        self.silent.add(node)

    def _disconnect(self, address: str) -> None:
        with self._lock:
            link = self._links.pop(address, None)
        if link:
            link.close()

    def _start(self, address: str, requests: Mapping[Any, Request[T]], deadline: float, inbox: Any) -> None:
        with self._lock:
            if self.closed:
                return
            reused = address in self._links
            link = self._links[address] if reused else self._links.setdefault(address, self._connect(address))

        def work() -> None:
            left = list(requests)
            with _reporting(inbox, left):
                while left:
                    send = partial(self._send, address, link, _together([requests[key] for key in left]), deadline)
                    for outcome in _retrying(send) if reused else send():
                        inbox.put((left.pop(0), outcome))

        threading.Thread(target=work, name=f"kafka-{address}", daemon=True).start()

    def _send(
        self, address: str, link: Link, requests: Sequence[Request[T]], deadline: float
    ) -> list[Reply | UnsupportedError]:
        """Returns the outcomes of the first few requests, at least one."""
        quiet_until, api = self._quiet_until.get(address, 0.0), requests[0].api
        if quiet_until >= deadline:
            raise ThrottledError("it throttles this client for longer than the timeout")
        self.pause(quiet_until - time.monotonic())
        offered, bodies = link.open(deadline), []
        self._offered[address] = offered
        if lacking := [each for each in (api, *requests[0].needs) if each.version_for(offered) is None]:
            return [UnsupportedError(lacking[0])]
        version = api.version_for(offered) or 0
        try:
            for request in requests:
                bodies.append(request.encode(version))
        except UnsupportedError as error:
            if not bodies:
                return [error]
        with self._lock:
            self._sent[api.name] += len(bodies)
        if len(bodies) > 1:
            replies = link.exchange_all(api, version, bodies, deadline)
        else:
            replies = [link.exchange(api, version, bodies[0], deadline)]
        if (throttle_ms := int.from_bytes(replies[-1][:4], signed=True)) > 0:
            self._quiet_until[address] = time.monotonic() + throttle_ms / 1000
        return [Reply(reply, version) for reply in replies]


def _together(waiting: Sequence[Request[T]]) -> list[Request[T]]:
    first = waiting[0]
    return list(takewhile(lambda each: each.pipelined and each.api is first.api, waiting[:_MOST_PIPELINED])) or [first]


def _retrying(send: Callable[[], T]) -> T:
    """Send again once if the broker had closed an idle connection. That is safe, since every request only reads."""
    try:
        return send()
    except (ConnectionError, ssl.SSLEOFError, ssl.SSLZeroReturnError):
        return send()


@contextmanager
def _reporting(inbox: SimpleQueue[Any], keys: list[Any]) -> Iterator[None]:
    """Report a worker thread's exception as the outcome of each of its unfinished requests."""
    try:
        yield
    except Exception as error:
        for key in keys:
            inbox.put((key, error))
