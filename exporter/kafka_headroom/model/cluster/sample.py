"""What a bounded read of one partition found. Keys and values never leave the reader."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RecordSample:
    """Counts over the offsets [start_offset, end_offset), markers left out."""

    start_offset: int
    end_offset: int
    records: int
    keyless: int
    distinct_keys: int
    tombstones: int
    oldest_tombstone_ms: int | None  # its timestamp
    first_timestamp_ms: int | None
    last_timestamp_ms: int | None
