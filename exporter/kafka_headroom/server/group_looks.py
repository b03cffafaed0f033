"""Closer looks at single groups, on the connection for requests. Many who ask about one group share one look."""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from kafka_headroom.advice.group.look import Look
from kafka_headroom.errors import ClusterError, describe_unexpected
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.server.on_demand import OnDemand
from kafka_headroom.server.rate_limit import RateLimit

log = logging.getLogger(__name__)

FRESH_SECONDS = 3
_PATIENCE_SECONDS = 8  # less than a page and --url wait, so that they get the last poll's rows from a hung cluster


@dataclass
class _Asked:
    done: threading.Event = field(default_factory=threading.Event)
    look: Look | None = None
    error: str = "the cluster is slow to answer; ask again soon"
    fresh_until: float = math.inf


class GroupLooks:
    def __init__(
        self,
        on_demand: OnDemand,
        for_group: Callable[[str, Cluster], Monitor],
        clock: Callable[[], float] = time.monotonic,
        patience: float = _PATIENCE_SECONDS,
    ) -> None:
        self._on_demand, self._for_group, self._clock, self._patience = on_demand, for_group, clock, patience
        self._limit, self._lock = RateLimit(seconds=1, clock=clock), threading.Lock()
        self._asked: dict[str, _Asked] = {}

    def at(self, group: str) -> Look:
        """Raises BusyError past the rate limit, and ClusterError if the cluster does not tell in time."""
        with self._lock:
            self._asked = {name: each for name, each in self._asked.items() if each.fresh_until > self._clock()}
            if not (asked := self._asked.get(group)):
                self._limit.take()
                asked = self._asked[group] = _Asked()
                threading.Thread(target=self._look, args=(group, asked), name="group", daemon=True).start()
        asked.done.wait(self._patience)
        if not asked.look:
            raise ClusterError(asked.error)
        return asked.look

    def _look(self, group: str, asked: _Asked) -> None:
        started = self._clock()
        try:
            with self._on_demand.connection() as cluster:
                if not (snapshot := self._for_group(group, cluster).poll()).up:
                    raise ClusterError(snapshot.error)
                asked.look = Look.of(group, snapshot, cluster)
        except Exception as error:
            log.debug("a look at a group failed", exc_info=error)
            asked.error = describe_unexpected(error)
        # A slow look is kept for longer, or whoever gave up on it would never get one.
        asked.fresh_until = (now := self._clock()) + max(FRESH_SECONDS, 2 * (now - started))
        asked.done.set()
