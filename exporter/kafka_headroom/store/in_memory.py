"""The Store protocol without a disk: all that `demo` needs, and what the SQLite store answers reads from."""

import bisect
import heapq
import threading
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from operator import attrgetter

from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.loss_query import EVERY_LOSS, LossQuery
from kafka_headroom.model.store import Memory

MAX_LOSSES = 100_000


class LossBook:
    """The losses that grew last, by id. Safe to read while another thread adds."""

    def __init__(self, limit: int = MAX_LOSSES) -> None:
        self.limit = limit
        self._by_id: dict[str, Loss] = {}
        self._newest_first: list[Loss] | None = None  # sorted when asked for, and never changed
        self._lock = threading.Lock()

    def add(self, losses: Iterable[Loss], *, replace: bool = True) -> list[str]:
        """Returns the ids that had to go to make room."""
        with self._lock:
            for loss in losses:
                if replace or loss.id not in self._by_id:
                    self._by_id[loss.id], self._newest_first = loss, None
            excess = len(self._by_id) - self.limit
            oldest = heapq.nsmallest(excess, self._by_id.values(), key=attrgetter("last_seen", "id"))
            return [self._by_id.pop(loss.id).id for loss in oldest]

    def select(self, query: LossQuery = EVERY_LOSS) -> list[Loss]:
        with self._lock:
            if self._newest_first is None:
                self._newest_first = sorted(self._by_id.values(), key=_place_in_ledger)
            losses = self._newest_first
        found: Iterable[Loss] = islice(losses, bisect.bisect(losses, -query.since, key=lambda loss: -loss.last_seen))
        if query.names_pairs:
            allows = cache(query.allows)
            found = (loss for loss in found if allows(loss.group, loss.topic, loss.owner))
        return list(islice(found, query.limit and min(query.limit, self.limit)))


def _place_in_ledger(loss: Loss) -> tuple[float, str, str, int, str]:
    return -loss.last_seen, loss.group, loss.topic, loss.partition, loss.id


class InMemoryStore:
    def __init__(self) -> None:
        self._book = LossBook()
        self._memories: dict[str, Memory] = {}
        self._last_cluster_id: str | None = None

    def recall(self, cluster_id: str) -> Memory | None:
        return self._memories.get(cluster_id)

    def last_cluster_id(self) -> str | None:
        return self._last_cluster_id

    def losses(self, query: LossQuery = EVERY_LOSS) -> list[Loss]:
        return self._book.select(query)

    def save(self, cluster_id: str, losses: Sequence[Loss], memory: Memory | None) -> None:
        self._last_cluster_id = cluster_id
        self._book.add(losses)
        if memory:
            names = {name: list(column) for name, column in memory.names.items()}
            self._memories[cluster_id] = Memory(names, {name: array.copy() for name, array in memory.arrays.items()})
