"""Reading and writing the state database. Each use opens it anew, so a file that was moved or repaired is noticed."""

import math
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from kafka_headroom.model.forecast.loss import LAST_TIME, Certainty, Loss, LossCause, Recovery
from kafka_headroom.model.forecast.loss_query import LossQuery
from kafka_headroom.store import schema
from kafka_headroom.store.columns import StoredColumn
from kafka_headroom.store.salvage import index_rows
from kafka_headroom.store.schema import DamagedError

FILE_NAME = "state.db"
MAX_BYTES = 1 << 30
MAX_CLUSTERS = 4  # whose memory is kept
_BUSY_SECONDS = 2
# Any other error is the disk's, and says nothing against the file. SQLITE_ERROR is a missing table or column.
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_CERTAINTIES = {certainty.value: certainty for certainty in Certainty}
_CAUSES = {None: None} | {cause.value: cause for cause in LossCause}
_RECOVERIES = {None: None} | {recovery.value: recovery for recovery in Recovery}
_FIRST_COLUMNS, _COLUMNS = 13, 18  # of a loss; a row that was written in format 1 keeps its length
_TIMES = (11, 12, 14, 15, 16)


class Database:
    """One transaction."""

    def __init__(self, connection: sqlite3.Connection, *, was_empty: bool) -> None:
        self._connection = connection
        self.was_empty = was_empty

    def check(self) -> None:
        (verdict,) = self._connection.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise DamagedError("its pages are inconsistent")

    def losses(self) -> Iterator[Loss]:
        return map(_loss, self._connection.execute("SELECT * FROM losses"))

    def select(self, query: LossQuery) -> list[Loss]:
        """Newest first. All at once, since a reader that is slow to print them must not keep `serve` from writing."""
        execute, where = self._connection.execute, "last_seen >= ?"
        if query.names_pairs:
            names = "consumer_group, topic, ifnull(owner, '')"
            found = execute(f"SELECT DISTINCT {names} FROM losses WHERE {where}", [query.since]).fetchall()
            self._connection.execute("CREATE TEMP TABLE asked (consumer_group TEXT, topic TEXT, owner TEXT)")
            asked = [(_name(str(group)), *rest) for group, *rest in found if query.allows(str(group), *map(str, rest))]
            self._connection.executemany("INSERT INTO asked VALUES (CAST(? AS TEXT), ?, ?)", asked)
            where += f" AND ({names}) IN asked"
        order = "last_seen DESC, consumer_group, topic, partition, id"
        limit = min(query.limit or sys.maxsize, sys.maxsize)
        return list(
            map(_loss, execute(f"SELECT * FROM losses WHERE {where} ORDER BY {order} LIMIT ?", [query.since, limit]))
        )

    def addresses(self) -> dict[str, str]:
        """In the order of their last saves."""
        return dict(self._connection.execute("SELECT cluster_id, bootstrap FROM clusters ORDER BY rowid"))

    def memory(self, cluster_id: str) -> list[StoredColumn]:
        query = "SELECT name, type, shape, data FROM memory WHERE cluster_id = ?"
        return [StoredColumn(*row) for row in self._connection.execute(query, (cluster_id,))]

    def put_losses(self, losses: Iterable[Loss], limit: int) -> None:
        execute = self._connection.execute
        insert = f"INSERT OR REPLACE INTO losses VALUES (?, ?, CAST(? AS TEXT){', ?' * (_COLUMNS - 3)})"
        if self._connection.executemany(insert, map(_row, losses)).rowcount > 0:
            excess = execute("SELECT count(*) FROM losses").fetchone()[0] - limit
            if excess > 0:
                execute(
                    "DELETE FROM losses WHERE id IN (SELECT id FROM losses ORDER BY last_seen, id LIMIT ?)", [excess]
                )

    def put_cluster(self, cluster_id: str, bootstrap: str) -> None:
        """Replacing a row gives it the highest rowid, so the lowest are those saved longest ago."""
        execute = self._connection.execute
        execute("INSERT OR REPLACE INTO clusters VALUES (?, ?)", (cluster_id, bootstrap))
        execute(
            f"DELETE FROM clusters WHERE rowid NOT IN (SELECT rowid FROM clusters ORDER BY 1 DESC LIMIT {MAX_CLUSTERS})"
        )
        execute("DELETE FROM memory WHERE cluster_id NOT IN (SELECT cluster_id FROM clusters)")

    def put_memory(self, cluster_id: str, columns: Sequence[StoredColumn]) -> None:
        self._connection.execute("DELETE FROM memory WHERE cluster_id = ?", (cluster_id,))
        self._connection.executemany("INSERT INTO memory VALUES (?, ?, ?, ?, ?)", [(cluster_id, *c) for c in columns])


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    """Creates or migrates the file as needed, and commits if the block ends well."""
    with _connected(path, "rwc") as connection:
        (page_size,) = connection.execute("PRAGMA page_size").fetchone()
        connection.execute(f"PRAGMA max_page_count = {MAX_BYTES // page_size}")
        connection.execute("BEGIN IMMEDIATE")
        version = schema.format_version(connection, path)
        schema.migrate(connection, version)
        yield Database(connection, was_empty=version == 0)
        connection.execute("COMMIT")


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    """Needs no right to write, and leaves an older format as it is."""
    # Not "ro": after a crash SQLite must roll the last transaction back. Without the right, "rw" opens read-only.
    with _connected(path, "rw") as connection:
        connection.execute("BEGIN")
        version = schema.format_version(connection, path)
        if version == len(schema.MIGRATIONS):
            yield Database(connection, was_empty=False)
            return
        with _connected(path, "memory") as copy:
            if version:
                connection.backup(copy)
            schema.migrate(copy, version)
            yield Database(copy, was_empty=version == 0)


def salvaged_losses(path: Path) -> list[Loss]:
    """All that a damaged file still holds. Of two versions of a row, the later has grown, or is further recovered."""
    found = []
    for row in index_rows(path):
        with suppress(DamagedError):
            if len(row) in (_FIRST_COLUMNS, _COLUMNS):
                # A whole number of seconds is stored as an integer.
                values = [float(it) if at in _TIMES and isinstance(it, int) else it for at, it in enumerate(row)]
                found.append(_loss([*values, *[None] * (_COLUMNS - len(row))]))
    found.sort(key=_version)
    return list({loss.id: loss for loss in found}.values())


def _version(loss: Loss) -> tuple[float, float, int]:
    stages = [Recovery.AWAITED, None, Recovery.REWOUND, Recovery.REREAD]
    return loss.last_seen, math.inf if loss.rewind_offset is None else loss.rewind_offset, stages.index(loss.recovery)


@contextmanager
def _connected(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    """With SQLite's default rollback journal: unlike WAL, it works on network disks and for readers without rights."""
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    try:
        with closing(sqlite3.connect(uri, _BUSY_SECONDS, isolation_level=None, uri=True)) as connection:
            connection.text_factory = lambda data: data.decode(errors="surrogatepass")
            connection.execute("PRAGMA cache_size = -256")  # KiB; nothing is read twice
            connection.execute("PRAGMA temp_store = MEMORY")  # a read-only container has nowhere to sort
            yield connection
    except UnicodeDecodeError:
        raise DamagedError("it holds text that is not UTF-8") from None
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE_CODES:
            raise DamagedError(str(error)) from None
        raise


def _name(group: str) -> bytes:
    """A group's name goes in as bytes, since it need not be valid Unicode."""
    return group.encode(errors="surrogatepass")


def _row(loss: Loss) -> tuple[object, ...]:
    """NumPy's numbers would become blobs."""
    names = (loss.id, loss.cluster_id, _name(loss.group), loss.topic, loss.topic_id)
    offsets = map(int, (loss.partition, loss.start_offset, loss.end_offset))
    rewind = None if loss.rewind_offset is None else int(loss.rewind_offset)
    seen = float(loss.first_seen), float(loss.last_seen)
    times = loss.first_record_time, loss.last_record_time, loss.at_risk_since
    return (*names, *offsets, loss.certainty, loss.cause, rewind, *seen, loss.owner, *times, loss.recovery)


def _loss(row: Sequence[Any]) -> Loss:
    """SQLite has no checksums, so a damaged value shows only by making no sense."""
    texts, numbers, (certainty, cause, rewind, *seen) = row[:5], row[5:8], row[8:13]
    owner, *times, recovery = row[13:]
    if not (
        all(isinstance(text, str) for text in (*texts, owner or ""))
        and all(isinstance(number, int) for number in (*numbers, rewind or 0))
        and all(isinstance(time, float) and 0 <= time <= LAST_TIME for time in (*seen, *filter(None, times)))
        and certainty in _CERTAINTIES
        and cause in _CAUSES
        and recovery in _RECOVERIES
    ):
        raise DamagedError("it holds a loss that makes no sense")
    fields: list[Any] = [*map(sys.intern, texts), *numbers, _CERTAINTIES[certainty], _CAUSES[cause], rewind, *seen]
    fields += [owner and sys.intern(owner), *times, _RECOVERIES[recovery]]
    return Loss(*fields)
