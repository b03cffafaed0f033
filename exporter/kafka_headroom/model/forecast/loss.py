"""A range of offsets that went before a group committed them."""

from dataclasses import dataclass
from enum import StrEnum

LAST_TIME = 253_402_300_799  # the end of the year 9999
CHECK_FIRST = (
    "Check first that the group skipped them: its log says 'Resetting offset' to the end, or its output lacks them."
    " One that read its whole backlog between two polls looks the same, and would get every record twice."
)


class Certainty(StrEnum):
    PROVEN = "proven"
    SUSPECTED = "suspected"


class LossCause(StrEnum):
    TIME = "time"
    SIZE = "size"
    OFFSETS = "offsets"  # the group's commits vanished with records unread
    DELETED = "deleted"  # DeleteRecords
    SKIPPED = "skipped"  # jumped over by a reset
    TRUNCATED = "truncated"  # the log lost its tail
    TOPIC_DELETED = "topic_deleted"


class Recovery(StrEnum):
    """What the group has done about a range that is still in the log."""

    AWAITED = "awaited"  # it has no commit, so where it will begin is still open
    REWOUND = "rewound"
    REREAD = "reread"


@dataclass(frozen=True, slots=True)
class Loss:
    """One row of the ledger. It keeps its id while the half-open range grows."""

    id: str
    cluster_id: str
    group: str
    topic: str
    topic_id: str
    partition: int
    start_offset: int
    end_offset: int
    certainty: Certainty
    cause: LossCause | None
    rewind_offset: int | None  # the first offset of the range that is still in the log; None once it is all gone
    first_seen: float
    last_seen: float
    owner: str | None = None
    first_record_time: float | None = None  # bounds on the records' timestamps, if those are in order
    last_record_time: float | None = None
    at_risk_since: float | None = None
    recovery: Recovery | None = None  # once it is rewound, `rewind_offset` stays where that was to
