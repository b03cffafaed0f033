"""The Store protocol: what outlives the process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.loss_query import EVERY_LOSS, LossQuery


@dataclass(frozen=True)
class Memory:
    """Named columns, of text or of numbers. store/history.py gives them their meaning."""

    names: Mapping[str, Sequence[str]]
    arrays: Mapping[str, NDArray[Any]]


class Store(Protocol):
    """No method raises: a store that cannot write says so in the log, keeps the losses and tries again later."""

    def last_cluster_id(self) -> str | None:
        """Of the cluster that was last reached at the address that is being watched now."""

    def recall(self, cluster_id: str) -> Memory | None: ...

    def losses(self, query: LossQuery = EVERY_LOSS) -> list[Loss]:
        """Of any cluster, newest first."""

    def save(self, cluster_id: str, losses: Sequence[Loss], memory: Memory | None) -> None:
        """In one transaction: note the cluster as watched, add or replace these losses by id, and any memory given."""
