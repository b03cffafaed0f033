"""The store of one of several clusters, which takes over its state from when it was the only one."""

import logging
import re
import sqlite3
from collections.abc import Callable
from pathlib import Path

from kafka_headroom.errors import UserError
from kafka_headroom.model.store import Memory
from kafka_headroom.store import database
from kafka_headroom.store.columns import unpack
from kafka_headroom.store.schema import DamagedError
from kafka_headroom.store.store import SqliteStore

log = logging.getLogger(__name__)


def share_a_broker(bootstrap: str, other: str) -> bool:
    return not set(re.findall("[^,]+", bootstrap)).isdisjoint(other.split(","))


class InheritingStore(SqliteStore):
    """It copies, and leaves the earlier file as it is."""

    def __init__(self, directory: Path, bootstrap: str, earlier: Path) -> None:
        super().__init__(directory, bootstrap)
        self._earlier = earlier / database.FILE_NAME
        if not self.addresses:  # by its address at once, so that its deadlines count down even if it does not answer
            self._inherit(lambda _, address: share_a_broker(bootstrap, address))

    def recall(self, cluster_id: str) -> Memory | None:
        if cluster_id not in self.addresses:
            self._inherit(lambda known, _: known == cluster_id)
        return super().recall(cluster_id)

    def _inherit(self, is_ours: Callable[[str, str], bool]) -> None:
        try:
            if not self._earlier.exists():
                return
            with database.reading(self._earlier) as stored:
                ours = [known for known, address in stored.addresses().items() if is_ours(known, address)]
                losses = [loss for loss in stored.losses() if loss.cluster_id in ours] if ours else []
                memories = {known: stored.memory(known) for known in ours}
            for known, columns in memories.items():
                own = [loss for loss in losses if loss.cluster_id == known]
                self.save(known, own, unpack(columns) if columns else None)
                log.info("took over the earlier state", extra={"path": str(self._earlier), "losses": len(own)})
        except (OSError, ValueError, sqlite3.Error, DamagedError, UserError) as error:
            log.error("cannot take over the earlier state", extra={"path": str(self._earlier), "error": str(error)})
