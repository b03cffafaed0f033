"""RecordReader records. This needs the Read right, and lag and deadlines work without it."""
