"""A simulated log: segments, retention and compaction."""
