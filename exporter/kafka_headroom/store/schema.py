"""The format of the state database. To change it, add a migration; never edit one that was released."""

import sqlite3
from pathlib import Path

from kafka_headroom.errors import UserError

APPLICATION_ID = 0x4B48524D  # "KHRM"

# Entry n takes the format from version n to n + 1.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE losses (
            id TEXT PRIMARY KEY,
            cluster_id TEXT NOT NULL,
            consumer_group TEXT NOT NULL,
            topic TEXT NOT NULL,
            topic_id TEXT NOT NULL,
            partition INTEGER NOT NULL,
            start_offset INTEGER NOT NULL,
            end_offset INTEGER NOT NULL,
            certainty TEXT NOT NULL,
            cause TEXT,
            rewind_offset INTEGER,
            first_seen REAL NOT NULL,
            last_seen REAL NOT NULL
        ) WITHOUT ROWID""",
        "CREATE TABLE clusters (cluster_id TEXT PRIMARY KEY, bootstrap TEXT NOT NULL)",
        """CREATE TABLE memory (
            cluster_id TEXT NOT NULL,
            name TEXT NOT NULL,
            type TEXT NOT NULL,
            shape TEXT NOT NULL,
            data BLOB NOT NULL
        )""",
    ),
    (
        "ALTER TABLE losses ADD COLUMN owner TEXT",
        "ALTER TABLE losses ADD COLUMN first_record_time REAL",
        "ALTER TABLE losses ADD COLUMN last_record_time REAL",
        "ALTER TABLE losses ADD COLUMN at_risk_since REAL",
        "ALTER TABLE losses ADD COLUMN recovery TEXT",
    ),
)


class DamagedError(Exception):
    """The file is not a sound state database."""


def format_version(database: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file. Raises UserError for a format from a later release, which is left untouched."""
    query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    application, version, tables = database.execute(query).fetchone()
    if (application, version, tables) == (0, 0, 0):
        return 0
    if application != APPLICATION_ID or version < 1:
        raise DamagedError("it is not a database of kafka-headroom")
    if version > len(MIGRATIONS):
        raise UserError(
            f"{path} has format {version}, from a later release, and this one reads up to {len(MIGRATIONS)}; "
            "upgrade kafka-headroom, or choose another --state-dir"
        )
    return int(version)


def migrate(database: sqlite3.Connection, version: int) -> None:
    """Inside the caller's transaction, so that a failure leaves the old format whole."""
    for reached, statements in enumerate(MIGRATIONS[version:], start=version + 1):
        for statement in (*statements, f"PRAGMA user_version = {reached}"):
            database.execute(statement)
