"""The timestamp of each first unread record, found by ListOffsets lookups."""
