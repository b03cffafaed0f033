"""The Store protocol on SQLite. Whatever the disk does, it goes on in memory and writes when it can."""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from kafka_headroom.errors import UserError
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.loss_query import EVERY_LOSS, LossQuery
from kafka_headroom.model.store import Memory
from kafka_headroom.store import database
from kafka_headroom.store.columns import StoredColumn, pack, unpack
from kafka_headroom.store.directory import DirectoryLock, set_aside
from kafka_headroom.store.in_memory import MAX_LOSSES, LossBook
from kafka_headroom.store.schema import DamagedError

log = logging.getLogger(__name__)

_DISK_ERRORS = (OSError, sqlite3.Error)
_ALL_ERRORS = (*_DISK_ERRORS, DamagedError, UserError)


class SqliteStore:
    """`losses` and `addresses` may be read from any thread; the rest belongs to the one that polls."""

    def __init__(self, directory: Path, bootstrap: str = "", max_losses: int = MAX_LOSSES) -> None:
        """Raises UserError only if another process has the directory, or a later release wrote it."""
        self._path = directory / database.FILE_NAME
        self._bootstrap = bootstrap
        self._lock = DirectoryLock(directory)
        self._book = LossBook(max_losses)
        self.addresses: dict[str, str] = {}  # bootstrap servers by cluster id, the last saved last
        self._unsaved: dict[str, Loss] = {}
        self._unsaved_memory: dict[str, list[StoredColumn]] = {}
        self._loaded = self._failing = False
        try:
            with self._writing():
                pass
        except (*_DISK_ERRORS, DamagedError) as error:
            self._report(error)
            with suppress(*_ALL_ERRORS):
                self._load()  # what cannot be written may still be read
        except UserError:
            self._lock.release()
            raise

    @property
    def saved(self) -> bool:
        """False from a write that failed until one succeeds."""
        return not self._failing

    def recall(self, cluster_id: str) -> Memory | None:
        try:
            if (columns := self._unsaved_memory.get(cluster_id)) is None and self._path.exists():
                with database.reading(self._path) as stored:
                    columns = stored.memory(cluster_id)
            return unpack(columns) if columns else None
        except (*_ALL_ERRORS, ValueError) as error:
            log.error("cannot read what was remembered; starting afresh", extra=self._fields(error))
            if isinstance(error, ValueError | DamagedError):
                with suppress(*_ALL_ERRORS):
                    self._start_anew(error)  # or the next save would overwrite it
            return None

    def last_cluster_id(self) -> str | None:
        return next((key for key, address in reversed(self.addresses.items()) if address == self._bootstrap), None)

    def losses(self, query: LossQuery = EVERY_LOSS) -> list[Loss]:
        return self._book.select(query)

    def save(self, cluster_id: str, losses: Sequence[Loss], memory: Memory | None) -> None:
        is_watched = list(self.addresses.items())[-1:] == [(cluster_id, self._bootstrap)]
        others = {key: address for key, address in self.addresses.items() if key != cluster_id}
        self.addresses = others | {cluster_id: self._bootstrap}
        self._unsaved.update((loss.id, loss) for loss in losses)
        for evicted in self._book.add(losses):
            self._unsaved.pop(evicted, None)
        if memory:
            self._unsaved_memory = {cluster_id: pack(memory)}
        if is_watched and not (self._unsaved or self._unsaved_memory or self._failing):
            return
        try:
            self._write(cluster_id, with_memory=True)
        except _ALL_ERRORS as error:
            self._report(error)
            if self._unsaved:
                with suppress(*_ALL_ERRORS):
                    self._write(cluster_id, with_memory=False)  # the losses matter most, and may still fit
        else:
            if self._failing:
                log.info("the state is being saved again", extra={"path": str(self._path)})
            self._failing, self._unsaved_memory = False, {}

    def close(self) -> None:
        self._lock.release()

    def _write(self, cluster_id: str, *, with_memory: bool) -> None:
        with self._writing() as stored:
            stored.put_cluster(cluster_id, self._bootstrap)
            stored.put_losses(self._unsaved.values(), self._book.limit)
            for remembered in self._unsaved_memory.items() if with_memory else ():
                stored.put_memory(*remembered)
        self._unsaved = {}

    @contextmanager
    def _writing(self) -> Iterator[database.Database]:
        self._lock.hold()
        try:
            if not self._loaded:
                self._load()
        except DamagedError as error:
            self._start_anew(error)
        try:
            with database.writing(self._path) as stored:
                if stored.was_empty:
                    self._fill(stored)
                yield stored
        except DamagedError as error:
            self._start_anew(error)
            raise

    def _load(self) -> None:
        """From a damaged file it keeps every loss that can be read."""
        if self._path.exists():
            try:
                with database.reading(self._path) as stored:
                    earlier = {key: address for key, address in stored.addresses().items() if key not in self.addresses}
                    self.addresses = earlier | self.addresses
                    stored.check()
                    self._book.add(list(stored.losses()), replace=False)
            except DamagedError:
                self._book.add(database.salvaged_losses(self._path), replace=False)
                raise
            self._loaded = True

    def _start_anew(self, error: Exception) -> None:
        self._lock.hold()
        kept = set_aside(self._path)
        losses = self._book.select()
        fields = self._fields(error) | {"kept": str(kept), "losses_carried_over": str(len(losses))}
        log.error("the state database is damaged; starting a new one", extra=fields)
        with database.writing(self._path) as stored:
            self._fill(stored)

    def _fill(self, empty: database.Database) -> None:
        for cluster in self.addresses.items():
            empty.put_cluster(*cluster)
        empty.put_losses(self._book.select(), self._book.limit)

    def _report(self, error: Exception) -> None:
        self._failing = True
        log.error("cannot save the state; keeping it in memory and trying again", extra=self._fields(error))

    def _fields(self, error: Exception) -> dict[str, str]:
        return {"path": str(self._path), "error": str(error)}


def read_ledger(directory: Path, query: LossQuery = EVERY_LOSS) -> tuple[list[Loss], dict[str, str]]:
    """The losses, newest first, and the clusters' addresses. Takes no lock, so it works beside a running `serve`."""
    path = directory / database.FILE_NAME
    try:
        if not path.exists():
            raise UserError(f"there is no ledger in {directory}; give the --state-dir of `serve`, or ask it with --url")
        with database.reading(path) as stored:
            return stored.select(query), stored.addresses()
    except DamagedError as error:
        raise UserError(f"{path} is damaged ({error}); `serve` sets it aside and keeps what can be read") from None
    except _DISK_ERRORS as error:
        raise UserError(f"cannot read {path}: {error}; check its permissions, or ask `serve` with --url") from None
