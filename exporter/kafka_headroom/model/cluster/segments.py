"""Where a partition's segments end, as reading it reveals."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SegmentSpan:
    """A segment that holds data. The next one that does begins at or after `end_offset`."""

    end_offset: int
    size_bytes: int
